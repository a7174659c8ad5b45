"""Lowers `omp.cancel` and `omp.cancellation_point`."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import Cancellation, Function
from omp_acc_lsp.lowering.to_runtime.barriers import cancel_barrier, construct_left_by, kind_of, leaving_if
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import construct


@construct("omp.cancel", "cancel_directive", "if_expr")
@construct("omp.cancellation_point", "cancel_directive")
def cancel(op: Op, code: Code) -> None:
    kind, left = kind_of(op), construct_left_by(op)
    if left is None or left not in code.exits:
        raise UnsupportedError(op, "it is not directly in the construct that it cancels")
    if "nowait" in left.attributes:
        # A request that it found would be for a later construct, to which other threads have gone on.
        code.comment(f"{op.name}: nothing to look for, since a construct with nowait cannot be cancelled")
        return

    def ask(function: Function, about: str) -> None:
        code.comment(f"{op.name}: {about} kind {kind.value} ({kind.name.lower()})")
        result = code.kmpc(function, code.integer(kind.value), name_hint="cancellation")
        with leaving_if(result, op.ancestors(), left, code):
            if kind is Cancellation.PARALLEL:
                cancel_barrier(code)

    def request() -> None:
        ask(runtime.CANCEL, "request a cancellation of")

    def check() -> None:
        ask(runtime.CANCELLATION_POINT, "look for a cancellation of")

    if condition := code.operand(op, "if_expr"):
        code.either(condition, "cancel", request=request, check=check)
    elif op.name == "omp.cancel":
        request()
    else:
        check()
