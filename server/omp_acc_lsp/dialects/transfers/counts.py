"""Follows the runtime's reference counts along every path through a function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.dialects.omp.declare_target import mark_of
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, is_address, type_of
from omp_acc_lsp.dialects.transfers.calls import Callees, selects_device
from omp_acc_lsp.dialects.transfers.constructs import ROLES, STRUCTURED, Role
from omp_acc_lsp.dialects.transfers.evaluation import Evaluator
from omp_acc_lsp.dialects.transfers.flow_graph import Node
from omp_acc_lsp.dialects.transfers.items import Item, Kind, Overlap, Storage, overlap
from omp_acc_lsp.dialects.transfers.pointers import POINTER_STORES, associated_by, stores_new_data
from omp_acc_lsp.dialects.transfers.polynomials import is_below
from omp_acc_lsp.dialects.transfers.references import ABSENT, Cases, Reference, bounded, released, taken
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.ir.symbols import declared_name

State = dict[Storage, Cases]  # storage without an entry is as it was when the function began

_MAX_SWEEPS = 40  # a few are enough, unless `bounded` keeps changing its choice
_CHANGING = frozenset({*CALLS, *POINTER_STORES, "acc.set", "acc.shutdown"})


class Counts:
    """`before` has the state before each construct that can be reached, and `at_end` that before it unmaps."""

    def __init__(
        self, function: Op, items: dict[Op, list[Item]], evaluator: Evaluator, scope: SymbolScope, callees: Callees
    ) -> None:
        self.function = function
        self.evaluator = evaluator
        self._items = items
        self._scope = scope
        self._callees = callees
        is_first = declared_name(function) in ("_QQmain", "main") or function.name == "acc.global_ctor"
        self._unknown = ABSENT if is_first else ABSENT | {(Reference(function, is_repeated=True),)}
        self._declared = {one.storage for op, found in items.items() if "declare_" in op.name for one in found}
        self._by_root: dict[Value | str, dict[Storage, Item]] = defaultdict(dict)
        for item in (item for items in self._items.values() for item in items if item.kind is Kind.MAPPED):
            self._by_root[item.storage.address.root].setdefault(item.storage, item)
        self.initial = {one: self._at_entry(item) for items in self._by_root.values() for one, item in items.items()}
        self._chosen = {root for root in self._by_root if Address(root).is_chosen}
        self._overlaps: dict[tuple[Storage, bool], list[tuple[Storage, Overlap]]] = {}
        self.before: dict[Op, State] = {}
        self.at_end: dict[Op, State] = {}
        self._solve(evaluator.contents.graph.in_order())

    def runs(self, construct: Op) -> bool | None:
        """Returns whether the construct uses the device, or None if its `if` or `self` clause decides at run time."""
        wanted = {"if_expr": True, "ifCond": True, "selfCond": False}
        values = [
            (self.evaluator.number(use).constant, on) for name, on in wanted.items() for use in construct.group(name)
        ]
        if "selfAttr" in construct.attributes or any(value is not None and bool(value) != on for value, on in values):
            return False
        return None if any(value is None for value, _ in values) else True

    def _at_entry(self, item: Item) -> Cases:
        root, path = item.storage.address
        variable = self._scope.lookup((root,), item.source) if isinstance(root, str) else None
        if variable and item.storage not in self._declared and _is_resident(variable, has_pointer=POINTEE in path):
            return frozenset({(Reference(variable, is_held=True),)})
        is_allocated_here = isinstance(root, Value) and root.op is not None and root.op.name in memory.ALLOCATIONS
        types = type_of(item.variable.value).layers if item.variable.value else []
        is_local = is_allocated_here and not any(layer.name == "!fir.ptr" for layer in types[1:] if POINTEE in path)
        return ABSENT if is_local else self._unknown

    def _solve(self, nodes: list[Node]) -> None:
        states, changed = {nodes[0]: self.initial}, {nodes[0]}
        for _ in range(_MAX_SWEEPS):
            for node in filter(changed.__contains__, nodes):
                changed.remove(node)
                state = self._after(node, states[node])
                for successor in node.successors:
                    old = states.get(successor)
                    new = state if old is None else {one: _joined(cases, state[one]) for one, cases in old.items()}
                    if new != old:
                        states[successor] = new
                        changed.add(successor)
            if not changed:
                return

    def _after(self, node: Node, state: State) -> State:
        if node.closes in self._items and node.closes:
            state = self._leave(node.closes, state)
        for op in node.ops:
            if op in self._items:
                role, self.before[op] = ROLES[op.name], state
                if role in (*STRUCTURED, Role.ENTER):
                    state = self._enter(op, state)
                if role in (Role.KERNEL, Role.EXIT):
                    state = self._leave(op, state)
            elif op.name not in _CHANGING:
                continue
            elif selects_device(op):
                state = {one: _joined(cases, self.initial[one]) for one, cases in state.items()}
            elif callee_of(op) == ("_FortranAMoveAlloc",) and len(op.operands) > 1:
                state = state | dict(self._moved(op, state))
            elif memory.is_user_call(op):
                state = state | dict(self._called(op, state))
            elif (descriptor := associated_by(op, self.evaluator.contents)) and descriptor.root in self._by_root:
                inside = (
                    one
                    for one in self._by_root[descriptor.root]
                    if POINTEE in (one.address.rest_after(descriptor) or ())
                )
                state = state | {one: self._associate(op, one, state) for one in inside}
        return state

    def _moved(self, call: Op, state: State) -> Iterator[tuple[Storage, Cases]]:
        """After `move_alloc`, the data has another name, and is on the device if it was before."""
        target, source = (self.evaluator.addresses.of(one) if one else Address("") for one in call.operands[:2])
        for storage, cases in state.items():
            if POINTEE in (storage.address.rest_after(source) or ()):
                yield storage, self._reset(storage, cases)
            elif POINTEE in (rest := storage.address.rest_after(target) or ()):
                earlier = storage._replace(address=source.then(*rest))
                others = (state[one] for one in state if overlap(one, earlier) is not Overlap.NONE)
                # The counts of a variable that no construct names are not followed.
                unknown = ABSENT | {(Reference(call, is_repeated=True),)}
                yield storage, state.get(earlier) or bounded(unknown.union(*others))

    def _associate(self, op: Op, storage: Storage, state: State) -> Cases:
        """Storage is named after a pointer, so a swap of two pointers leaves each with the references of either."""
        cases, source = self._reset(storage, state[storage]), memory.source_of(op)
        if op.dialect == "llvm" and source and not stores_new_data(op, storage.address, self.evaluator.contents):
            pointees = (one for one in state if POINTEE in one.address.path)
            return bounded(cases.union(*(state[one] for one in pointees), self._unknown))
        if source and source.value and is_address(source.value):
            data = self.evaluator.resolved(self.evaluator.addresses.of(source.value), op)
            others = (one for one in self._by_root.get(data.root, ()) if not one.address.is_apart_from(data))
            kept = [state[storage]] * self.evaluator.contents.has_escaped(storage.address)
            return bounded(cases.union(*kept, *(state[one] for one in others))) if POINTEE in data.path else cases
        return cases

    def _reset(self, storage: Storage, cases: Cases) -> Cases:
        """New data is not on the device, unless a `declare` directive puts it there."""
        kept = frozenset(tuple(one for one in case if one.is_held) for case in cases)
        item = self._by_root[storage.address.root][storage]
        is_pointer = item.variable.value and any(one.name == "!fir.ptr" for one in type_of(item.variable.value).layers)
        return kept | self.initial[storage] if is_pointer else kept

    def _called(self, call: Op, state: State) -> Iterator[tuple[Storage, Cases]]:
        contents = self.evaluator.contents
        passed = [contents.addresses.of(value) for value in call.operands if value]
        passed += [self.evaluator.resolved(address, call) for address in passed if POINTEE in address.path]
        for storage, cases in state.items():
            if contents.can_reach(call, storage.address) or not all(map(storage.address.is_apart_from, passed)):
                roles, more = self._callees.roles(call), set(cases)
                if Role.ENTER in roles:
                    unknown = Reference(call, is_repeated=True)
                    more.update(
                        (*case, unknown) for case in cases if not any(memory.is_user_call(one.op) for one in case)
                    )
                if Role.EXIT in roles:
                    more.update(
                        tuple(one for one in case if ROLES.get(one.op.name) is Role.REGION or one.is_held)
                        for case in cases
                    )
                yield storage, bounded(more)

    def related(self, item: Item) -> list[tuple[Storage, Overlap]]:
        """Returns the storage that can hold the item, with its own first."""
        key = item.storage, "implicit" in item.flags
        if key not in self._overlaps:
            found = []
            for storage, other in self._by_root[item.storage.address.root].items():
                how = overlap(storage, item.storage)
                if how is Overlap.HELD and other.size and item.size and is_below(other.size, item.size):
                    how = how if storage == item.storage else Overlap.PARTIAL
                rest = storage.address.rest_after(item.storage.address) or ()
                if item.source.dialect == "omp" and rest[1:].count(POINTEE) == 1 and rest[0] != POINTEE and key[1]:
                    how = Overlap.PARTIAL  # the descriptor of a component is a part of its record
                # The runtime is content with a part of a variable that is mapped implicitly.
                found.append((storage, Overlap.HELD if how is Overlap.PARTIAL and key[1] else how))
            found += ((one, Overlap.UNKNOWN) for one in self.initial if self._may_be_same(one, item.storage))
            related = (pair for pair in found if pair[1] is not Overlap.NONE)
            self._overlaps[key] = sorted(related, key=lambda pair: pair[0] != item.storage)
        return self._overlaps[key]

    def _may_be_same(self, one: Storage, other: Storage) -> bool:
        """Returns whether one of two variables may be the other, as when a loop swaps two buffers."""
        pair, has_escaped = (one.address, other.address), self.evaluator.contents.has_escaped
        is_possible = not self._chosen.isdisjoint((one.address.root, other.address.root))
        return is_possible and pair[0].root != pair[1].root and all(end.is_chosen or has_escaped(end) for end in pair)

    def _holders(self, item: Item, state: State) -> tuple[list[Storage], bool]:
        """Returns the storage whose count the item may change, and whether that is certain."""
        related = self.related(item)
        if certain := [one for one, how in related if how is Overlap.HELD and all(state[one])]:
            return certain[:1], True
        others = [one for one, _ in related if one != item.storage and _is_mapped_here(state[one])]
        return [*[item.storage] * (item.storage in state), *others], not others

    def _enter(self, construct: Op, state: State) -> State:
        runs, changed = self.runs(construct), {}
        for item in self._items[construct] if runs is not False else ():
            if item.kind is Kind.MAPPED:
                is_held = "ompx_hold" in item.flags or (
                    construct.dialect == "acc" and construct.name != "acc.enter_data"
                )
                holders, is_certain = self._holders(item, state)
                for storage in holders:
                    cases = state[storage]
                    if "present" in item.flags and is_certain:
                        cases = frozenset(filter(None, cases)) or frozenset({(Reference(self.function),)})
                    new = {
                        taken(case, Reference(construct, is_held)) if case or storage == item.storage else case
                        for case in cases
                    }
                    changed[storage] = bounded(new if runs and is_certain else new | state[storage])
        return state | changed

    def _leave(self, construct: Op, state: State) -> State:
        self.at_end[construct] = state
        runs, changed = self.runs(construct), {}
        for item in self._items[construct] if runs is not False else ():
            if item.kind is Kind.MAPPED:
                holders, is_certain = self._holders(item, state)
                for storage in holders:
                    new = self.released(construct, item, state[storage], is_optional=not (runs and is_certain))
                    is_sure = ROLES[construct.name] in STRUCTURED or (runs and (is_certain or storage == item.storage))
                    changed[storage] = new if is_sure else _joined(new, state[storage])
        return state | changed

    def released(
        self, construct: Op, item: Item, cases: Iterable[tuple[Reference, ...]], *, is_optional: bool
    ) -> Cases:
        is_deleted = "delete" in item.flags
        return bounded(
            rest for case in cases for rest in released(case, construct, is_deleted=is_deleted, is_optional=is_optional)
        )

    def cases(self, item: Item, state: State) -> Cases:
        holders, _ = self._holders(item, state)
        return frozenset(case for one in holders for case in state[one]) or ABSENT


def _joined(one: Cases, other: Cases) -> Cases:
    return one if one is other or other <= one else bounded(one | other)


def _is_mapped_here(cases: Cases) -> bool:
    return any(one.op.name in ROLES for case in cases for one in case)


def _is_resident(variable: Op, *, has_pointer: bool) -> bool:
    """Returns whether a global is on the device throughout. For OpenMP, that is not so of the data of a descriptor."""
    if mark := mark_of(variable):
        return mark.capture_clause != "link" and mark.device_type != "host" and (mark.automap or not has_pointer)
    declared = variable.attributes.get("acc.declare")
    return declared is not None and "link" not in " ".join([declared.text, *(item.text for item in declared.items)])
