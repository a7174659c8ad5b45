"""Defines the syntax tree of a directive. Spans are offsets in the directive's text."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.text.spans import Span


class DirectiveError(Exception):
    """The directive is invalid, or no ops can be emitted for it."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span = span


class Number(NamedTuple):
    span: Span
    value: int


class Symbol(NamedTuple):
    """An operator without operands, as in `tile(*)` and `reduction(+: x)`."""

    span: Span
    text: str


class Operation(NamedTuple):
    span: Span
    operator: str  # C's operator, if C has one
    operands: tuple[Expression, ...]


class Subscript(NamedTuple):
    """An index, or a section."""

    lower: Expression | None = None
    limit: Expression | None = None  # in C the length, in Fortran the last index
    is_section: bool = True


class Part(NamedTuple):
    """A variable or a field, with its subscripts."""

    span: Span  # of the name
    name: str
    subscripts: tuple[Subscript, ...] = ()  # innermost first, which in C is from the right


class Designator(NamedTuple):
    span: Span
    text: str
    parts: tuple[Part, ...]


Expression = Number | Symbol | Operation | Designator


class Argument(NamedTuple):
    labels: tuple[Expression, ...]  # the modifiers, each of which a colon follows
    value: Expression


class Clause(NamedTuple):
    span: Span  # of the keyword
    keyword: str
    arguments: tuple[Argument, ...] = ()
    devices: tuple[str, ...] = ("none",)  # the device types that it applies to, or that `device_type` names

    @property
    def values(self) -> list[Expression]:
        return [argument.value for argument in self.arguments]

    @property
    def variables(self) -> list[Designator]:
        return [value for value in self.values if isinstance(value, Designator)]

    @property
    def modifier(self) -> str:
        return word_of(self.arguments[0].labels[0]) if self.arguments and self.arguments[0].labels else ""


class Directive(NamedTuple):
    span: Span  # of the name
    name: str
    clauses: tuple[Clause, ...]  # the queues of the directive `wait` are a clause of that name
    is_fortran: bool

    def having(self, *keywords: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.keyword in keywords]


def word_of(expression: Expression) -> str:
    """Returns the lower-case text of a single name or symbol, and an empty string for any other expression."""
    if isinstance(expression, Designator) and len(expression.parts) == 1 and not expression.parts[0].subscripts:
        return expression.text.lower()
    return expression.text.lower() if isinstance(expression, Symbol) else ""
