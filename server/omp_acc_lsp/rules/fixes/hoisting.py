"""Moves the computation of a launch value out of an `omp.target`, and passes it in through `host_eval`."""

from __future__ import annotations

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.constants import CONSTANTS, CONVERSIONS
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.omp.maps import map_flags
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.rewrite.editing import Change, insert_before
from omp_acc_lsp.rewrite.fresh_names import with_names
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix, unsafe_if
from omp_acc_lsp.rules.fixes.arguments import NewEntry, add_entries
from omp_acc_lsp.rules.fixes.names import names_near

_ARITHMETIC = frozenset(
    f"{dialect}.{name}"
    for dialect, names in (("arith", ("addi", "subi", "muli")), ("llvm", ("add", "sub", "mul", "zext")))
    for name in names
)
_MAX_HOISTED = 32


class _Hoister:
    """Copies ops to the host, and replaces their operands by the host's values."""

    def __init__(self, target: Op, context: CheckContext) -> None:
        self._target = target
        self._context = context
        self.fresh = names_near(target, context)
        self._names: dict[Value, str | None] = {}
        self.lines: list[str] = []
        self.reads_memory = False

    def name_of(self, value: Value | None) -> str | None:
        """Returns the name of the value's copy on the host, or None if the host cannot compute it."""
        if value is None or len(self._names) > _MAX_HOISTED:
            return None
        if value not in self._names:
            self._names[value] = None  # ends a cycle
            self._names[value] = self._copy(value.op) if value.op and len(value.op.results) == 1 else None
        return self._names[value]

    def _copy(self, op: Op) -> str | None:
        if op.name in memory.LOADS and len(op.operands) == 1:
            operands = [self._host_address(op.uses[0])]
            self.reads_memory = True
        elif op.name in CONSTANTS | CONVERSIONS | _ARITHMETIC:
            operands = [self.name_of(operand) for operand in op.operands]
        else:
            return None
        if None in operands:
            return None
        name = self.fresh.value("on_host")
        names = {use.place.text: operand for use, operand in zip(op.uses, operands, strict=True) if operand}
        self.lines += with_names(op.whole_place.text, {**names, op.results[0].name: name}).splitlines()
        return name

    def _host_address(self, address: Use) -> str | None:
        argument = memory.variable_of(address.value)
        entry = entry_of(argument) if argument else None
        map_info = entry.operand.defining_op if entry and entry.clause.op is self._target else None
        variable = map_info.operand("var_ptr") if map_info and map_info.name == "omp.map.info" else None
        if not (argument and map_info and variable) or self._context.types.differ(variable.type, address.type):
            return None
        is_changed = any(map(memory.is_write, memory.final_uses(argument, self._context.unit)))
        return variable.spelling if map_flags(map_info) & {"to", "implicit"} and not is_changed else None


def hoist_to_host(uses: list[Use], target: Op, context: CheckContext) -> list[Fix]:
    """Returns a fix if all the values are constants, loads of mapped variables, or simple arithmetic on those."""
    hoister, entries = _Hoister(target, context), {}
    for value in dict.fromkeys(use.value for use in uses if use.value):
        if (on_host := hoister.name_of(value)) is None or not value.type:
            return []
        entries[value] = NewEntry(on_host, hoister.fresh.value("from_host"), value.type)
    if not (added := add_entries(target, "host_eval_vars", list(entries.values()))):
        return []
    renamed = (Change(use.place, entries[use.value].argument) for use in uses if use.value)
    changes = [insert_before(target, hoister.lines), *added, *renamed]
    # The device's copy of a variable that is already present may differ from the host's.
    return [Fix("Pass through `host_eval`", changes, unsafe_if(not hoister.reads_memory))]
