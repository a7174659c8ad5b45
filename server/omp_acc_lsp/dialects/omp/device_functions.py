"""Which functions end up on the device, and through which calls."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_lsp.dialects.host.functions import CALLS, FUNCTIONS, callee_of
from omp_acc_lsp.dialects.omp.declare_target import Mark, mark_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.unit import Unit

_FROM_TARGET_REGION = Mark(device_type="nohost", capture_clause="to", automap=False)
_CODE = frozenset({"omp.target", *FUNCTIONS, *symbols.REDUCTION.declared_by})

Path = tuple[str, ...]


class _Summary(NamedTuple):
    """The marks, target regions and calls of one unit. Ops are indices into `unit.ops`, so the unit can be freed."""

    marks: dict[int, Mark]
    targets: list[int]
    reached: dict[int, list[Path]]  # the symbols that each top-level op and each target region uses


_NOTHING = _Summary({}, [], {})
_summaries: WeakKeyDictionary[Unit, _Summary] = WeakKeyDictionary()
_by_module: WeakKeyDictionary[Module, DeviceFunctions] = WeakKeyDictionary()


class DeviceFunctions:
    """Propagates declare-target marks along the call graph.

    A function takes the mark of the first root that reaches it. The roots are the declare-target functions in their
    order, and then the target regions. If another device type reaches it too, its device type becomes `any`.
    """

    def __init__(self, module: Module) -> None:
        self._table = module.table
        self._reached: dict[Op, list[Path]] = {}
        self.written: dict[Op, Mark] = {}
        self.targets: list[Op] = []
        for unit in module.units:
            if (summary := _summary(unit)) is not _NOTHING:
                for index, mark in summary.marks.items():
                    self.written[unit.ops[index]] = mark
                for index, paths in summary.reached.items():
                    self._reached[unit.ops[index]] = paths
                self.targets += map(unit.ops.__getitem__, summary.targets)
        self.marks = dict(self.written)
        self._callers: dict[tuple[Op, str], Op] = {}  # the first caller to reach a function with a device type
        self.causes: set[Op] = set()  # the roots and the calls that lead to a changed mark
        for function in self.written:
            self._propagate(function, self.marks[function])
        for target in filter(self._reached.__contains__, self.targets):
            self._propagate(target, _FROM_TARGET_REGION)

    def _propagate(self, root: Op, mark: Mark) -> None:
        pending = deque([root])
        while pending:
            caller = pending.popleft()
            for op in filter(None, map(self._table.lookup, self._reached.get(caller, ()))):
                if op.name not in (*FUNCTIONS, *symbols.REDUCTION.declared_by):
                    continue
                if (op, mark.device_type) not in self._callers:
                    self._callers[op, mark.device_type] = caller
                    pending.append(op)
                before = self.marks.get(op)
                if op.name in FUNCTIONS and self.marks.setdefault(op, mark).device_type != mark.device_type:
                    self.marks[op] = self.marks[op]._replace(device_type="any")
                if self.marks.get(op) != before:
                    self._note_causes(op, mark.device_type)

    def _note_causes(self, op: Op | None, device_type: str) -> None:
        if op is not None:
            self.causes.add(op)
            op = self._callers.get((op, device_type))
        while op is not None and op not in self.causes:
            self.causes.add(op)
            op = self._callers.get((op, device_type))

    def chain_to(self, function: Op) -> list[Op]:
        """Returns the calls from a target region or a device function to `function`, or an empty list."""
        device_type = next((kind for kind in ("nohost", "any") if (function, kind) in self._callers), "")
        chain = {function: None}
        caller = self._callers.get((function, device_type))
        while caller is not None and caller not in chain:
            chain[caller] = None
            is_root = caller in self.written and self.written[caller].device_type != "host"
            caller = None if is_root else self._callers.get((caller, device_type))
        return list(reversed(chain)) if len(chain) > 1 else []


def device_functions(module: Module) -> DeviceFunctions:
    if module not in _by_module:
        _by_module[module] = DeviceFunctions(module)
    return _by_module[module]


def _summary(unit: Unit) -> _Summary:
    if (summary := _summaries.get(unit)) is None:
        summary = _Summary({}, [], {})
        paths = {op: found for op in unit.ops if (op.regions or op.name in CALLS) and (found := _reached_by(op))}
        for index, op in [(index, op) for index, op in enumerate(unit.ops) if op.name in _CODE]:
            if op.name == "omp.target":
                summary.targets.append(index)
            elif op.parent is not None:
                continue
            elif op.name in FUNCTIONS and (mark := mark_of(op)):
                summary.marks[index] = mark
            inside = paths if len(unit.roots) == 1 and op.parent is None else filter(paths.__contains__, op.walk())
            if reached := list(dict.fromkeys(path for inner in inside for path in paths[inner])):
                summary.reached[index] = reached
        # It is stored only when it is complete, since a preview's thread reads it too.
        summary = _summaries[unit] = summary if any(summary) else _NOTHING
    return summary


def _reached_by(op: Op) -> list[Path]:
    """Returns the function that `op` calls, or the reductions that it uses. As in LLVM, privatizers do not count."""
    if callee := callee_of(op):
        return [callee]
    references = symbols.references_of(op) if op.dialect == "omp" else []
    return [reference.path for reference in references if reference.kind is symbols.REDUCTION]
