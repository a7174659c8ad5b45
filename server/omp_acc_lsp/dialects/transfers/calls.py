"""What a call may do to the data on the device."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.dialects.host.memory import is_user_call
from omp_acc_lsp.dialects.transfers.constructs import ROLES, Role
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbol_scope import SymbolScope

_MAX_FUNCTIONS = 200
_RELEASING = re.compile("acc_(copyout|delete|unmap_data)|omp_target_disassociate_ptr")
_SELECTING = re.compile("omp_set_default_device|acc_set_device_|acc_shutdown")
_HARMLESS = re.compile(r"(omp|acc)_(get|set|is|in)_|(malloc|free|printf|puts)$")


def selects_device(op: Op) -> bool:
    """Returns whether later constructs may use another device than earlier ones."""
    if op.name == "acc.set":
        return op.is_readable and bool(op.group("deviceNum") or "device_type" in op.attributes)
    return op.name == "acc.shutdown" or (op.name in CALLS and bool(_SELECTING.search((callee_of(op) or ("",))[-1])))


class Callees:
    """A function that the module does not define may map data, and is assumed to release none that it did not map."""

    def __init__(self, scope: SymbolScope, *, reads_bodies: bool) -> None:
        self._scope = scope
        self._reads_bodies = reads_bodies
        self._bodies: dict[Op, list[Op]] = {}
        self._roles: dict[tuple[str, ...] | None, set[Role]] = {}

    def roles(self, call: Op) -> set[Role]:
        """Returns `ENTER` if the callee may leave data on the device, and `EXIT` if it may take some off."""
        if (callee := callee_of(call)) not in self._roles:
            self._roles[callee] = self._search(call)
        return self._roles[callee]

    def _search(self, call: Op) -> set[Role]:
        found, pending, seen = set(), [call], set[Op]()
        while pending:
            op = pending.pop()
            if op.name in ROLES:
                found.add(ROLES[op.name])
                continue
            path = callee_of(op)
            function = self._scope.lookup(path, op) if path and self._reads_bodies else None
            if function and function.children and len(seen) < _MAX_FUNCTIONS:
                pending += () if function in seen else self._relevant_ops(function)
                seen.add(function)
            elif not (path and _HARMLESS.match(path[-1])):
                found.add(Role.EXIT if path and _RELEASING.search(path[-1]) else Role.ENTER)
        return found & {Role.ENTER, Role.EXIT}

    def _relevant_ops(self, function: Op) -> list[Op]:
        if function not in self._bodies:
            ops = (op for op in function.walk() if op.name in ROLES or is_user_call(op))
            self._bodies[function] = [op for op in ops if not op.name.startswith("acc.declare")]
        return self._bodies[function]
