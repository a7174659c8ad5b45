"""Transfers between host and device that need not happen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from omp_acc_lsp.dialects.transfers.constructs import ROLES, SEQUENTIAL_LOOPS, STRUCTURED, function_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted_list

if TYPE_CHECKING:
    from omp_acc_lsp.dialects.transfers.hoisting import Loop
    from omp_acc_lsp.dialects.transfers.presence import Transfer, Transfers

MAX_OPS = 4000  # of a function, which is analysed as a whole after each edit


class _Analyses:
    """What the checks of one unit share. The imports are late, since most files have no construct in a loop."""

    def __init__(self, _: Unit) -> None:
        from omp_acc_lsp.dialects.transfers.loops import Loops

        self._loops = Loops()
        self._is_small: dict[Op, bool] = {}
        self._functions: dict[Op, Transfers] = {}
        self._bodies: dict[frozenset[Op], Loop] = {}

    def hoistable(self, construct: Op, context: CheckContext) -> list[Transfer]:
        function = function_of(construct)
        if function not in self._is_small:
            self._is_small[function] = next(islice(function.walk(), MAX_OPS, None), None) is None
        if not (self._is_small[function] and (body := self._loops.around(construct))):
            return []
        from omp_acc_lsp.dialects.transfers.hoisting import Loop
        from omp_acc_lsp.dialects.transfers.presence import Transfers

        if function not in self._functions:
            self._functions[function] = Transfers(function, context, reads_callees=False)
        if body not in self._bodies:
            self._bodies[body] = Loop(body, self._functions[function])
        return list(self._bodies[body].hoistable(construct))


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
    context.mark_untracked()
    if found := context.derived(_Analyses).hoistable(op, context):
        names = quoted_list([one.item.name or one.item.variable.spelling for one in found[:5]], "and")
        names += f" (and {len(found) - 5} more)" if found[5:] else ""
        verb, pronoun = ("are", "them") if found[1:] else ("is", "it")
        unless = f", unless a caller has mapped {pronoun}" if any(any(one.before) for one in found) else ""
        message = (
            f"{names} {verb} copied in each iteration{unless}; a data region around the loop would copy {pronoun} once"
        )
        yield Finding(op.place, message)
