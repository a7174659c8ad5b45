"""Evaluates the integers, extents and addresses that a function computes, as far as its text tells."""

from __future__ import annotations

import operator
from collections.abc import Callable

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.arithmetic import INTEGER_COMPARISONS, predicate_of, reduction_operator
from omp_acc_lsp.dialects.host.constants import CONSTANTS, CONVERSIONS, number_of
from omp_acc_lsp.dialects.host.fir_types import entity_of, is_box_address
from omp_acc_lsp.dialects.host.functions import callee_of
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, Step, Subscripts, is_address, type_of
from omp_acc_lsp.dialects.transfers.contents import Cell, Contents
from omp_acc_lsp.dialects.transfers.polynomials import ONE, ZERO, Polynomial, Unknown
from omp_acc_lsp.ir.core import Op, Use, Value

LOWER_BOUND, EXTENT = 0, 1  # the order in which a descriptor has them

_MAX_DEPTH = 48
_CASTS = CONVERSIONS | {"hlfir.no_reassoc", "arith.extui", "arith.index_castui", "llvm.zext"}
_RING: dict[str, Callable[[Polynomial, Polynomial], Polynomial]] = {
    **dict.fromkeys(("arith.addi", "llvm.add", "index.add"), operator.add),
    **dict.fromkeys(("arith.subi", "llvm.sub", "index.sub"), operator.sub),
    **dict.fromkeys(("arith.muli", "llvm.mul", "index.mul"), operator.mul),
}
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    name: getattr(operator, name.removeprefix("s")) for name in ("eq", "ne", "slt", "sle", "sgt", "sge")
}
_DIVISIONS = ("arith.divsi", "llvm.sdiv")
_SHAPES = {"fir.shape": (EXTENT,), "fir.shape_shift": (LOWER_BOUND, EXTENT), "fir.shift": (LOWER_BOUND,)}
_DIMENSIONS = 7  # the member of flang's descriptor in the llvm dialect


