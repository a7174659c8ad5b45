"""Registers the function that lowers each op, and the clauses that it handles. All other ops are refused."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import TYPE_CHECKING, NamedTuple

from omp_acc_lsp.dialects.omp.clauses import argument_count
from omp_acc_lsp.dialects.omp.constructs import COMBINED, COMPOSITE, REWRITTEN_BY_FLANG
from omp_acc_lsp.dialects.omp.renamed import NEWER_NAMES, field_name
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.lowering import to_runtime
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.rewrite.inlining import is_used
from omp_acc_lsp.text.phrases import quoted

if TYPE_CHECKING:
    from omp_acc_lsp.lowering.to_runtime.code import Code

Lowering = Callable[[Op, "Code"], None]

EXITS = ("omp.terminator", "omp.yield")

_FOR_FLANG = (*REWRITTEN_BY_FLANG, "omp.workshare.loop_wrapper")
# These fields are written under a keyword that is not their name.
_KEYWORDS = {"reduction_mod": "reduction", "tile_sizes": "tiles"}
# These fields hold the part of a clause that comes from an `omp.iterator`.
_ITERATED = ("depend_iterated", "depend_iterated_kinds")
# The block arguments of these are their own, and no clause's.
_WITH_OWN_ARGUMENTS = ("omp.loop_nest", "omp.canonical_loop", "omp.atomic.update", "omp.atomic.compare")
HANDLE_GROUPS = ("cli", "applyee", "applyees", "generatees")
# The operand groups that take a description. Any other would need its value, and it has none.
_DESCRIBED = (
    *("bounds", "members", "map_vars", *HANDLE_GROUPS),
    *("has_device_addr_vars", "is_device_ptr_vars", "use_device_addr_vars", "use_device_ptr_vars"),
)


class Construct(NamedTuple):
    lower: Lowering | None  # None for an op that only describes something to the ops that use its result
    handles: frozenset[str]  # its operand groups and attributes; a renamed one by its older name


_CONSTRUCTS: dict[str, Construct] = {}


def construct(name: str, *handles: str) -> Callable[[Lowering], Lowering]:
    def declare(lower: Lowering) -> Lowering:
        _CONSTRUCTS[name] = Construct(lower, frozenset(handles))
        return lower

    return declare


def description(name: str, *handles: str) -> None:
    """Declares an op that becomes no code of its own, such as a map: the constructs that use it read it."""
    _CONSTRUCTS[name] = Construct(None, frozenset(handles))


def part(name: str, *handles: str) -> None:
    """Declares an op that the construct around it writes."""

    @construct(name, *handles)
    def refuse(op: Op, _: Code) -> None:
        raise UnsupportedError(op, f"{quoted(op.name)} is lowered only as a part of its construct")


@cache
def constructs() -> Mapping[str, Construct]:
    for module in walk_packages(to_runtime.__path__, f"{to_runtime.__name__}."):
        import_module(module.name)
    return _CONSTRUCTS


def is_description(op: Op) -> bool:
    return op.name in constructs() and constructs()[op.name].lower is None


def check(op: Op) -> None:
    """Raises `UnsupportedError` unless the op and all its clauses are handled."""
    known = constructs().get(op.name)
    if known is None:
        family = ", which is a construct that flang's passes turn into others," * (op.name in _FOR_FLANG)
        raise UnsupportedError(op, f"{quoted(op.name)}{family} is not lowered to runtime calls")
    if not op.is_readable or op.definition is None:
        raise UnsupportedError(op, f"the clauses of {quoted(op.name)} could not be read")
    keywords = {name: slot.clause for name, slot in op.definition.attributes.items()}
    keywords |= {name: slot.clause for name, slot in op.definition.operands.items()}
    handled = {field_name(op, name) for name in known.handles}
    for name in (*(group for group, members in op.fields.groups.items() if members), *op.attributes):
        if name in keywords and name not in handled and not _is_empty(op, name):
            why = "it has an iterator" if name in _ITERATED else ""
            raise refusal(op, name, _KEYWORDS.get(name) or keywords[name] or name, why)
    check_dimensions(op)
    if op.regions and op.name not in _WITH_OWN_ARGUMENTS:
        for argument in filter(is_used, op.regions[0].arguments[argument_count(op) :]):
            reason = f"no clause of {quoted(op.name)} gives {quoted(argument.spelling)} a value"
            raise UnsupportedError(op, reason, argument.place)


def check_dimensions(op: Op) -> None:
    """Raises `UnsupportedError` if a number of teams or threads is a list, as it may be since LLVM 23."""
    for name in NEWER_NAMES.values():
        if op.definition and len(op.group(name)) > 1:
            raise refusal(op, name, op.definition.operands[name].clause, "it has values for several dimensions")


def check_use_of_description(use: Use) -> None:
    """Raises `UnsupportedError` unless this use of a map, bounds or a loop handle is in a clause that reads it."""
    groups = use.op.fields.groups if use.op.dialect == "omp" else {}
    if not any(use.position in groups.get(group, ()) for group in _DESCRIBED):
        reason = f"{quoted(use.spelling)} describes a map, and has no value for {quoted(use.op.name)} to use"
        raise UnsupportedError(use.op, reason, use.place)


def refusal(op: Op, field: str, clause: str, why: str = "") -> UnsupportedError:
    """Returns the error for a clause that is not lowered, placed at the operand group or attribute `field`."""
    reason = f"{quoted(clause)} on {quoted(op.name)} is not lowered to runtime calls{why and f': {why}'}"
    return UnsupportedError(op, reason, op.clause_place(field))


def foreign_attributes(op: Op) -> Iterator[str]:
    """Yields the op's discardable attributes, which have no meaning for OpenMP."""
    own = op.definition.attributes if op.definition else {}
    return (name for name in op.attributes if name not in own and name not in (SEGMENT_SIZES, COMPOSITE, COMBINED))


def _is_empty(op: Op, name: str) -> bool:
    attribute = op.attributes.get(name)
    return attribute is not None and attribute.kind in ("array", "dense") and not attribute.items
