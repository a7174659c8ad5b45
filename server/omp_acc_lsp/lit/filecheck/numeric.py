"""Parses what stands between `[[#` and `]]`."""

from __future__ import annotations

import re

from omp_acc_lsp.lit.filecheck.pieces import LINE, Call, Expression, Name, NumberFormat, Numeric, PatternError
from omp_acc_lsp.text.phrases import quoted, quoted_list
from omp_acc_lsp.text.spans import Span

NAME = r"\$?[A-Za-z_][A-Za-z0-9_]*+"
FUNCTIONS = ("add", "sub", "mul", "div", "min", "max")

_FORMAT = re.compile(r"[ \t]*%(#(?=[.0-9]*[xX]))?(?:\.([0-9]{1,9}))?([udxX])?[ \t]*")
_DEFINED = re.compile(rf"[ \t]*({NAME})[ \t]*")
_VARIABLE = re.compile(rf"{NAME}|@\w+")
_NUMBER = re.compile(r"(-?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0o?([0-7]+)|(0(?![0-9xXbBo])|[1-9][0-9]{0,999}))")
_BASES = (16, 2, 8, 10)
_OLD_LINE = re.compile(rf"{LINE}(?:([+-])([0-9]{{1,999}}))?")
_OPERATORS = {"+": "add", "-": "sub"}
_BLANKS = re.compile(r"[ \t]*")
_MOST_OPERANDS = 200


class TooLongError(Exception):
    """An expression has more operands than are read."""


def numeric_block(text: str, span: Span) -> Numeric:
    """Parses the block at `span`, which includes its brackets. Raises `PatternError` or `TooLongError`."""
    start, end = span.start + len("[[#"), span.end - len("]]")
    number_format, name, precision = None, None, 0
    if "," in (head := text[start:end].partition("(")[0]):
        comma = start + head.index(",")
        if not (match := _FORMAT.fullmatch(text, start, comma)):
            raise PatternError(Span(start, comma + 1), "expected a format such as `%u`, `%d`, `%x` or `%.8X`")
        precision, start = int(match[2] or 0), comma + 1
        number_format = NumberFormat(match[3], precision, bool(match[1])) if match[3] else None
    if (colon := text.find(":", start, end)) >= 0:
        if not (match := _DEFINED.fullmatch(text, start, colon)):
            raise PatternError(Span(start, colon + 1), "expected the name of a numeric variable before `:`")
        name, start = Name(Span(*match.span(1)), match[1]), colon + 1
    return Numeric(span, number_format, name, _Parser(text, start, end).constraint(), precision)


def line_block(text: str, span: Span) -> Numeric:
    """Parses `[[@LINE+1]]`, the older spelling of `[[#@LINE+1]]`."""
    if not (match := _OLD_LINE.fullmatch(text, span.start + 2, span.end - 2)):
        raise PatternError(span, "expected `[[@LINE]]`, `[[@LINE+N]]` or `[[@LINE-N]]`")
    line = Name(Span(match.start(), match.start() + len(LINE)), LINE)
    return Numeric(span, None, None, Call(_OPERATORS[match[1]], line, int(match[2])) if match[1] else line)


class _Parser:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._position, self._end = text, start, end
        self._operands = 0

    def constraint(self) -> Expression | None:
        if not self._accept("==") and self._position == self._end:
            return None
        expression = self._sum()
        if self._position < self._end:
            raise self._expected("`+`, `-` or `]]`")
        return expression

    def _sum(self) -> Expression:
        result = self._operand()
        while operator := next(filter(self._accept, _OPERATORS), None):
            result = Call(_OPERATORS[operator], result, self._operand())
        return result

    def _operand(self) -> Expression:
        self._operands += 1
        if self._operands > _MOST_OPERANDS:
            raise TooLongError
        if self._accept("("):
            return self._sum_before(")")
        if number := self._take(_NUMBER):
            sign, *digits = number.groups()
            return next(int(sign + one, base) for one, base in zip(digits, _BASES, strict=True) if one)
        if not (word := self._take(_VARIABLE)):
            raise self._expected("a number or a numeric variable")
        name = Name(Span(*word.span()), word[0])
        if self._accept("("):
            if name.text not in FUNCTIONS:
                raise PatternError(name.span, f"expected {quoted_list(FUNCTIONS)}, not {quoted(name.text)}")
            return Call(name.text, self._sum_before(","), self._sum_before(")"))
        if name.text.startswith("@") and name.text != LINE:
            raise PatternError(name.span, f"only {quoted(LINE)} may start with `@`")
        return name

    def _sum_before(self, closer: str) -> Expression:
        result = self._sum()
        if not self._accept(closer):
            raise self._expected(quoted(closer))
        return result

    def _accept(self, token: str) -> bool:
        self._take(_BLANKS)
        is_next = self._text.startswith(token, self._position, self._end)
        self._position += len(token) * is_next
        return is_next

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if match := token.match(self._text, self._position, self._end):
            self._position = match.end()
        return match

    def _expected(self, what: str) -> PatternError:
        return PatternError(Span(self._position, self._end + 2), f"expected {what} in this numeric expression")
