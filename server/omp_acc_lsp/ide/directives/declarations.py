"""Reconstructs the directives that a declaration represents, or that are recorded in its attributes."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.dialects.host.source_names import source_name
from omp_acc_lsp.dialects.omp.declare_target import mark_of
from omp_acc_lsp.ide.directives.acc import acc_directive
from omp_acc_lsp.ide.directives.acc_data import keyword_and_modifier
from omp_acc_lsp.ide.directives.directive import Clause, Directive, assembled
from omp_acc_lsp.ide.directives.omp import hint_clause
from omp_acc_lsp.ide.directives.omp_maps import map_clauses
from omp_acc_lsp.ide.directives.reductions import identifier_of, operator_of
from omp_acc_lsp.ide.short_types import abbreviated
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot

_INTRINSIC_TYPES = {
    **{f"i{8 * kind}": f"integer({kind})" for kind in (1, 2, 4, 8, 16)},
    **{f"f{8 * kind}": f"real({kind})" for kind in (2, 4, 8, 10, 16)},
    **{f"complex<f{8 * kind}>": f"complex({kind})" for kind in (2, 4, 8, 10, 16)},
    **{f"!fir.logical<{kind}>": f"logical({kind})" for kind in (1, 2, 4, 8)},
}


def declaration_directive(op: Op, snapshot: Snapshot) -> Directive | None:
    if op.name == "omp.declare_mapper.info" and op.parent and op.parent.name == "omp.declare_mapper":
        op = op.parent
    name = symbols.declared_name(op)
    if name is None:
        return None
    match op.name:
        case "omp.declare_mapper":
            return _mapper(op, name, snapshot)
        case "omp.declare_reduction" if not operator_of(op):  # Fortran's own operators need no directive
            return assembled("declare reduction", [op], argument=f"{identifier_of(op)} : {_type(op)}")
        case "omp.critical.declare":
            return assembled("critical", [op], hint_clause(op), name)
    return _mark(op, snapshot)


def _type(declaration: Op) -> str:
    text = attribute_text(declaration, "type")
    record = flang_names.decode(flang_names.record_name(declaration))
    return record.name if record else _INTRINSIC_TYPES.get(text) or abbreviated(text)


def _mapper(op: Op, symbol: str, snapshot: Snapshot) -> Directive:
    decoded, body = flang_names.declared_by(op), op.region("body")
    name = symbol if decoded is None else decoded.name if decoded.noun == "mapper" else ""
    ops = list(body.ops) if body else []
    clauses = [
        clause for inner in ops if inner.name == "omp.declare_mapper.info" for clause in map_clauses(inner, snapshot)
    ]
    variable = "?"
    if body and body.arguments:
        users = (inner for inner in ops if inner.results and body.arguments[0] in inner.operands[:1])
        named = next(filter(None, (source_name(user.results[0]) for user in users)), "")
        variable = re.split(r"[%(\[.]", named)[0] or body.arguments[0].name
    return assembled("declare mapper", [op], clauses, f"{name and f'{name} : '}{_type(op)} :: {variable}")


def _mark(op: Op, snapshot: Snapshot) -> Directive | None:
    """Returns the directive that a function or a global carries as an attribute."""
    if mark := mark_of(op):
        listed = Clause(mark.capture_clause.replace("none", "to"), (identifier_of(op),), "automap" * mark.automap)
        only = [Clause("device_type", (mark.device_type,))] * (mark.device_type != "any")
        return Directive("omp", "declare target", (op,), clauses=(listed, *only))
    declare = op.attributes.get("acc.declare")
    if declare and (stated := declare.get("dataClause")):
        keyword, modifier = keyword_and_modifier(stated.text)
        return Directive("acc", "declare", (op,), clauses=(Clause(keyword, (identifier_of(op),), modifier),))
    for reference in symbols.references_of(op):
        routine = snapshot.resolve(reference.spelling, op) if reference.kind is symbols.ROUTINE else None
        if routine and routine.name == "acc.routine" and routine.is_readable:
            return acc_directive(routine, snapshot)
    return None