class Evaluator:
    def __init__(self, function: Op) -> None:
        self.contents = Contents(function)
        self.addresses = self.contents.addresses
        self._numbers: dict[Value, Polynomial] = {}
        self._depth = 0

    # ---- Integers

    def number(self, use: Use) -> Polynomial:
        return self._number(use.value, use) if use.value else Polynomial.of(Unknown(use, use))

    def _number(self, value: Value, use: Use) -> Polynomial:
        if value not in self._numbers:
            self._numbers[value] = Polynomial.of(Unknown(value, use))  # this also ends a cycle
            self._depth += 1
            found = self._computed(value, value.op, use) if value.op and self._depth < _MAX_DEPTH else None
            self._depth -= 1
            if found is not None and not found.is_unwieldy:
                self._numbers[value] = found
        return self._numbers[value]

    def _computed(self, value: Value, op: Op, use: Use) -> Polynomial | None:
        uses, first = op.uses, op.operands[0] if op.operands else None
        if op.name in CONSTANTS:
            number = number_of(value)
            return Polynomial.of(number) if isinstance(number, int) else None
        if first is None:
            return None
        if op.name in _CASTS:
            return None if type_of(first).is_float else self.number(uses[0])
        if op.name in _RING and len(uses) == 2:
            return _RING[op.name](self.number(uses[0]), self.number(uses[1]))
        if op.name in _DIVISIONS and len(uses) == 2:
            return _quotient(self.number(uses[0]), self.number(uses[1]), use)
        if op.name in INTEGER_COMPARISONS and len(uses) == 2 and (relation := _RELATIONS.get(predicate_of(op))):
            difference = (self.number(uses[0]) - self.number(uses[1])).constant
            return None if difference is None else Polynomial.of(int(relation(difference, 0)))
        if op.name in memory.LOADS:
            return self._loaded(first, op, use) if len(uses) == 1 else None
        if op.name in ("fir.box_dims", "memref.dim") and len(uses) == 2:
            dimension, which = self.number(uses[1]).constant, value.index if op.dialect == "fir" else EXTENT
            return None if dimension is None or which > EXTENT else self.dimension(first, op, dimension, which)
        if op.name == "fir.unboxchar":
            return self.inquiry(self.addresses.of(first), "len({})")
        if op.name == "fir.if" and first.op and first.op.name == "fir.is_present" and op.regions:
            results = [last.uses for block in op.regions[0].blocks for last in block.ops[-1:]]
            return self.number(results[0][value.index]) if results and value.index < len(results[0]) else None
        return self._selected(op, use)

    def _selected(self, op: Op, use: Use) -> Polynomial | None:
        """Looks through what flang adds for empty arrays and for absent arguments."""
        if (kind := reduction_operator(op)) in ("max", "min") and len(op.operands) > 1:
            one, other = map(self.number, op.uses[-2:])
            if (difference := (one - other).constant) is not None:
                return one if (difference > 0) == (kind == "max") else other
            if kind == "max" and ZERO in (one, other):
                return one + other
            return Polynomial.of(Unknown((kind, one, other), use))
        condition = op.uses[0].defining_op if op.name.endswith(".select") and len(op.operands) == 3 else None
        if condition and condition.name == "fir.is_present":
            return self.number(op.uses[1])
        is_true = self.number(op.uses[0]).constant if condition else None
        return None if is_true is None else self.number(op.uses[1 if is_true else 2])

    def _loaded(self, pointer: Value, load: Op, use: Use) -> Polynomial:
        address = self.addresses.of(pointer)
        held = self.contents.held(address, load)
        if isinstance(held, Value):
            stored = self._number(held, use)
            is_unallocated = stored == ZERO and address.path[-3::2] == (_DIMENSIONS, EXTENT)
            if not is_unallocated and (stored.constant is not None or self.addresses.is_temporary(address)):
                return stored
            held = Cell(address, self.contents.graph.latest(self.contents.writers(address), load))
        key = self.resolved(held.address, load), held.writers
        match held.address.path[-3:]:
            case (member, int(dimension), 0 | 1 as which) if member == _DIMENSIONS:
                descriptor = Address(held.address.root, held.address.path[:-3])
                return Polynomial.of(Unknown(key, use, self.addresses.name(descriptor), _inquiry(which, dimension, 0)))
        return Polynomial.of(Unknown(key, use, self.addresses.name(held.address)))

    # ---- Arrays

    def inquiry(self, address: Address, text: str, writers: object = None) -> Polynomial:
        return Polynomial.of(Unknown((address, text, writers), None, self.addresses.name(address), text))

    def dimension(self, array: Value, at: Op, index: int, which: int = EXTENT, depth: int = 0) -> Polynomial:
        """Returns the extent or the lower bound of an array, which may be in a descriptor that `at` reads."""
        type_ = type_of(array)
        extents = type_.dimensions if type_.name == "memref" else entity_of(type_).extents
        if which == EXTENT and (stated := "".join(extents[index : index + 1])).isdecimal() and len(stated) < 19:
            return Polynomial.of(int(stated))
        text = _inquiry(which, index, len(extents))
        for value in memory.sources(array, memory.VIEWS):
            op = value.op
            if is_box_address(type_of(value)):
                return self._described(value, at, index, which, text, depth)
            if op is None:
                break
            if op.name == "fir.load" and op.operands and op.operands[0]:
                return self._described(op.operands[0], op, index, which, text, depth)
            sources = [use.defining_op for use in op.uses if use.defining_op]
            if any(source.name == "fir.slice" for source in sources):
                break
            for shape in [source for source in sources if source.name in _SHAPES][-1:]:
                parts = _SHAPES[shape.name]
                if which not in parts and which == LOWER_BOUND:
                    return ONE
                if which in parts and 0 <= (position := index * len(parts) + parts.index(which)) < len(shape.operands):
                    return self.number(shape.uses[position])
            if op.name in ("memref.alloc", "memref.alloca") and extents[:index].count("?") < len(op.operands):
                return self.number(op.uses[extents[:index].count("?")])
        return self.inquiry(self.addresses.of(array), text)

    def _described(self, descriptor: Value, at: Op, index: int, which: int, text: str, depth: int) -> Polynomial:
        address = self.addresses.of(descriptor)
        held = self.contents.held(address, at)
        if isinstance(held, Cell):
            found = self._allocated(held, index, which)
        else:
            found = self.dimension(held, at, index, which, depth + 1) if depth < 4 else None
        # The variables in an `allocate` statement may have changed since, so only a constant is taken.
        is_constant = found and found.constant is not None and (found, which) != (ZERO, EXTENT)
        if found and (is_constant or self.addresses.is_temporary(address)):
            return found
        return self.inquiry(address, text, held)

    def _allocated(self, descriptor: Cell, index: int, which: int) -> Polynomial | None:
        """Returns what the Fortran runtime was told to allocate, or the extent of what was assigned."""
        last, *others = descriptor.writers
        if last is None or others or not self.contents.graph.is_on_host(last):
            return None
        if last.name == "hlfir.assign" and last.operands[0] and which == EXTENT:
            stated = "".join(entity_of(type_of(last.operands[0])).extents[index : index + 1])
            return Polynomial.of(int(stated)) if stated.isdecimal() and len(stated) < 19 else None
        if not _callee(last).endswith("Allocate"):
            return None
        earlier = last.block.ops[: last.block.ops.index(last)]
        writers = set(self.contents.writers(descriptor.address))
        for call in (op for op in reversed(earlier) if op in writers):
            if not _callee(call).endswith("SetBounds") or len(call.operands) != 4:
                break
            _, dimension, lower, upper = call.uses
            if self.number(dimension).constant == index:
                return self.number(upper) - self.number(lower) + ONE if which == EXTENT else self.number(lower)
        return None

    # ---- Addresses

    def resolved(self, address: Address, at: Op, depth: int = 0) -> Address:
        """Evaluates the subscripts, and follows each pointer whose target is known."""
        result = Address(address.root)
        for count, step in enumerate(address.path):
            held = self.contents.held(Address(address.root, address.path[:count]), at) if step == POINTEE else None
            if isinstance(held, Cell) and held.address.root != address.root:
                result = held.address
            elif isinstance(held, Value) and is_address(held) and depth < 4:
                target = self.addresses.of(held)
                if not _is_anonymous(target):
                    result = self.resolved(target, held.op or at, depth + 1)
                    continue
            result = result.then(self._evaluated(step))
        return result

    def _evaluated(self, step: Step) -> Step:
        if not isinstance(step, Subscripts):
            return step
        return step._replace(indices=tuple(self.number(one) if isinstance(one, Use) else one for one in step.indices))


def _callee(op: Op) -> str:
    return (callee_of(op) or ("",))[-1] if memory.is_runtime_call(op) else ""


def _is_anonymous(address: Address) -> bool:
    """Returns whether it is null or newly allocated, and so is best known by the pointer to it."""
    op = address.root.op if isinstance(address.root, Value) else None
    return op is not None and op.name not in memory.ALLOCAS


def _inquiry(which: int, index: int, rank: int) -> str:
    return "size({})" if (which, rank) == (EXTENT, 1) else f"{'size' if which else 'lbound'}({{}}, {index + 1})"


def _quotient(dividend: Polynomial, divisor: Polynomial, use: Use) -> Polynomial:
    left, right = dividend.constant, divisor.constant
    if left is not None and right:
        return Polynomial.of(abs(left) // abs(right) * (1 if left * right > 0 else -1))
    return dividend if right == 1 else Polynomial.of(Unknown(("/", dividend, divisor), use))
