"""Transfers between host and device that need not happen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from omp_acc_lsp.dialects.transfers.constructs import ROLES, SEQUENTIAL_LOOPS, STRUCTURED, function_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted_list

if TYPE_CHECKING:
    from omp_acc_lsp.dialects.transfers.presence import Transfers


def _analysed_functions(_: Unit) -> dict[Op, Transfers]:
    return {}


@op_rule("transfer-in-loop", *(name for name, role in ROLES.items() if role in STRUCTURED), severity=Severity.HINT)
def transfer_in_loop(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A loop copies the same data in each iteration, although the host does not use it in between.

    A data region around the loop would copy it once. There is no hint if the section changes, if the host or a call may
    touch the data in the loop, or if a kernel changes data that is not copied back. See [transfers](transfers.md).

    ```diff
     func.func @f(%a: memref<64xf32>, %first: index, %end: index, %step: index) {
    +  %outer = acc.copyin varPtr(%a : memref<64xf32>) -> memref<64xf32>
    +  acc.data dataOperands(%outer : memref<64xf32>) {
       scf.for %i = %first to %end step %step {
         %copy = acc.copyin varPtr(%a : memref<64xf32>) -> memref<64xf32>
         acc.serial dataOperands(%copy : memref<64xf32>) {
           %x = memref.load %copy[%i] : memref<64xf32>
           acc.yield
         }
         acc.delete accPtr(%copy : memref<64xf32>)
       }
    +  acc.terminator
    +  }
    +  acc.delete accPtr(%outer : memref<64xf32>)
       return
     }
    ```
    """
    around = [op, *op.ancestors()]
    if not any(one.name in SEQUENTIAL_LOOPS or (one.block.region and one.block.region.blocks[1:]) for one in around):
        return
    # These are imported here, since most files have no construct in a loop.
    from omp_acc_lsp.dialects.transfers.hoisting import hoistable, loop_around
    from omp_acc_lsp.dialects.transfers.presence import Transfers

    context.mark_untracked()
    if not (loop := loop_around(op)):
        return
    analysed, function = context.derived(_analysed_functions), function_of(op)
    if function not in analysed:
        analysed[function] = Transfers(function, context, reads_callees=False)
    if found := list(hoistable(op, loop, analysed[function])):
        names = quoted_list([one.item.name or one.item.variable.spelling for one in found[:5]], "and")
        names += f" (and {len(found) - 5} more)" if found[5:] else ""
        verb, pronoun = ("are", "them") if found[1:] else ("is", "it")
        unless = f", unless a caller has mapped {pronoun}" if any(any(one.before) for one in found) else ""
        message = (
            f"{names} {verb} copied in each iteration{unless}; a data region around the loop would copy {pronoun} once"
        )
        yield Finding(op.place, message)
