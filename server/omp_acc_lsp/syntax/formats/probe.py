"""Parses the first tokens of an op or an attribute, and reports which tokens its syntax allows next."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.cursor import END, MismatchError
from omp_acc_lsp.syntax.formats.interpreter import Interpreter, OpaqueSyntaxError
from omp_acc_lsp.syntax.formats.layout import OpLayout, Tokens

# The interpreter expects these where tokens of several kinds are allowed.
TYPE = "a type"
ATTRIBUTE = "an attribute"


class ExpectedToken(NamedTuple):
    """A token that may come next."""

    kind: str  # a keyword, a piece of punctuation, the kind of a token, `TYPE` or `ATTRIBUTE`
    definition: Definition  # that of the op, or of the attribute whose body is being parsed
    first: int  # the token at which the element began
    sequences: tuple[el.Syntax, ...]  # what is left of each sequence around it, innermost first

    @property
    def element(self) -> el.Element:
        return self.sequences[0][0]

    @property
    def rest(self) -> el.Syntax:
        """The elements that follow this one, assuming that no list continues."""
        return tuple(element for sequence in self.sequences for element in sequence[1:])

    @property
    def slot(self) -> AttributeSlot | None:
        if not isinstance(self.element, el.AttributeValue):
            return None
        return self.definition.attributes.get(self.element.name) or AttributeSlot(self.element.name)


class TypeList(NamedTuple):
    values: list[int]  # the tokens of the operands that have these types
    tokens: Tokens


@dataclass
class Trace:
    reach: int = 0  # the number of tokens that match the syntax
    is_complete: bool = False
    expected_tokens: list[ExpectedToken] = field(default_factory=list)  # empty unless all tokens match
    elements: dict[int, el.Element] = field(default_factory=dict)  # by token, for the outermost definition only
    type_lists: list[TypeList] = field(default_factory=list)
    untyped: dict[str, list[int]] = field(default_factory=dict)  # the tokens of operands that await a type, by group


def probe(table: Table, definition: Definition, kinds: Sequence[str], start: int = 0) -> Trace:
    return _Probe(table, definition, kinds, start).run()


class _Probe(Interpreter):
    def __init__(self, table: Table, definition: Definition, kinds: Sequence[str], start: int) -> None:
        super().__init__(table, definition, kinds, OpLayout(), start)
        self._outermost = definition
        self._trace = Trace()
        self._open: list[tuple[el.Syntax, int]] = []  # the rest of each sequence, and the token it began at

    def run(self) -> Trace:
        with suppress(MismatchError, OpaqueSyntaxError):
            was_read = self._sequence((*(self._definition.syntax or ()), el.Location()))
            self._trace.is_complete = was_read and self.next == END
        self._trace.reach = self.position
        return self._trace

    def take_if(self, condition: bool, *wanted: str) -> bool:
        if condition and self._definition is self._outermost:
            self._trace.elements[self.position] = self._open[-1][0][0]
        elif not condition and self.next == END:
            sequences = tuple(rest for rest, _ in reversed(self._open))
            self._trace.expected_tokens += [
                ExpectedToken(kind, self._definition, self._open[-1][1], sequences) for kind in wanted
            ]
        return super().take_if(condition, *wanted)

    def _sequence(self, syntax: el.Syntax) -> bool:
        start = self.position
        for index, element in enumerate(syntax):
            first = self.position
            self._open.append((syntax[index:], first))
            was_read = self._element(element)
            self._open.pop()
            if not was_read:
                self.require(self.position == start)
                return False
            if isinstance(element, el.Types) and self.position > first:
                values = self._trace.untyped.pop(element.group, [])
                self._trace.type_lists.append(TypeList(values, Tokens(first, self.position)))
        return True

    def _operand(self, group: str) -> bool:
        if was_read := super()._operand(group):
            self._trace.untyped.setdefault(group, []).append(self.position - 1)
        return was_read

    def _dialect_attribute(self, definition: Definition) -> bool:
        """Descends into a body whose brackets are separate tokens, as they are while it is not closed."""
        syntax = definition.syntax
        if not syntax or not isinstance(syntax[0], el.Literal):
            return super()._dialect_attribute(definition)
        if self.next != syntax[0].text:
            return self.take_if(self.next in (t.DIALECT_ATTRIBUTE, t.ANGLES, t.DICTIONARY), ATTRIBUTE)
        outer, self._definition = self._definition, definition
        was_read = self._sequence(syntax)
        self._definition = outer
        return was_read
