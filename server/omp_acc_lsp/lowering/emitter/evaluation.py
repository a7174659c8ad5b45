"""Writes the ops that compute an expression, or the address and the bounds of a variable."""

from __future__ import annotations

from functools import partial, reduce
from typing import NamedTuple, Protocol

from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.frontend.directive import (
    Designator,
    DirectiveError,
    Expression,
    Number,
    Part,
    Subscript,
    Symbol,
)
from omp_acc_lsp.lowering.emitter.integers import Integer, combined, converted, is_integer, natural_type
from omp_acc_lsp.lowering.emitter.storage import Storage, dimension_of, element_of, field_of, load
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted


class NameResolver(Protocol):
    """Resolves the names in a directive."""

    def variable(self, part: Part) -> Storage: ...

    def fields(self, type_: str) -> dict[str, str]:
        """Returns the types of a record's fields by name, in order, or nothing if the names are not known."""


class Datum(NamedTuple):
    """The variable or array section that a data op acts on."""

    designator: Designator
    storage: Storage
    bounds: list[Typed]


class Evaluator:
    def __init__(self, builder: Builder, names: NameResolver, *, is_fortran: bool) -> None:
        self.builder = builder
        self._names = names
        self._is_fortran = is_fortran
        self._data: dict[str, Datum] = {}

    def integer(self, expression: Expression) -> Typed:
        value = self._value(expression)
        return converted(self.builder, value, natural_type(value))

    def condition(self, expression: Expression) -> Typed:
        return converted(self.builder, self._value(expression), "i1")

    def datum(self, designator: Designator) -> Datum:
        if designator.text not in self._data:
            self._data[designator.text] = self._datum(designator)
        return self._data[designator.text]

    def _datum(self, designator: Designator) -> Datum:
        storage, part = self._whole(designator), designator.parts[-1]
        if not storage.dialect:
            message = f"{quoted(part.name)} is a value of type {quoted(storage.value.type)}, and has no address"
            raise DirectiveError(part.span, message)
        # In C, the dimensions that are left out are whole.
        missing = len(storage.extents) - len(part.subscripts) if part.subscripts and not self._is_fortran else 0
        part = part._replace(subscripts=(*[Subscript()] * missing, *part.subscripts))
        if part.subscripts and (storage.dialect != "llvm" or storage.extents):
            _check_rank(storage, part)
        bounds = [self._bounds(storage, part, number) for number in range(len(part.subscripts))]
        if storage.dialect == "llvm" and storage.held == storage.value.type:
            # LLVM refuses a `varType` that is the pointer's own type.
            storage = storage._replace(held=f"!llvm.array<1 x {storage.held}>")
        return Datum(designator, storage, bounds)

    def _value(self, expression: Expression) -> Integer:
        if isinstance(expression, Number):
            return expression.value
        if isinstance(expression, Symbol):
            raise DirectiveError(expression.span, f"expected an expression, not {quoted(expression.text)}")
        if isinstance(expression, Designator):
            scalar = self._element(self._whole(expression), expression.parts[-1])
            if scalar.extents or not is_integer(scalar.element):
                found = "an array" if scalar.extents else f"of type {quoted(scalar.element)}"
                raise DirectiveError(expression.span, f"expected an integer, but {quoted(expression.text)} is {found}")
            return load(self.builder, scalar)
        if expression.operator == "size":
            return self._size(*expression.operands)
        sign, values = expression.operator, [self._value(operand) for operand in expression.operands]
        if sign == "!":
            return combined(self.builder, ".neqv.", values[0], 1)
        if sign in ("/", "%") and values[1] == 0:
            raise DirectiveError(expression.span, "division by zero")
        return reduce(partial(combined, self.builder, sign), [0, *values] if len(values) == 1 else values)

    def _size(self, array: Expression, dimension: Expression | None = None) -> Integer:
        storage = self._whole(array) if isinstance(array, Designator) and not array.parts[-1].subscripts else None
        if storage is None or not storage.extents:
            raise DirectiveError(array.span, "`size` takes a whole array")
        numbers = range(len(storage.extents))
        if dimension is not None:
            if not isinstance(dimension, Number) or dimension.value - 1 not in numbers:
                raise DirectiveError(dimension.span, f"expected the number of a dimension, from 1 to {len(numbers)}")
            numbers = numbers[dimension.value - 1 : dimension.value]
        extents = [dimension_of(self.builder, storage, number, 1, wants_extent=True).extent for number in numbers]
        known = [extent for extent in extents if extent is not None]
        if len(known) < len(extents):
            raise DirectiveError(array.span, "the size of the array is not known")
        return reduce(partial(combined, self.builder, "*"), known)

    def _whole(self, designator: Designator) -> Storage:
        """Returns the variable or field that is designated, without applying the last subscripts."""
        storage = self._names.variable(designator.parts[0])
        for outer, part in zip(designator.parts, designator.parts[1:], strict=False):
            storage = self._element(storage, outer)
            fields = {} if storage.extents or not storage.dialect else self._names.fields(storage.element)
            if not fields:
                reason = "it is an array" if storage.extents else f"{quoted(storage.element)} names no fields"
                raise DirectiveError(part.span, f"{quoted(outer.name)} has no field {quoted(part.name)}: {reason}")
            if part.name not in fields:
                suggestion = did_you_mean(nearest(part.name, fields))
                raise DirectiveError(part.span, f"{quoted(outer.name)} has no field {quoted(part.name)}{suggestion}")
            storage = field_of(self.builder, storage, part.name, fields)
        return storage

    def _element(self, storage: Storage, part: Part) -> Storage:
        if not part.subscripts:
            return storage
        if storage.dialect != "llvm" or storage.extents or len(part.subscripts) > 1:
            _check_rank(storage, part)
        offsets = []
        for number, subscript in enumerate(part.subscripts):
            if subscript.is_section or subscript.lower is None:
                raise DirectiveError(part.span, f"expected one element of {quoted(part.name)} here, not a section")
            start = dimension_of(self.builder, storage, number, int(self._is_fortran), wants_extent=False).start
            offsets.append(combined(self.builder, "-", self._index(subscript.lower), start))
        return element_of(self.builder, storage, offsets)

    def _index(self, expression: Expression) -> Integer:
        value = self._value(expression)
        return value if isinstance(value, int) else converted(self.builder, value, "index")

    def _bounds(self, storage: Storage, part: Part, number: int) -> Typed:
        builder, (lower, limit, is_section) = self.builder, part.subscripts[number]
        wants_extent = is_section and (self._is_fortran or limit is None)
        start, extent, stride = dimension_of(builder, storage, number, int(self._is_fortran), wants_extent=wants_extent)
        start = start if self._is_fortran else 0
        first = combined(builder, "-", self._index(lower), start) if lower else 0
        sizes: dict[str, Integer | None]
        if not is_section:
            sizes = {"upperbound": first if self._is_fortran else None, "extent": 1}
        elif limit is None and extent is None:
            raise DirectiveError(part.span, f"the size of {quoted(part.name)} is not known, so give the section's end")
        elif limit is None:
            last = combined(builder, "-", extent or 0, 1)
            sizes = {"upperbound": last, "extent": extent if self._is_fortran else None}
        elif self._is_fortran:
            # As in flang, the extent is the whole array's.
            sizes = {"upperbound": combined(builder, "-", self._index(limit), start), "extent": extent}
        else:
            sizes = {"extent": self._index(limit)}
        op = OpData("acc.bounds", attributes={"strideInBytes": "true"} if stride else {})
        for group, value in {
            "lowerbound": first,
            **sizes,
            "stride": stride or self._stride(storage, number),
            "startIdx": start,
        }.items():
            if value is not None:
                op.operands[group] = [converted(builder, value, "index")]
        return builder.result_of(op, f"{part.name}_bounds", "!acc.data_bounds_ty")

    def _stride(self, storage: Storage, number: int) -> Integer:
        """Returns the stride in elements. In flang it is the size of the inner dimensions, and in C always 1."""
        stride: Integer = 1
        for inner in range(number if self._is_fortran else 0):
            extent = dimension_of(self.builder, storage, inner, 1, wants_extent=True).extent or 1
            stride = extent if stride == 1 else combined(self.builder, "*", stride, extent)
        return stride


def _check_rank(storage: Storage, part: Part) -> None:
    if len(part.subscripts) != len(storage.extents):
        rank, given = counted(len(storage.extents), "dimension"), counted(len(part.subscripts), "subscript")
        raise DirectiveError(part.span, f"{quoted(part.name)} has {rank}, but {given}")
