"""Splits whole lines into tokens, and reuses what it has found in similar lines."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from omp_acc_lsp.syntax.formats.shapes import Shape
from omp_acc_lsp.syntax.tokens import TOKEN, kinds_of, token_at

_Split = tuple[tuple[str, ...], Shape]

_MAX_KEPT = 4_000  # with more, a table outgrows the processor's cache and is slower
_MAX_TEMPLATE_LENGTH = 1_000
_MAX_SHAPES = 32  # of one template
_SCANS_BEFORE_TEMPLATE = 2  # making one takes about as long as these
_LONG = 400  # characters
_PREFIX = 100
_DIGITS = frozenset("0123456789")
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_tokens_in = TOKEN.findall
# A cut through a token leaves one of these. The empty token is what remains of a comment or an unclosed string.
_has_only_whole_tokens = frozenset(["", "<", ">", "{", "}", "loc"]).isdisjoint


class _Template(NamedTuple):
    """The lines that differ only in their digits, and so have their tokens in the same places.

    Most lines of a compiler's output are like an earlier one in this way, since values are numbered.
    """

    cut: Callable[[str], tuple[str, ...]]
    pick: Callable[[tuple[str, ...]], Hashable]  # gives the tokens whose digits count for the shape, such as `i32`
    shapes: dict[Hashable, Shape]


# The key is a line with 0 for each digit. Until it has a template, the value counts the lines that were scanned.
_templates: dict[bytes, _Template | int] = {}


class LineTokenizer:
    def __init__(self) -> None:
        self._endings: dict[str, _Split] = {}
        self._long_types: dict[str, str] = {}  # by their first characters

    def split(self, line: str) -> _Split:
        """Returns the tokens of a line, and their kinds."""
        if len(line) > _MAX_TEMPLATE_LENGTH:
            return self._scan(line)
        key = line.encode("utf-8", "surrogatepass").translate(_ZEROS)
        if isinstance(known := _templates.get(key, 0), _Template):
            cut, pick, shapes = known
            tokens = (*map(intern, cut(line)),)
            if (shape := shapes.get(pick(tokens))) is None:
                if len(shapes) >= _MAX_SHAPES:
                    shapes.clear()
                shape = shapes[pick(tokens)] = kinds_of(tokens)
            return tokens, shape
        if len(_templates) >= _MAX_KEPT:
            _templates.clear()
        found = self._scan(line)
        template = _template_of(line, *found) if known == _SCANS_BEFORE_TEMPLATE else None
        _templates[key] = template or known + 1
        return found

    def _scan(self, line: str) -> _Split:
        """Scans the types at the end of a line only once, since they repeat more often than the rest."""
        head, _, ending = line.rpartition(" : ")
        if head and head[-1] != ":" and ending[:1] != ":":  # the colon may be half of a `::`
            first, (last, last_kinds) = self._tokens(head), self._endings.get(ending) or self._ending(ending)
            if _has_only_whole_tokens(kinds := kinds_of(first) + last_kinds):
                return first + last, kinds
        tokens = None if head or len(line) <= _LONG else self._tokens(line)
        if tokens is None or not _has_only_whole_tokens(tokens):
            tokens = (*map(intern, _tokens_in(line)),)
        return tokens, kinds_of(tokens)

    def _ending(self, types: str) -> _Split:
        if len(self._endings) >= _MAX_KEPT:
            self._endings.clear()
            self._long_types.clear()
        tokens = (":", *self._tokens(types))
        found = self._endings[types] = tokens, kinds_of(tokens)
        return found

    def _tokens(self, text: str) -> tuple[str, ...]:
        """Splits a text. A long type that was seen before is compared with it, which is far quicker than a scan."""
        tokens: list[str] = []
        position = 0
        while len(text) - position > _LONG and (start := text.find("!", position)) >= 0:
            type_ = self._long_types.get(prefix := text[start : start + _PREFIX])
            if not (type_ and text.startswith(type_, start)):
                type_ = token_at(text, start)
                if len(type_) > _LONG and type_[-1] == ">":
                    self._long_types[prefix] = type_ = intern(type_)
            tokens += *_tokens_in(text, position, start), type_
            position = start + len(type_)
        return (*map(intern, tokens + _tokens_in(text, position)),)


def _template_of(line: str, tokens: tuple[str, ...], shape: Shape) -> _Template | None:
    if len(tokens) < 2 or "" in tokens:
        return None
    places, end = [], 0
    for token in tokens:
        end = (start := line.index(token, end)) + len(token)
        if (token[0] in _DIGITS or token[0] == "-") and "x" in line[start : end + 1]:
            return None  # `0x1` is one token, and `1x1` is two
        places.append(slice(start, end))
    with_digits = [index for index, token in enumerate(tokens) if token == shape[index] and _has_digit(token)]
    return _Template(itemgetter(*places), itemgetter(*with_digits) if with_digits else _nothing, {})


def _nothing(_: object) -> None:
    return None


def _has_digit(token: str) -> bool:
    return not _DIGITS.isdisjoint(token)
