"""The type that an atomic op or a `linear` clause states for a variable, and what contradicts it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.atomics import atomic_ops
from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.memory import COPIES, VIEWS, accessed_type, final_uses
from omp_acc_lsp.dialects.host.stored_types import item_type
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import quoted


class Mismatch(NamedTuple):
    address: Use
    stated: str
    found: str  # completes "the variable ...", as in "holds `f32`"


def stated_pointees(op: Op) -> Iterator[tuple[Use, str]]:
    """Yields each address that an atomic op or a `linear` clause accesses, with the type that it accesses there."""
    stated: list[tuple[Use | None, str | None]]
    if op.name in atomic_ops("read"):
        stated = [(op.operand(group), type_attribute(op, "element_type")) for group in ("x", "v")]
    elif op.name in atomic_ops("write"):
        stated = [(op.operand("x"), value.type) for value in op.group("expr")]
    elif op.name in (*atomic_ops("update"), "omp.atomic.compare"):
        stated = [(op.operand("x"), old.type) for region in op.regions for old in region.arguments[:1]]
    else:
        stated = list(zip(op.group("linear_vars"), (item.text for item in op.items("linear_var_types")), strict=False))
    return ((address, type_) for address, type_ in stated if address and type_)


def pointee_mismatches(op: Op, scope: SymbolScope) -> Iterator[Mismatch]:
    """Yields the variables that are known not to be of the type that `op` states, if either is a number."""
    for address, text in stated_pointees(op):
        stated, held = scope.types.parse(text), item_type(address.value, scope)
        if not stated.width:
            # A whole aggregate or a pointer certainly does not fit a variable that is a number.
            is_number = stated.is_known and scope.types.parse(held).width
            if held and is_number and scope.types.differ(held, _only_part(stated).text):
                yield Mismatch(address, text, f"holds {quoted(held)}")
            continue
        # An atomic access may go to the first part of an aggregate, but `linear` replaces the whole variable.
        is_linear = address in op.group("linear_vars")
        part = scope.types.parse(held) if is_linear else _first_part(scope.types.parse(held))
        if held and part.is_known and scope.types.differ(part.text, text):
            yield Mismatch(address, text, f"holds {quoted(held)}")
        elif is_linear and not held and (access := next(_other_accesses(address, stated, scope), None)):
            yield Mismatch(address, text, access)


def _first_part(type_: Type) -> Type:
    while type_.dialect == "llvm" and (inner := type_.element if type_.is_array else type_.member(0)):
        type_ = inner
    return type_


def _only_part(type_: Type) -> Type:
    while type_.dialect == "llvm" and len(type_.members) == 1:
        type_ = type_.members[0]
    return type_


def _other_accesses(address: Use, stated: Type, scope: SymbolScope) -> Iterator[str]:
    """Describes the accesses in the loop that do not fit the type. For a parameter, they are all that is known."""
    for use in final_uses(address.value, scope.unit, VIEWS) if address.value else ():
        op = use.op
        if address.op not in op.ancestors():
            continue
        type_ = type_attribute(op, "elem_type") if op.name == "llvm.getelementptr" else accessed_type(use)
        size = number_of(op.operands[2]) if op.name in COPIES and op.operands[2:] else None
        if type_ and scope.types.differ(type_, stated.text):
            yield f"is accessed as {quoted(type_)} in the loop"
        elif size and 8 * size > max(stated.width or 0, 8):
            yield f"is copied as {size} bytes in the loop"
