"""Lowers `omp.cancel` and `omp.cancellation_point`."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.constructs import CANCELLATION
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing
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

    def ask(function: Function, about: str) -> None:
        code.comment(f"{op.name}: {about} kind {kind.value} ({kind.name.lower()})")
        site = [] if function is runtime.CANCELLATION_STATUS else [code.ident(), code.thread]
        result = code.call(function, [*site, code.integer(kind.value)], "cancellation")
        with leaving_if(result, op.ancestors(), left, code):
            if kind is Cancellation.PARALLEL:
                cancel_barrier(code)

    def request() -> None:
        ask(runtime.CANCEL, "request a cancellation of")

    def check() -> None:
        # The usual call aborts if it finds a request of another kind.
        function = runtime.CANCELLATION_STATUS if _has_other_kinds(op) else runtime.CANCELLATION_POINT
        ask(function, "look for a cancellation of")

    if condition := code.operand(op, "if_expr"):
        code.either(condition, "cancel", request=request, check=check)
    elif op.name == "omp.cancel":
        request()
    else:
        check()


def _has_other_kinds(op: Op) -> bool:
    """Returns whether the team, which has room for one request, can also be cancelled in another way."""
    team = enclosing(op, "omp.parallel") or op.top_level
    kinds = {kind_of(inner) for inner in team.walk() if inner.name in CANCELLATION} - {Cancellation.TASKGROUP}
    return kind_of(op) in kinds and len(kinds) > 1
