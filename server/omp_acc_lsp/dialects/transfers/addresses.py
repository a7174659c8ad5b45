"""An address as a variable and a path into it, so that two ways to compute it compare equal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.dialects.acc.data_ops import RECIPE_USERS
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.components import component_path, designated_component
from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.fir_types import is_box_address
from omp_acc_lsp.dialects.host.source_names import source_name, variable_operand
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.transfers.constructs import SEQUENTIAL_LOOPS
from omp_acc_lsp.dialects.transfers.polynomials import Polynomial
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.syntax.types.model import Type

POINTEE = "*"  # the step from a pointer or a descriptor to its data
_VIEWS = memory.VIEWS | {"fir.box_offset", "hlfir.copy_in"}
DERIVING = memory.ADDRESSING | _VIEWS

_MAX_STEPS = 64  # the limit also ends a cycle in a broken file
_DYNAMIC_INDEX = -(2**31)


class Subscripts(NamedTuple):
    op_name: str  # ops count from different origins
    indices: tuple[Use | Polynomial, ...]  # `Evaluator.resolved` replaces each use


Step = str | int | Subscripts  # a component's name, a member's index, subscripts, or `POINTEE`


class Address(NamedTuple):
    root: Value | str  # a string is the symbol of a global
    path: tuple[Step, ...] = ()

    def then(self, *steps: Step) -> Address:
        return Address(self.root, (*self.path, *steps))

    def rest_after(self, outer: Address) -> tuple[Step, ...] | None:
        """Returns the steps that lead from `outer` to this address, if it starts with `outer`."""
        is_inside = self.root == outer.root and self.path[: len(outer.path)] == outer.path
        return self.path[len(outer.path) :] if is_inside else None

    def is_apart_from(self, other: Address) -> bool:
        """Returns whether the two are certain to be in different variables or in different components."""
        pairs = zip(self.path, other.path, strict=False)
        return self.root != other.root or any(
            one != another and type(one) is type(another) is not Subscripts and POINTEE not in (one, another)
            for one, another in pairs
        )

    @property
    def is_chosen(self) -> bool:
        """Whether it is one of several addresses, as a `select`, a branch or a loop decides."""
        if not isinstance(self.root, Value):
            return False
        op, block = self.root.op, self.root.block
        if op:
            return op.name.endswith(".select") or bool(op.regions)
        return self.root.owner.name in SEQUENTIAL_LOOPS or bool(block.region and block is not block.region.blocks[0])

    @property
    def is_on_stack(self) -> bool:
        return isinstance(self.root, Value) and self.root.op is not None and self.root.op.name in memory.ALLOCAS


def type_of(value: Value) -> Type:
    return value.owner.context.types.parse(value.type)


def is_address(value: Value) -> bool:
    type_ = type_of(value)
    return type_.is_pointer or type_.is_box or type_.name == "!fir.boxchar"


def member_of(aggregate: Value | None, path: Sequence[Step]) -> Value | None:
    """Returns what a chain of `llvm.insertvalue` ops has put at `path`."""
    for _ in range(_MAX_STEPS):
        op = aggregate.op if aggregate else None
        if not path or op is None or op.name != "llvm.insertvalue" or len(op.operands) != 2:
            break
        container, inserted = op.operand("container"), op.operand("value")
        if container is None or inserted is None:
            break
        position = _position(op)
        is_there = tuple(path[: len(position)]) == position
        aggregate, path = (inserted.value, path[len(position) :]) if is_there else (container.value, path)
    return None if path else aggregate


def _position(op: Op) -> tuple[int, ...]:
    return tuple(item.integer or 0 for item in op.items("position"))


class Addresses:
    """Computes the addresses of one function from its ops alone, without asking what memory holds."""

    def __init__(self) -> None:
        self._known: dict[Value, Address] = {}
        self.declared: dict[Value | str, Value] = {}  # for each root, the value that is likeliest to have its name
        self.names: dict[Value | str, str] = {}

    def of(self, value: Value, depth: int = 0) -> Address:
        if value not in self._known:
            base, steps = _derivation(value) if depth < _MAX_STEPS else (None, ())
            symbol = memory.global_path(value.op) if value.op else None
            address = self.of(base, depth + 1).then(*steps) if base else Address(symbol[-1] if symbol else value)
            self._known[value] = address
            known = self.declared.setdefault(address.root, value)
            if _is_declare(value) and not address.path and not _is_declare(known):
                self.declared[address.root] = value
        return self._known[value]

    def name(self, address: Address) -> str:
        """Returns a name such as `grid%cells`, or an empty string if a part of it is not recorded."""
        if address.root not in self.names:
            self.names[address.root] = source_name(self.declared.get(address.root))
        parts = [self.names[address.root], *(step for step in address.path if step != POINTEE)]
        return "%".join(map(str, parts)) if all(part and isinstance(part, str) for part in parts) else ""

    def is_temporary(self, address: Address) -> bool:
        return address.is_on_stack and not self.name(Address(address.root))


def _is_declare(value: Value) -> bool:
    return value.op is not None and value.op.name in memory.DECLARES


def _derivation(value: Value) -> tuple[Value | None, Sequence[Step]]:
    """Returns the address that `value` is computed from, and the steps from there."""
    op = value.op
    if op is None:
        return _mapped_by(value)
    if op.dialect == "acc" and op.name not in (*RECIPE_USERS, "acc.use_device") and (variable := variable_operand(op)):
        return variable.value, ()
    if op.name == "llvm.extractvalue" and op.operands:
        return member_of(op.operands[0], _position(op)), ()
    if not op.operands or (base := op.operands[0]) is None:
        return None, ()
    if op.name in memory.LOADS:
        return base, (*_subscripts(op, op.uses[1:]), POINTEE)
    if op.name not in DERIVING:
        return None, ()
    if op.name in _VIEWS:
        slices = [use for use in op.uses[1:] if use.defining_op and use.defining_op.name == "fir.slice"]
        return base, _subscripts(op, slices)
    if op.name == "hlfir.designate":
        component = designated_component(op)
        return base, (*filter(None, [component]), *_subscripts(op, op.group("indices") + op.group("substring")))
    if op.name == "llvm.getelementptr":
        return base, _element_steps(op)
    if op.name == "fir.coordinate_of":
        record, names = component_path(value)
        if names or (names := _indexed_component(op, base)):
            return base if record is value else record, names
    # The constant offsets of the other ops are attributes, so their results are compared.
    return base, _subscripts(op, op.uses[1:]) if op.dialect == "fir" else [Subscripts(f"{op.name} {value.name}", ())]


def _subscripts(op: Op, indices: Sequence[Use]) -> list[Step]:
    return [Subscripts(op.name, tuple(indices))] if indices else []


def _mapped_by(argument: Value) -> tuple[Value | None, Sequence[Step]]:
    entry = entry_of(argument)
    source = entry.operand.defining_op if entry and entry.clause.group == "map_vars" else None
    variable = variable_operand(source) if source else None
    if variable is None or variable.value is None:
        return None, ()
    # Flang maps an assumed-shape array through a temporary, and gives the region the array itself.
    return variable.value, [POINTEE] * (is_box_address(type_of(variable.value)) > is_box_address(type_of(argument)))


def _indexed_component(op: Op, base: Value) -> list[str]:
    """Before LLVM 21, an operand selects the component."""
    record, index = type_of(base).element, op.operands[-1] if len(op.operands) == 2 else None
    if index and index.op and index.op.name == "fir.field_index":
        return [attribute_text(index.op, "field_id") or index.name]
    number = number_of(index)
    return list(record.member_names[number : number + 1]) if isinstance(number, int) else []


def _element_steps(op: Op) -> list[Step]:
    steps: list[Step] = []
    dynamic = iter(op.uses[1:])
    for item in op.items("rawConstantIndices"):
        use = next(dynamic, None) if item.integer in (None, _DYNAMIC_INDEX) else None
        number = number_of(use.value) if use else item.integer
        steps.append(number if isinstance(number, int) else Subscripts(op.name, (use,) if use else ()))
    if steps[:1] == [0]:
        return steps[1:]
    # The first index steps over whole objects, and so may stay within an array that is mapped.
    first = [Subscripts(op.name, (Polynomial.of(one),)) if isinstance(one, int) else one for one in steps[:1]]
    return [*first, *steps[1:]]
