"""Refuses what LLVM's verifier accepts, but what would hang, crash or compute a wrong value once it is lowered."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.omp.teams import barrier_behind, partial_region_around, run_by
from omp_acc_lsp.dialects.omp.threadprivate import bypassing_access, global_behind, may_be_meant, threadprivate_global
from omp_acc_lsp.dialects.pointees import pointee_mismatches
from omp_acc_lsp.dialects.sections import overruns
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_scope import ModuleScope, SymbolScope
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.offload.maps import has_devices
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import counted, quoted


def refuse_faults(ops: Sequence[Op], module: Module, snapshot: Snapshot) -> None:
    """Raises `UnsupportedError` for the first fault in `ops`, which are the omp ops to lower."""
    everything = (op for unit in module.units for op in unit.omp_acc_ops)
    threadprivate = frozenset(filter(None, map(threadprivate_global, everything)))
    visited: set[Op] = set()
    for op in ops:
        scope = ModuleScope(snapshot.locate(op).unit, module)
        for address, stated, found in pointee_mismatches(op, scope):
            reason = (
                f"it takes {quoted(address.spelling)} for the address of {quoted(stated)}, but the variable {found}"
            )
            raise UnsupportedError(op, reason, address.place)
        for bounds, index, size in overruns(op) if op.name == "omp.map.info" and has_devices(module) else ():
            reason = f"its section has index {index}, but bounds count from 0 and there are {counted(size, 'element')}"
            raise UnsupportedError(op, reason, bounds.place)
        if op.name == "omp.parallel":
            _check_calls(op, scope)
        for inner in run_by(op, scope, visited) if threadprivate and op.name in ("omp.parallel", "omp.teams") else ():
            if (
                (access := bypassing_access(inner, threadprivate))
                and not may_be_meant(access)
                and (path := global_behind(access))
            ):
                reason = f"its threads access {quoted(symbol_token(path[-1]))} itself here, and not their own copies"
                raise UnsupportedError(op, f"{reason} from `omp.threadprivate`", access.place)


def _check_calls(team: Op, scope: SymbolScope) -> None:
    for call in (op for op in team.walk() if op.name in CALLS and enclosing(op, "omp.parallel") is team):
        if (partial := partial_region_around(call)) and (barrier := barrier_behind(call, scope)):
            reason = f"this call waits for the whole team at an {quoted(barrier.name)}, so the program would hang"
            raise UnsupportedError(partial, reason, call.place)
