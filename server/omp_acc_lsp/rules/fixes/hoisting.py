"""Moves the computation of a launch value out of an `omp.target`, and passes it in through `host_eval`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.constants import CONSTANTS, CONVERSIONS
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.omp.maps import map_flags
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text, has_field
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rewrite.editing import Change, insert_before
from omp_acc_lsp.rewrite.fresh_names import FreshNames, with_names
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
_MUST_NOT_REPEAT = re.compile(r"(?<![%\w])(?:volatile_?|atomic)\b|\bordering = [1-9]")


class Hoister:
    """Copies the ops that compute some values to the host, and passes the results in through `host_eval`."""

    def __init__(self, target: Op, unit: Unit, names: Callable[[], FreshNames]) -> None:
        self._target = target
        self._unit = unit
        self._fresh = cache(names)
        self._names: dict[Value, str | None] = {}
        self._lines: list[str] = []
        self._uses: Sequence[Use] = ()
        self.entries: dict[Value, NewEntry] = {}
        self.loaded: dict[Value, Op] = {}  # the mapped variables that are read, each with its `omp.map.info`

    def hoist(self, uses: Sequence[Use]) -> bool:
        """Returns whether all the values are constants, loads of mapped variables, or simple arithmetic on those."""
        self._uses = uses
        for value in dict.fromkeys(use.value for use in uses):
            if value is None or not value.type or (on_host := self._name_of(value)) is None:
                return False
            self.entries[value] = NewEntry(on_host, self._fresh().value("from_host"), value.type)
        return not uses or bool(self.changes())

    def changes(self, *, resizes: bool = True) -> list[Change]:
        entries = list(self.entries.values())
        if not (entries and (added := add_entries(self._target, "host_eval_vars", entries, resizes=resizes))):
            return []
        renamed = (Change(use.place, self.entries[use.value].argument) for use in self._uses if use.value)
        return [insert_before(self._target, self._lines), *added, *renamed]

    def keeps_values(self, loop: Op) -> bool:
        """Returns whether the host is certain to compute the same bounds for `loop` as the device would.

        The device's copy of a variable may differ from the host's, unless it is passed by value at the launch.
        """
        if self.loaded and (has_field(self._target, "nowait") or has_field(self._target, "depend_vars")):
            return False
        return all(
            attribute_text(map_info, "map_capture_type") == "ByCopy"
            and all(memory.is_read(use) or loop in use.op.ancestors() for use in memory.final_uses(one, self._unit))
            for one, map_info in self.loaded.items()
        )

    def _name_of(self, value: Value | None) -> str | None:
        """Returns the name of the value's copy on the host, or None if the host cannot compute it."""
        if value is None or len(self._names) > _MAX_HOISTED:
            return None
        if value not in self._names:
            self._names[value] = None  # ends a cycle
            self._names[value] = self._copy(value.op) if value.op and len(value.op.results) == 1 else None
        return self._names[value]

    def _copy(self, op: Op) -> str | None:
        if op.name in memory.LOADS and len(op.operands) == 1 and not _MUST_NOT_REPEAT.search(op.whole_place.text):
            operands = [self._host_address(op.uses[0])]
        elif op.name in CONSTANTS | CONVERSIONS | _ARITHMETIC:
            operands = [self._name_of(operand) for operand in op.operands]
        else:
            return None
        if None in operands:
            return None
        name = self._fresh().value("on_host")
        names = {use.place.text: operand for use, operand in zip(op.uses, operands, strict=True) if operand}
        self._lines += with_names(op.whole_place.text, {**names, op.results[0].name: name}).splitlines()
        return name

    def _host_address(self, address: Use) -> str | None:
        argument = memory.variable_of(address.value)
        entry = entry_of(argument) if argument else None
        # The host cannot read what `has_device_addr` passes.
        is_mapped = entry and entry.operand in self._target.group("map_vars")
        map_info = entry.operand.defining_op if entry and is_mapped else None
        variable = map_info.operand("var_ptr") if map_info and map_info.name == "omp.map.info" else None
        if not (argument and map_info and variable) or self._unit.context.types.differ(variable.type, address.type):
            return None
        self.loaded[argument] = map_info
        is_changed = any(map(memory.is_write, memory.final_uses(argument, self._unit)))
        return variable.spelling if map_flags(map_info) & {"to", "implicit"} and not is_changed else None


def hoist_to_host(uses: list[Use], target: Op, context: CheckContext) -> list[Fix]:
    hoister = Hoister(target, context.unit, partial(names_near, target, context))
    if not hoister.hoist([use for use in uses if use.value]):
        return []
    # The device's copy of a variable that is already present may differ from the host's.
    return [Fix("Pass through `host_eval`", hoister.changes(), unsafe_if(not hoister.loaded))]
