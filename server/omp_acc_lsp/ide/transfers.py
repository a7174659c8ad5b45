"""Puts into words what constructs move between host and device, for hover, inlay hints and the command line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_grammar.unfamiliar import if_familiar
from omp_acc_lsp.dialects.host.functions import CALLS
from omp_acc_lsp.dialects.transfers.constructs import ROLES, Role, function_of
from omp_acc_lsp.dialects.transfers.items import Item, Kind
from omp_acc_lsp.dialects.transfers.polynomials import Unknown
from omp_acc_lsp.dialects.transfers.presence import Transfer, Transfers
from omp_acc_lsp.dialects.transfers.references import Cases
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.directives.expressions import data_item, source_text
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_scope import ModuleScope
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import listed, printable

Size = dict[tuple[str, ...], int]  # the factor of each product of names

_HEADER = ("Variable", "Moves", "Bytes", "Notes")
_DIRECTIONS = {(True, True): "both ways", (True, False): "to device", (False, True): "from device"}
_LENIENT = (Role.UPDATE, Role.EXIT)  # these tolerate data that is not present
_KINDS = {
    Kind.BY_VALUE: "passed by value, as an argument of the kernel",
    Kind.FIRSTPRIVATE: "firstprivate, so copied at each launch",
    Kind.DEVICE_ADDRESS: "already a device address",
    Kind.ATTACHED: "only a pointer on the device changes",
    Kind.NO_CREATE: "used only if it is present",
}


class Row(NamedTuple):
    variable: str
    transfer: Transfer
    size: Size | None
    notes: list[str]
    is_certain: bool

    @property
    def cells(self) -> tuple[str, str, str, str]:
        direction = _DIRECTIONS.get((self.transfer.to_device, self.transfer.from_device), "nothing")
        size = "unknown" if self.size is None else _written(self.size)
        return self.variable, direction, size, "; ".join(self.notes)


class Table(NamedTuple):
    construct: Op
    line: int  # from 1
    symbol: str
    rows: list[Row]

    @property
    def totals(self) -> str:
        to = _total([row for row in self.rows if row.transfer.to_device])
        back = _total([row for row in self.rows if row.transfer.from_device])
        return ", ".join(filter(None, (to and f"{to} to device", back and f"{back} from device"))) or "nothing moves"


# Scrolling asks for the same tables again and again. They depend on other functions too, so they go with the snapshot.
_latest: WeakKeyDictionary[Snapshot, tuple[Op, Sequence[Table]]] = WeakKeyDictionary()


def tables_of(function: Op, snapshot: Snapshot) -> Sequence[Table]:
    """Returns a table for each construct of a function that names or uses a variable."""
    latest = _latest.get(snapshot)
    if latest is None or latest[0] is not function:
        latest = _latest[snapshot] = function, _tables(function, snapshot)
    return latest[1]


@if_familiar(otherwise=())
def _tables(function: Op, snapshot: Snapshot) -> Sequence[Table]:
    _, module, unit = snapshot.locate(function)
    transfers, symbol = Transfers(function, ModuleScope(unit, module)), declared_name(function) or ""
    return [
        Table(op, _line(op, snapshot), symbol, [_row(op, one, transfers, snapshot) for one in found])
        for op, found in transfers.of.items()
        if found
    ]


def hover_table(construct: Op, snapshot: Snapshot) -> str:
    table = next((one for one in tables_of(function_of(construct), snapshot) if one.construct is construct), None)
    if table is None:
        return ""
    rows = [
        (md.code(name), direction, size if size == "unknown" or size.isdecimal() else md.code(size), notes)
        for name, direction, size, notes in (row.cells for row in table.rows)
    ]
    return md.paragraphs(md.table(_HEADER, rows), f"In all: {md.escaped(table.totals)}.")


def as_text(tables: Sequence[Table], path: str) -> str:
    """Returns aligned tables, each under a line that editors can jump from."""
    parts = []
    for table in tables:
        rows = [_HEADER, *(row.cells for row in table.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        where = f" in {symbol_token(table.symbol)}" if table.symbol else ""
        lines = [f"{path}:{table.line}: {table.construct.name}{where}: {table.totals}"]
        lines += ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        parts.append("".join(f"{printable(line)}\n" for line in lines))
    return "\n".join(parts)


def _line(op: Op, snapshot: Snapshot) -> int:
    return snapshot.buffer.line_of(snapshot.span_of(op.place).start) + 1


# ---- Notes


def _row(construct: Op, transfer: Transfer, transfers: Transfers, snapshot: Snapshot) -> Row:
    item, runs = transfer.item, transfers.runs(construct)
    name = item.name or (source_text(item.variable) if item.source is construct else data_item(item.source))
    moves = transfer.to_device or transfer.from_device
    doubts = list(_doubts(construct, transfer, snapshot)) if moves else []
    doubts += ["only if its condition selects the device"] * (moves and runs is None)
    notes = ["implicit"] * ("implicit" in item.flags)
    notes += ["its condition selects the host"] if runs is False else [*_facts(construct, transfer, snapshot), *doubts]
    notes += item.remarks
    if item.descriptor_size and runs is not False and ROLES[construct.name] is not Role.EXIT:
        notes.append(f"its descriptor of {item.descriptor_size} bytes is always copied")
    return Row(name, transfer, _size(item, name), notes, not doubts)


def _facts(construct: Op, transfer: Transfer, snapshot: Snapshot) -> Iterator[str]:
    role, flags = ROLES[construct.name], transfer.item.flags
    if transfer.item.kind in _KINDS:
        yield _KINDS[transfer.item.kind]
    elif transfer.is_partly_present:
        yield "only a part of it is present" + ", which is an error at run time" * (role not in _LENIENT)
    elif all(transfer.before):
        yield f"present {_since(transfer.before, snapshot)}"
        calls = {one.op for case in transfer.before for one in case if one.op.name in CALLS}
        references = (one for case in transfer.before for one in case)
        if calls and not any(one.is_held or ROLES.get(one.op.name) is Role.REGION for one in references):
            yield f"assuming that the call on {_lines(calls, snapshot)} does not release it"
        if role is Role.EXIT:
            yield "another reference keeps it there" if all(transfer.staying) else "released"
    elif "present" in flags:
        yield "must be present already"
    elif role in _LENIENT:
        yield from ["not on the device"] * (not any(transfer.before))
        yield from ["released"] * (role is Role.EXIT and any(transfer.before) and "from" not in flags)
    elif not flags & {"to", "from"}:
        yield "only allocated"
    elif "from" in flags and not transfer.staying and role is Role.REGION:
        yield "released before the region ends"
    if (transfer.to_device and "always_to" in flags) or (transfer.from_device and "always_from" in flags):
        yield "always copied"


def _doubts(construct: Op, transfer: Transfer, snapshot: Snapshot) -> Iterator[str]:
    """Says what cannot be known from the function."""
    role, flags = ROLES[construct.name], transfer.item.flags
    if role in _LENIENT and not transfer.is_present:
        is_last = role is Role.EXIT and "always_from" not in flags and "delete" not in flags
        yield "only if it is present" + ", and this is its last reference" * is_last
        return
    cases: Cases = frozenset()
    if transfer.to_device and role is not Role.UPDATE and "always_to" not in flags:
        cases |= transfer.before
    if transfer.from_device and "always_from" not in flags:
        cases |= transfer.staying
    ops = {one.op for case in cases for one in case} - ({construct} if role is not Role.ENTER else set())
    if constructs := {op for op in ops if op.name in ROLES}:
        yield f"unless it is still mapped from {_lines(constructs, snapshot)}"
    calls = {op for op in ops if op.name in CALLS}
    others = ["a caller"] * bool(ops - constructs - calls) + [f"the call on {_lines(calls, snapshot)}"] * bool(calls)
    if others:
        yield f"unless {' or '.join(others)} has mapped it"


def _since(cases: Cases, snapshot: Snapshot) -> str:
    if any("global" in one.op.name for case in cases for one in case):
        return "as a declared global"
    firsts = (next((one.op for one in case if one.op.name in ROLES), None) for case in cases)
    constructs = set(filter(None, firsts))
    return f"since {_lines(constructs, snapshot)}" if constructs else "already"


def _lines(ops: set[Op], snapshot: Snapshot) -> str:
    lines = sorted({_line(op, snapshot) for op in ops})
    return f"line {listed([*map(str, lines[:4]), *['a later one'] * (len(lines) > 4)])}" if lines else ""


# ---- Sizes


def _size(item: Item, name: str) -> Size | None:
    if item.size is None:
        return None
    size: Counter[tuple[str, ...]] = Counter()
    for powers, factor in item.size.terms:
        size[tuple(sorted(_name(unknown, name) for unknown, power in powers for _ in range(power)))] += factor
    # Two values of one variable, from before and after it changed, must not cancel out.
    return dict(size) if all(size.values()) else None


def _name(unknown: Unknown, owner: str) -> str:
    if unknown.inquiry:
        return unknown.inquiry.format(unknown.variable or re.sub(r"\([^()]*\)$", "", owner))
    text = unknown.variable or (source_text(unknown.use) if unknown.use else "?")
    return f"({text})" if " " in re.sub(r"\(.*\)", "", text) else text


def _written(size: Size) -> str:
    terms = sorted(size.items(), key=lambda term: (term[1] < 0, -len(term[0]), term[0]))
    texts = ["*".join([*[str(factor)] * (factor != 1 or not names), *names]) for names, factor in terms if factor]
    return " + ".join(texts).replace("+ -1*", "- ").replace("+ -", "- ") or "0"


def _total(rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    total: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        total.update(row.size or {})
    parts = [_written(total)] * bool(total) + ["?"] * any(row.size is None for row in rows)
    return f"{'' if all(row.is_certain for row in rows) else 'up to '}{' + '.join(parts)} B"
