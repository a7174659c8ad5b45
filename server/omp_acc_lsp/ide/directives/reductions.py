"""Recognizes the operator of a reduction."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.dialects.host.arithmetic import INTEGER_COMPARISONS, REDUCTION_OPERATORS, predicate_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot

_IN_FORTRAN = {"add": "+", "mul": "*", "and": "iand", "or": "ior", "xor": "ieor", "umax": "max", "umin": "min"}
_IN_FORTRAN |= {"land": ".and.", "lor": ".or.", "eqv": ".eqv.", "neqv": ".neqv.", "none": ""}  # only a recipe has these
_ON_LOGICALS = {"iand": ".and.", "ior": ".or.", "ieor": ".neqv.", "eq": ".eqv.", "ne": ".neqv."}
# A combiner uses these ops only to load its operands and to store its result.
_SUPPORT_OPS = re.compile(
    r"\w+\.(?:alloca|array_coor|assign|box_addr|box_dims|(?:mlir\.)?constant|convert|declare|designate|do_loop|load"
    r"|result|shape|shape_shift|store|yield)"
)
# Flang starts the names of its own reductions with these, which helps once a combiner has been lowered to many ops.
_BY_PREFIX = {"add": "+", "multiply": "*", "and": ".and.", "or": ".or.", "eqv": ".eqv.", "neqv": ".neqv."}


def reduction_identifier(symbol: str, user: Op, snapshot: Snapshot) -> str:
    """Returns the operator, or else the name of a user-defined reduction, or the symbol if it is not declared."""
    declaration = snapshot.resolve(symbol, user) if symbol.startswith("@") else None
    return (operator_of(declaration) or identifier_of(declaration)) if declaration else symbol


def identifier_of(declaration: Op) -> str:
    name = symbols.declared_name(declaration) or ""
    decoded = flang_names.decode(name)
    return (decoded and decoded.name) or name


def operator_of(declaration: Op) -> str:
    """Returns the operator of an `omp.declare_reduction` or an acc recipe, if it is one of Fortran's own."""
    if stated := attribute_text(declaration, "reductionOperator"):
        return _IN_FORTRAN.get(stated, stated)
    combiner = declaration.region("reductionRegion")
    if combiner is None:
        return ""
    ops = [inner for op in combiner.ops for inner in op.walk()]
    if any(op.name == "hlfir.declare" and attribute_text(op, "uniq_name") == "omp_in" for op in ops):
        return ""  # the user wrote this combiner, and calls it by its name
    working = [op for op in ops if not _SUPPORT_OPS.fullmatch(op.name)]
    prefix, is_flangs, _ = (symbols.declared_name(declaration) or "").partition("_reduction_")
    return (len(working) == 1 and _operator(working[0])) or (is_flangs and _BY_PREFIX.get(prefix)) or ""


def _operator(op: Op) -> str:
    left, right = op.operands if len(op.operands) == 2 else (None, None)
    if left is None or right is None or left is right:
        return ""
    if any(value.op and value.op.name.endswith(".constant") for value in (left, right)):
        return ""
    if op.name in INTEGER_COMPARISONS:
        return _ON_LOGICALS.get(predicate_of(op), "") if left.type == "i1" else ""
    name = REDUCTION_OPERATORS.get(op.name, "")
    operator = _IN_FORTRAN.get(name, name)
    return _ON_LOGICALS.get(operator, operator) if left.type == "i1" else operator
