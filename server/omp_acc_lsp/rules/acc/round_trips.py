"""Clauses that LLVM prints and cannot read back."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import having, op_rule

_NEED_AN_OPERAND = ("async", "wait", "worker", "vector")


def _why_unreadable(op: Op, keyword: str, tokens: tuple[str, ...]) -> str | None:
    needs_operand = keyword == "gang" if op.name == "acc.routine" else keyword in _NEED_AN_OPERAND
    if needs_operand and tokens[1:3] == ("(", "[") and tokens.index("]") == len(tokens) - 2:
        return f"`{keyword}` with device types and no operand"
    later_groups = [index for index, token in enumerate(tokens) if token == "{"][1:] if keyword == "gang" else []
    if any(tokens[index + 1] not in (",", "}") for index in later_groups):
        return "a second group of `gang` values unless it starts with a comma, as in `{, num=...}`"
    return None


@op_rule("unreadable-clause", having("asyncOperands", "gang"), is_local=True)
def unreadable_clause(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause is written as LLVM prints it, but LLVM's parser refuses it.

    This is only an info in a module with `llvm.ident`, which a compiler printed. The generic form can express it.

    ```diff
     func.func @f() {
    -  acc.serial async([#acc.device_type<radeon>]) {
    +  acc.serial {
         acc.yield
    -  }
    +  } attributes {asyncOnly = [#acc.device_type<radeon>]}
       return
     }
    ```
    """
    for keyword, place in op.node.layout.clauses:
        if place.stop - place.first > 4 and (what := _why_unreadable(op, keyword, op.node.tokens[slice(*place)])):
            severity = Severity.INFO if context.is_compiler_output else Severity.ERROR
            yield Finding(op.tokens_place(place), f"LLVM prints but cannot read {what}", severity=severity)
