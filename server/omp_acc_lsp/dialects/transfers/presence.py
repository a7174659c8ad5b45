"""Decides from the reference counts which maps of a function copy data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from omp_acc_lsp.dialects.transfers.acc import acc_items
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address
from omp_acc_lsp.dialects.transfers.calls import Callees
from omp_acc_lsp.dialects.transfers.constructs import ROLES, Role
from omp_acc_lsp.dialects.transfers.counts import Counts
from omp_acc_lsp.dialects.transfers.evaluation import Evaluator
from omp_acc_lsp.dialects.transfers.items import Item, Kind, Overlap, Storage
from omp_acc_lsp.dialects.transfers.omp import omp_items
from omp_acc_lsp.dialects.transfers.references import Cases, Reference
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbol_scope import SymbolScope

_READERS = {"omp": omp_items, "acc": acc_items}


class Transfer(NamedTuple):
    """What one construct does with one variable. A direction is true if data may move that way."""

    item: Item
    to_device: bool
    from_device: bool
    before: Cases  # the references that can exist before the construct
    staying: Cases = frozenset()  # those that can remain after it
    is_partly_present: bool = False

    @property
    def is_present(self) -> bool:
        is_asserted = "present" in self.item.flags or self.item.kind is Kind.DEVICE_ADDRESS
        return is_asserted or (bool(self.before) and all(self.before) and not self.is_partly_present)


class Transfers:
    """The transfers of the constructs in one function."""

    def __init__(self, function: Op, scope: SymbolScope, *, reads_callees: bool = True) -> None:
        self.function = function
        self.evaluator = Evaluator(function)
        graph = self.evaluator.contents.graph
        constructs = [op for op in function.walk() if op.name in ROLES and op.is_readable and graph.is_on_host(op)]
        items = {op: self._items(op, scope) for op in constructs}
        self._counts = Counts(function, items, self.evaluator, scope, Callees(scope, reads_bodies=reads_callees))
        self.runs = self._counts.runs
        self.of = {op: [self._transfer(op, item) for item in found] for op, found in items.items()}

    def _items(self, construct: Op, scope: SymbolScope) -> list[Item]:
        found = _merged(_READERS[construct.dialect](construct, self.evaluator, scope))
        device = next(map(self.evaluator.number, construct.group("device")), None)
        return [item._replace(storage=item.storage._replace(device=device)) for item in found] if device else found

    def _transfer(self, construct: Op, item: Item) -> Transfer:
        role, flags, state = ROLES[construct.name], item.flags, self._counts.before.get(construct, self._counts.initial)
        is_active = self.runs(construct) is not False and not (item.size and item.size.constant == 0)
        if item.kind not in (Kind.MAPPED, Kind.NO_CREATE):
            return Transfer(item, is_active and item.kind is Kind.FIRSTPRIVATE and "to" in flags, False, frozenset())
        before = self._counts.cases(item, state)
        is_partial = any(how is Overlap.PARTIAL and all(state[one]) for one, how in self._counts.related(item))
        is_partial &= not all(before)
        to, back = (is_active and direction in flags for direction in ("to", "from"))
        if role is Role.UPDATE:
            is_there = (any(before) or "present" in flags) and not is_partial
            return Transfer(item, to and is_there, back and is_there, before, is_partly_present=is_partial)
        to &= role is not Role.EXIT and ("always_to" in flags or not (all(before) or "present" in flags))
        if role is Role.ENTER or item.kind is Kind.NO_CREATE:
            return Transfer(item, to, False, before, is_partly_present=is_partial)
        at_end = [case for case in self._counts.cases(item, self._counts.at_end.get(construct, state)) if case]
        if role is Role.EXIT and "present" in flags and not at_end:
            at_end = [(Reference(self.function),)]
        staying = self._counts.released(construct, item, at_end, is_optional=self.runs(construct) is None)
        back &= bool(at_end) and ("always_from" in flags or not all(staying))
        return Transfer(item, to, back, before, staying, is_partial)


def _merged(items: Iterable[Item]) -> list[Item]:
    """Joins the clauses that name the same storage, as in `map(to: a) map(from: a)`."""
    found: dict[tuple[Storage, Kind], Item] = {}
    for item in items:
        key = item.storage, item.kind
        if other := found.get(key):
            implicit = {"implicit"} - (item.flags & other.flags)
            item = other._replace(flags=(item.flags | other.flags) - implicit)
        found[key] = item
    for storage, kind in list(found):
        # Flang also passes a string by value, and only that map has its name.
        if kind is Kind.BY_VALUE and (mapped := found.get((storage, Kind.MAPPED))):
            found[storage, Kind.MAPPED] = mapped._replace(name=found.pop((storage, kind)).name or mapped.name)
    return [item for item in found.values() if not _is_moved_with_record(item, found)]


def _is_moved_with_record(item: Item, others: dict[tuple[Storage, Kind], Item]) -> bool:
    root, path = item.storage.address
    lengths = (length for length in range(len(path)) if POINTEE not in path[length:])
    records = (others.get((Storage(Address(root, path[:length])), item.kind)) for length in lengths)
    return any(record and item.flags - {"implicit"} <= record.flags for record in records)
