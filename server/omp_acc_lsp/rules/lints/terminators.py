"""Terminators that LLVM accepts in a region that they are not meant for."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.acc.constructs import DATA_REGIONS, DEVICE_CONSTRUCTS
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dialects.terminators import HOST_TERMINATORS, ending_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.common.regions import exits
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity, unsafe_if
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_OMP_CONSTRUCTS = (
    *("parallel", "teams", "target", "target_data", "task", "taskgroup", "single", "section", "master", "masked"),
    *("critical", "ordered.region", "workshare", "canonical_loop", "loop_nest", "declare_reduction"),
    *("scope", "taskloop.context"),
)
# LLVM's verifier does not check the terminators of these ops.
_UNCHECKED = (*(f"omp.{name}" for name in _OMP_CONSTRUCTS), *DEVICE_CONSTRUCTS, *DATA_REGIONS, *FUNCTIONS)
# LLVM does not check the parent of these terminators.
_WITHOUT_PARENT_CHECK = ("omp.terminator", "acc.terminator", "llvm.return")


@op_rule("stray-terminator", *_UNCHECKED, severity=Severity.WARNING)
def stray_terminator(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region is left through the terminator of another kind of region.

    It is an info if a dialect's `terminator` is used in place of its `yield` and the region yields no value.

    ```diff
     llvm.func @f() {
       omp.parallel {
    -    llvm.return
    +    omp.terminator
       }
       llvm.return
     }
    ```
    """
    wanted = HOST_TERMINATORS[op.name][0] if op.name in FUNCTIONS else ending_of(op.name).name
    for region in op.regions:
        for last in exits(region):
            if op.name == "omp.loop_nest" and last.name == wanted and last.operands:
                outcome = f"{seen_on(Translates.CRASHES_ON_LOOP_RESULT)} crashes"
                yield Finding(last.uses[0].place, f"an `omp.loop_nest` has no result to yield to; {outcome}")
            if (
                last.name == wanted
                or last.name not in _WITHOUT_PARENT_CHECK
                or (op.name in FUNCTIONS and last.dialect == "llvm")
            ):
                continue
            is_value_due = bool(op.results) or op.name in (*FUNCTIONS, "omp.declare_reduction")
            is_harmless = last.dialect == op.dialect and not is_value_due
            outcome = "passes that look for that will miss it" if is_harmless else _outcome(op, last)
            # Only the name changes where it can, so that the attributes and the location stay.
            name = f'"{wanted}"' if last.is_generic else wanted
            change = Change(last.whole_place, wanted) if last.operands else Change(last.place, name)
            yield Finding(
                last.place,
                f"a region of {quoted(op.name)} ends in {quoted(wanted)}, not {quoted(last.name)}; {outcome}",
                fixes=[] if is_value_due else [Fix(f"Change to {quoted(wanted)}", [change], unsafe_if(is_harmless))],
                severity=Severity.INFO if is_harmless else None,
            )


def _outcome(op: Op, last: Op) -> str:
    if last.name == "llvm.return":
        return "a return cannot leave a construct, and skips what ends it"
    if op.name in FUNCTIONS:
        return f"the block has no end in LLVM IR, and {seen_on(Translates.FAILS_ON_STRAY_TERMINATOR)} fails"
    return "the passes that lower it do not expect that"
