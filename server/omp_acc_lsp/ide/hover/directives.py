"""Builds the hover text for the directive that an op represents, or is a part of."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.unfamiliar import if_familiar
from omp_acc_lsp.dialects.acc.data_ops import is_data_op
from omp_acc_lsp.dialects.omp.maps import map_type_in_words
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.directives import Clause, directive_of
from omp_acc_lsp.ide.directives.acc import tagged_clauses
from omp_acc_lsp.ide.directives.acc_data import clauses_by_data_op, data_clause
from omp_acc_lsp.ide.directives.omp_maps import clauses_by_map
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.phrases import counted, listed

_MAX_DIRECTIVE_LENGTH = 2000
_MAX_USERS = 4


def directive_block(op: Op, snapshot: Snapshot) -> str:
    directive = directive_of(op, snapshot)
    if directive is None:
        return ""
    lines = [directive.text]
    if directive.implicit:
        lines.append(f"! implicit: {' '.join(clause.text for clause in directive.implicit)}")
    names = [md.code(part.name) for part in directive.ops if part.name != "omp.loop_nest"]
    parts = f"Gathered from {listed(names, 'and')}." if len(names) > 1 else ""
    return md.paragraphs(md.code_lines(lines, "fortran", _MAX_DIRECTIVE_LENGTH), parts)


@if_familiar(otherwise="")
def device_types_table(op: Op, keyword: str = "") -> str:
    """Returns a table with a row for each clause, or only for `keyword`. It is empty unless a device type is named."""
    clauses = [clause for clause in tagged_clauses(op) if keyword in ("", clause.keyword)] if op.is_readable else []
    if op.dialect != "acc" or not any(clause.device_type for clause in clauses):
        return ""
    devices = sorted(dict.fromkeys(clause.device_type for clause in clauses), key=bool)

    def cell(row: str, device: str) -> str:
        found = (clause for clause in clauses if (clause.keyword, clause.device_type) == (row, device))
        return ", ".join(md.code(clause.inside) if clause.inside else "yes" for clause in found)

    rows = [
        (md.code(row), *(cell(row, device) for device in devices))
        for row in dict.fromkeys(clause.keyword for clause in clauses)
    ]
    return md.table(("Clause", *(md.code(device) if device else "By default" for device in devices)), rows)


@if_familiar(otherwise="")
def data_op_facts(op: Op, snapshot: Snapshot) -> str:
    """Lists the clause that an acc data op or an `omp.map.info` represents, its entry or exit op, and its construct."""
    if op.name == "omp.map.info" and op.is_readable:
        return md.facts(_map_facts(op, snapshot))
    return md.facts(_acc_facts(op, snapshot)) if is_data_op(op) and op.is_readable else ""


def _acc_facts(op: Op, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    device_value = op.operand("accVar")
    entry = device_value.defining_op if device_value else op
    entry = entry if entry and is_data_op(entry) and entry.is_readable else None
    users = _users(entry, snapshot) if entry else []
    constructs = [user for user in users if user.dialect == "acc" and not is_data_op(user)][:_MAX_USERS]
    stated = (clause for user in constructs for source, clause in clauses_by_data_op(user, snapshot) if source is entry)
    yield "Clause", _clause(next(stated, None) or data_clause(entry or op, snapshot))
    if entry and entry is not op:
        yield "Entry", _located(entry, op)
    exits = [user for user in users if user is not op and (use := user.operand("accVar")) and use.defining_op is entry]
    yield from (("Exit", _located(partner, op)) for partner in exits[:_MAX_USERS])
    yield from _constructs(constructs, op, snapshot)


def _map_facts(op: Op, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    users = _users(op, snapshot)
    parents = [user for user in users if user.name == "omp.map.info"][:_MAX_USERS]
    users += (user for parent in parents for user in _users(parent, snapshot))
    constructs = [user for user in dict.fromkeys(users) if user.dialect == "omp" and user.name != op.name][:_MAX_USERS]
    yield "Map type", md.code(map_type_in_words(op))
    stated = (found for user in constructs for found in clauses_by_map(user, snapshot) if op in found[0])
    if found := next(stated, None):
        (descriptor, data), clause = found
        if descriptor is not data:
            yield "Maps", f"the {'data' if op is data else 'descriptor'} of {md.code(clause.arguments[0])}"
        # The clause has the map type of the data. Flang chooses that of the descriptor.
        yield "Clause" if op is data else "Added for", _clause(clause)
    yield from (("Member of", _located(parent, op)) for parent in parents)
    yield from _constructs(constructs, op, snapshot)


def _users(op: Op, snapshot: Snapshot) -> list[Op]:
    uses = snapshot.locate(op).unit.uses_of(op.results[0]) if op.results else ()
    return list(dict.fromkeys(use.op for use in uses))


def _clause(clause: Clause) -> str:
    return md.code(clause.text) + ", implicit" * clause.is_implicit


def _constructs(constructs: list[Op], seen_from: Op, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for construct in constructs:
        if directive := directive_of(construct, snapshot):
            yield "Construct", f"{md.code(directive.text)} ({_located(construct, seen_from)})"


def _located(op: Op, seen_from: Op) -> str:
    if op.segment is not seen_from.segment:
        return md.code(op.name)
    lines = op.segment.text.count("\n", *sorted((op.node.start, seen_from.node.start)))
    direction = "above" if op.node.start < seen_from.node.start else "below"
    return f"{md.code(op.name)}, " + (f"{counted(lines, 'line')} {direction}" if lines else "on this line")
