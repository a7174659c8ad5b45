"""The pieces of a pattern. Their spans count from the start of the pattern, so equal patterns share them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.text.spans import Span

LINE = "@LINE"


class PatternError(Exception):
    """FileCheck refuses a pattern. The message is one line for the user."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span, self.message = span, message


class Name(NamedTuple):
    """The name of a variable where it is written, with any `$`."""

    span: Span
    text: str


class Call(NamedTuple):
    function: str  # `a + b` is `add`, and `a - b` is `sub`
    left: Expression
    right: Expression


Expression = int | Name | Call


class NumberFormat(NamedTuple):
    conversion: str = "u"  # `u`, `d`, `x` or `X`
    precision: int = 0
    has_prefix: bool = False  # `%#x` matches `0x` too


class Text(NamedTuple):
    span: Span
    text: str


class Regex(NamedTuple):
    """`{{regex}}`, in POSIX's extended syntax."""

    span: Span
    regex: str


class Capture(NamedTuple):
    """`[[NAME:regex]]`, which defines a string variable."""

    span: Span
    name: Name
    regex: str


class Use(NamedTuple):
    """`[[NAME]]`."""

    span: Span
    name: Name


class Numeric(NamedTuple):
    """`[[#%x,NAME: expression]]`, in which each part is optional, or `[[@LINE+1]]`."""

    span: Span
    format: NumberFormat | None  # without a conversion, it is that of the expression's variables
    name: Name | None  # the variable that it defines
    expression: Expression | None
    precision: int = 0  # of `%.8,`, which has no conversion


Piece = Text | Regex | Capture | Use | Numeric


class Occurrence(NamedTuple):
    name: Name
    is_definition: bool
    is_numeric: bool


class Pattern(NamedTuple):
    text: str
    pieces: tuple[Piece, ...] = ()  # up to the error, if there is one
    variables: tuple[Occurrence, ...] = ()  # in the order in which they take effect, without `@LINE`
    error: PatternError | None = None


def names_in(expression: Expression | None) -> Iterator[Name]:
    pending = [expression]
    while pending:
        match pending.pop():
            case Name() as name:
                yield name
            case Call(_, left, right):
                pending += [right, left]
