"""Resolves the names in a directive to the values that are visible at a point in a function."""

from __future__ import annotations

from functools import cached_property

from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.dialects.host.flang_names import variable_name
from omp_acc_lsp.dialects.host.memory import DECLARES
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.ir.symbol_scope import SymbolScope
from omp_acc_lsp.ir.visibility import InsertionPoint, visible_values
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError, Part
from omp_acc_lsp.lowering.emitter.integers import Integer
from omp_acc_lsp.lowering.emitter.storage import Storage, storage_of
from omp_acc_lsp.rewrite.variables import variable_of
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted


def _source_name(value: Value) -> str:
    if value.op is None or value.index:
        return ""
    stated = value.op.attributes.get("uniq_name" if value.op.name in DECLARES else "bindc_name")
    return (variable_name(stated.text) or stated.text) if stated else ""


class ValueScope:
    def __init__(self, point: InsertionPoint, scope: SymbolScope, *, is_fortran: bool) -> None:
        self.assumed: dict[str, str] = {}  # the type that each opaque pointer was assumed to point to
        self._point = point
        self._scope = scope
        self._types = scope.types
        self._is_fortran = is_fortran

    @cached_property
    def _values(self) -> dict[str, Value]:
        """The values by name. A source name wins over an SSA name, which may be that of the undeclared address."""
        values = list(visible_values(self._point))[::-1]
        found = {name: value for value in values if not value.number for name in (value.name, self._plain(value))}
        found |= {value.spelling: value for value in values}
        found |= {self._folded(name): value for value in values if (name := _source_name(value))}
        return found

    def _plain(self, value: Value) -> str:
        return self._folded(value.name[1:])

    def _folded(self, name: str) -> str:
        return name.lower() if self._is_fortran else name

    def fields(self, type_: str) -> dict[str, str]:
        record = parse_type(type_)
        return dict(zip(record.member_names, record.inner_texts, strict=False))

    def variable(self, part: Part) -> Storage:
        value = self._values.get(part.name)
        if value is None:
            suggestion = did_you_mean(nearest(part.name, self._values))
            raise DirectiveError(part.span, f"no value or variable named {quoted(part.name)} is in scope{suggestion}")
        if value.type is None:
            raise DirectiveError(part.span, f"the type of {quoted(part.name)} is not known")
        held = ""
        if self._types.parse(value.type).is_opaque_pointer and (variable := variable_of(value, self._scope)):
            held = variable.held
            if variable.is_assumed:
                self.assumed[part.name] = held
        storage = storage_of(Typed(value.spelling, value.type), self._types, held)
        return _as_declared(storage, value.op) if value.op and value.op.name in DECLARES else storage


def _as_declared(storage: Storage, declaration: Op) -> Storage:
    """Adds the extents and lower bounds of the declaration's shape to `storage`."""
    shape = next((value.op for value in declaration.operands[1:2] if value and value.op), None)
    if shape is None or not all(shape.operands):
        return storage
    numbers = [_index(value) for value in shape.operands if value]
    starts, extents = {
        "fir.shape": ([], numbers),
        "fir.shift": (numbers, []),
        "fir.shape_shift": (numbers[::2], numbers[1::2]),
    }.get(shape.name, ([], []))
    if len(extents) == len(storage.extents):
        pairs = zip(storage.extents, extents, strict=True)
        # The last extent of an assumed-size array is a marker and not a size.
        sizes = (None if _is_assumed_size(stated) else stated if known is None else known for known, stated in pairs)
        storage = storage._replace(extents=tuple(sizes))
    return storage._replace(starts=tuple(starts))


def _index(value: Value) -> Integer:
    if value.op and value.op.name == "fir.assumed_size_extent":
        return -1
    number = number_of(value)
    return number if isinstance(number, int) else Typed(value.spelling, value.type or "index")


def _is_assumed_size(extent: Integer) -> bool:
    return isinstance(extent, int) and extent < 0
