"""Parses a directive with `directives.lark`."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

import omp_acc_grammar
from omp_acc_lsp.lowering.emitter.frontend.directive import (
    Argument,
    Clause,
    Designator,
    DirectiveError,
    Expression,
    Number,
    Operation,
    Part,
    Subscript,
    Symbol,
)
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

_MAX_NESTED = 100
_PIECE = re.compile(r"""(?P<word>[A-Za-z_][A-Za-z0-9_]*)|"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s,]""")
_AS_IN_C = {
    ".and.": "&&",
    ".or.": "||",
    ".not.": "!",
    "/=": "!=",
    ".eq.": "==",
    ".ne.": "!=",
    ".lt.": "<",
    ".le.": "<=",
    ".gt.": ">",
    ".ge.": ">=",
}
_NAMED_NUMBERS = {"true": 1, "false": 0, "acc_async_noval": -1, "acc_async_sync": -2}
# The supported functions, and how many arguments each takes.
_FUNCTIONS = {"min": range(2, 100), "max": range(2, 100), "mod": range(2, 3), "size": range(1, 3)}
# These would otherwise be taken for elements of arrays.
_OTHER_FUNCTIONS = ("sizeof", "lbound", "ubound", "len", "present", "allocated", "associated", "int", "abs")


@cache
def _parser() -> Lark:
    grammar = (Path(omp_acc_grammar.__file__).parent / "directives.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="directive", parser="lalr", propagate_positions=True)


def keywords_in(text: str, *, is_fortran: bool) -> list[Clause]:
    """Returns what `clauses_in` would, but skips the arguments unread, and stops at anything else."""
    keywords: list[Clause] = []
    depth = 0
    for piece in _PIECE.finditer(text):
        if depth or (piece[0] == "(" and keywords):
            depth += (piece[0] == "(") - (piece[0] == ")")
        elif piece["word"]:
            keywords.append(Clause(Span(*piece.span()), piece[0].lower() if is_fortran else piece[0]))
        else:
            break
    return keywords


def clauses_in(text: str, *, is_fortran: bool) -> list[Clause]:
    """Parses a directive without its sentinel and comments. The words of its name come first, as clauses."""
    parser = _parser().parse_interactive(text)
    try:
        for token in parser.iter_parse():
            if is_fortran and token.type == "PERCENT":
                token.type = "MEMBER"
        tree = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        if text[start] in "\"'" and (string := _PIECE.match(text, start)):
            raise DirectiveError(Span(*string.span()), "a string cannot be emitted; use a variable") from None
        raise DirectiveError(Span(start, start + 1), f"unexpected {quoted(text[start])}") from None
    except UnexpectedToken as error:
        end = len(text.rstrip() or text)
        span = Span(end, end) if error.token.type == "$END" else _span(error.token)
        found = f", not {quoted(error.token)}" if error.token else ""
        wanted = _wanted(parser.accepts(), text[: span.start])  # type: ignore[no-untyped-call]
        raise DirectiveError(span, f"expected {wanted}{found}") from None
    return [_Reader(text, is_fortran).clause(clause) for clause in tree.children]


def _wanted(terminals: Collection[str], before: str) -> str:
    if "NUMBER" in terminals:
        return "a variable or an expression"
    if "CLOSE" in terminals or "CLOSE_SQUARE" in terminals:
        return "`)`" if "CLOSE" in terminals else "`]`"
    if before.count("(") > before.count(")"):
        return "the name of a field"
    return "a clause" if before.strip() else "a directive"


def _span(node: Any) -> Span:
    where = node.meta if isinstance(node, Tree) else node
    return Span(where.start_pos, where.end_pos)


class _Reader:
    """Turns Lark's trees into ours."""

    def __init__(self, text: str, is_fortran: bool) -> None:
        self._text = text
        self._is_fortran = is_fortran

    def clause(self, tree: Any) -> Clause:
        keyword, arguments = tree.children[:2]
        parts = (
            [[self._expression(part, 0) for part in one.children] for one in arguments.children] if arguments else []
        )
        return Clause(_span(keyword), self._name(keyword), tuple(Argument(tuple(one[:-1]), one[-1]) for one in parts))

    def _name(self, token: Token) -> str:
        return token.lower() if self._is_fortran and token.type == "NAME" else str(token)

    def _expression(self, tree: Any, depth: int) -> Expression:
        span, first = _span(tree), tree.children[0]
        if depth > _MAX_NESTED:
            raise DirectiveError(span, f"the expression nests more than {_MAX_NESTED} deep")
        match tree.data:
            case "number":
                return Number(span, self._number(first))
            case "truth":
                return Number(span, int(first.lower() == ".true."))
            case "symbol":
                return Symbol(span, str(first))
            case "parenthesised":
                return self._expression(first, depth + 1)
            case "designator":
                return self._named(tree, depth + 1)
        operator = next(child.lower() for child in tree.children if isinstance(child, Token))
        operands = tuple(self._expression(child, depth + 1) for child in tree.children if isinstance(child, Tree))
        return Operation(span, _AS_IN_C.get(operator, operator), operands)

    def _number(self, token: Token) -> int:
        digits = token.partition("_")[0].rstrip("uUlL").lower()
        is_octal = not self._is_fortran and re.fullmatch("0[0-7]+", digits)
        if len(digits) > 30 or (value := int(digits, 16 if "x" in digits else 8 if is_octal else 10)) >= 2**63:
            raise DirectiveError(_span(token), "the number does not fit in 64 bits")
        return value

    def _named(self, tree: Any, depth: int) -> Expression:
        """Reads a variable, a named constant or a call."""
        first, *suffixes = tree.children
        span, name = _span(tree), self._name(first)
        if not suffixes and name in _NAMED_NUMBERS:
            return Number(span, _NAMED_NUMBERS[name])
        inside = suffixes[0].children[:-1] if len(suffixes) == 1 and suffixes[0].data == "fortran_subscripts" else []
        if inside and all(one.data == "element" for one in inside):
            if len(inside) in _FUNCTIONS.get(name, ()):
                operands = tuple(self._expression(one.children[0], depth) for one in inside)
                return Operation(span, "%" if name == "mod" else name, operands)
            if name in _OTHER_FUNCTIONS:
                raise DirectiveError(_span(first), f"a call of {quoted(name)} cannot be emitted; use a variable")
        parts = [Part(_span(first), name)]
        for suffix in suffixes:
            if suffix.data == "member":
                parts.append(Part(_span(suffix.children[1]), self._name(suffix.children[1])))
            else:
                parts[-1] = self._subscripted(parts[-1], suffix, depth)
        words = self._text[slice(*span)].split()
        text = "".join(words).lower() if self._is_fortran else " ".join(words)
        return Designator(span, text, tuple(parts))

    def _subscripted(self, part: Part, suffix: Any, depth: int) -> Part:
        if self._is_fortran and (suffix.data == "c_subscript" or part.subscripts):
            raise DirectiveError(_span(suffix), "in Fortran's spelling, a section is written `a(first:last, ...)`")
        if not self._is_fortran and suffix.data != "c_subscript":
            raise DirectiveError(_span(suffix), "in C's spelling, a section is written `a[first:length]`")
        subscripts = []
        for tree in suffix.children[:-1]:
            lower, limit, stride = (*(one and self._expression(one, depth) for one in tree.children), None, None)[:3]
            if stride and not (self._is_fortran and isinstance(stride, Number) and stride.value == 1):
                raise DirectiveError(stride.span, "a section in a directive cannot have a stride")
            subscripts.append(Subscript(lower, limit, tree.data == "section"))
        return part._replace(subscripts=(*subscripts, *part.subscripts))
