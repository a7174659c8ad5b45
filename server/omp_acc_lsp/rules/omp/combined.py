"""The `omp.combined` attribute, which joins a construct with the one inside it."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.constructs import COMBINED, COMPOSABLE, NEVER_COMBINED, combinable_children
from omp_acc_lsp.dialects.omp.kernel import runs_exactly_once
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import reliable_children
from omp_acc_lsp.rewrite.editing import with_attribute, without_attribute
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


def missing_marker(op: Op, subject: str) -> Finding:
    fixes = [Fix.safe(f"Add `{COMBINED}`", change) for change in [with_attribute(op, COMBINED)] if change]
    return Finding(op.place, f"{subject} needs `{{{COMBINED}}}`", fixes=fixes)


@op_rule("combined-marker", lambda definition: COMPOSABLE in definition.traits)
def combined_marker(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op has `omp.combined` but cannot be part of a combined construct, or lacks it where it is required.

    Since LLVM 23, the attribute is on each part of a combined construct but the innermost. Such a part holds at most
    one construct that it could be combined with, which runs exactly once. `omp.taskloop.context` and a `bare` kernel
    always have it. `omp.sections`, `omp.workshare` and `omp.workdistribute` never do.

    ```diff
     func.func @f(%n: i32) {
       omp.taskloop.context {
         omp.taskloop.wrapper {
           omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
             omp.yield
           }
         }
         omp.terminator
    -  }
    +  } {omp.combined}
       return
     }
    ```
    """
    if COMBINED not in op.attributes:
        if op.name == "omp.taskloop.context":
            yield missing_marker(op, quoted(op.name))
    elif context.registry.holds(Verifies.COMBINED_MARKERS) and (problem := _why_not_combined(op)):
        reason, inner_ops = problem
        change = without_attribute(op, COMBINED) if op.name != "omp.taskloop.context" else None
        yield Finding(
            op.place,
            f"this {quoted(op.name)} has `{COMBINED}`, but {reason}",
            [(inner.place, "the construct inside") for inner in inner_ops],
            [Fix.guess(f"Remove `{COMBINED}`", change)] if change else [],
        )


def _why_not_combined(op: Op) -> tuple[str, list[Op]] | None:
    if op.name in NEVER_COMBINED:
        return "it can only be the innermost part of a combined construct", []
    children = combinable_children(op) if reliable_children(op) else []
    if len(children) > 1:
        return f"it holds {len(children)} constructs and can be combined with only one", children[:2]
    if children and not runs_exactly_once(children[0]):
        return f"the {quoted(children[0].name)} inside it does not run exactly once", children
    return None
