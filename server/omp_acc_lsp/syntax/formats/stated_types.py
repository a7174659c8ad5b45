"""Gives each operand, result and block argument of a layout the type that the op states or implies."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.elements import ALL_OPERANDS, ALL_RESULTS, FunctionType, InferredType, Types, walk
from omp_acc_lsp.syntax.formats.cursor import MismatchError
from omp_acc_lsp.syntax.formats.layout import Failure, Operand, OpLayout, Tokens, TypeSource
from omp_acc_lsp.syntax.types.derived_types import DERIVATIONS, NUMBERED_DERIVATIONS
from omp_acc_lsp.text.phrases import counted


class StatedTypes:
    def __init__(self, definition: Definition, layout: OpLayout) -> None:
        self._definition = definition
        self._layout = layout
        self._types = layout.types
        self._places: dict[str, Tokens] = {}
        self.inferences: list[InferredType] = []

    def state(self, group: str, types: Sequence[TypeSource], place: Tokens) -> None:
        if types or group in (ALL_OPERANDS, ALL_RESULTS) or group in self._layout.groups:
            self._types.setdefault(group, []).extend(types)
            self._places[group] = place

    def assign(self, *, allows_type_without_operand: bool) -> None:
        """Assigns the types. It raises `MismatchError` if a group has different numbers of types and values."""
        layout = self._layout
        if ALL_OPERANDS in layout.groups and (sizes := self._definition.group_sizes(len(layout.operands))):
            layout.groups = self._definition.grouped(sizes)
        # The types of all operands are in the order of their groups, which need not be that of the text.
        ordered = [index for name in self._definition.operands for index in layout.groups.get(name, ())]
        is_grouped = len(ordered) == len(layout.operands)
        members = layout.groups | {ALL_OPERANDS: ordered if is_grouped else list(range(len(layout.operands)))}
        for group, place in self._places.items():
            if group == ALL_OPERANDS or group in self._definition.operands:
                values, types = len(members.get(group, ())), len(self._types[group])
                is_optional = group != ALL_OPERANDS and self._definition.operands[group].arity == "optional"
                if values != types and not (allows_type_without_operand and is_optional and not values):
                    message = f"{counted(values, 'value')} but {counted(types, 'type')}; each value needs one"
                    raise MismatchError(Failure(place, message=message))
        self._infer()
        for group, indices in members.items():
            for index, source in zip(indices, self._types.get(group, ()), strict=False):
                layout.operands[index] = Operand(layout.operands[index].token, source)
        unused = {group: iter(types) for group, types in self._types.items()}
        layout.arguments = [
            argument._replace(type=next(unused.get(argument.group, iter(())), None)) for argument in layout.arguments
        ]
        layout.result_types = self._result_types() if layout.signature_alias is None else None

    def _size(self, group: str) -> int:
        if group in self._definition.results:
            return int(self._definition.results[group].arity == "one")
        arguments = sum(argument.group == group for argument in self._layout.arguments)
        return max(arguments, len(self._layout.groups.get(group, ())))

    def _infer(self) -> None:
        for group, derivation, source in self.inferences:
            size, known = self._size(group), self._types.get(source, [])
            if derivation == "exactly":
                known = [_constant(source)]
            elif derivation == "last":
                known = known[len(known) - size :]
            elif derivation == "with_condition":  # `fir.iterate_while` lists its `i1` only together with its counter
                known = known if len(known) == len(self._layout.arguments) else [_constant("i1"), *known]
                self._types[group] = known
            elif derivation in NUMBERED_DERIVATIONS:
                parts = self._layout.attributes.get(NUMBERED_DERIVATIONS[derivation][0], ())
                known = [_numbered(derivation, type_, [part.tokens.first for part in parts]) for type_ in known]
            elif derivation != "same":
                known = [_derived(derivation, type_) for type_ in known]
            if known and (group == source or group not in self._types):
                self._types[group] = known * size if len(known) == 1 else known
        for slot in (*self._definition.operands.values(), *self._definition.results.values()):
            if slot.type and slot.name not in self._types:
                self._types[slot.name] = [_constant(slot.type)] * self._size(slot.name)
        for names in self._definition.same_type:
            if known := next(filter(None, map(self._types.get, names)), []):
                for name in names:
                    self._types.setdefault(name, known[:1] * self._size(name))

    def _result_types(self) -> list[TypeSource | None] | None:
        if ALL_RESULTS in self._types:
            return list(self._types[ALL_RESULTS])
        found: list[TypeSource | None] = []
        for slot in self._definition.results.values():
            if slot.arity != "one" and slot.name not in self._types and not self._can_state(slot.name):
                return None  # C++ infers how many there are
            found += self._types.get(slot.name) or [None] * (slot.arity == "one")
        return found

    def _can_state(self, group: str) -> bool:
        stated = (
            one[-1] if isinstance(one, FunctionType) else one[0]
            for one in walk(self._definition.syntax or ())
            if isinstance(one, Types | FunctionType)
        )
        return not {group, ALL_RESULTS}.isdisjoint(stated)


def _constant(type_: str) -> TypeSource:
    return lambda _: type_


def _derived(derivation: str, source: TypeSource) -> TypeSource:
    return lambda tokens: _derive(derivation, source(tokens))


def _numbered(derivation: str, source: TypeSource, places: Sequence[int]) -> TypeSource:
    return lambda tokens: _derive_numbered(derivation, source(tokens), *[tokens[place] for place in places])


@lru_cache(1024)
def _derive_numbered(derivation: str, original: str | None, *numbers: str) -> str | None:
    if not original or not all(number.isdecimal() and len(number) < 19 for number in numbers):
        return None
    result = NUMBERED_DERIVATIONS[derivation][1](original, [*map(int, numbers)])
    return result and sys.intern(result)


@lru_cache(1024)
def _derive(derivation: str, original: str | None) -> str | None:
    result = original and DERIVATIONS[derivation](original)
    return result and sys.intern(result)
