"""Recognizes a plain line by its shape alone, which saves scanning the first line of that shape token by token.

A line is *plain* if it holds one op, or the start of one, and its brackets match. The scanner decides in other cases.
"""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.parser.lines import BARE_OPS

# The meaning of these tokens depends on more than the shape of their line.
CONTEXT_DEPENDENT = frozenset(["{", "<", "loc", "-", *t.BUILTIN_WITH_ANGLES.split("|")])

# The empty kind is that of a comment or an unclosed string. The scanner skips a NUL, and `<-` may open a type's body.
_LEFT_TO_SCANNER = CONTEXT_DEPENDENT | {"", "\0", "<-", "}", "^", t.BLOCK}
_CLOSERS = {"(": ")", "[": "]"}
_USUAL_RESULTS = {(), (t.VALUE, "="), *((t.VALUE, ":", str(count), "=") for count in range(10))}


def is_surely_plain(shape: tuple[str, ...]) -> bool:
    """Returns whether a line is plain because nothing after the op's name can start another op."""
    if not shape or not _LEFT_TO_SCANNER.isdisjoint(shape):
        return False
    name = shape.index("=") + 1 if shape[0] == t.VALUE and "=" in shape else 0
    if shape[:name] not in _USUAL_RESULTS or name == len(shape) or not t.is_word(shape[name]):
        return False
    rest = shape[name + 1 :]
    return _brackets_match(rest) and not any(map(_may_start_op, (shape[name], *rest), rest, (*rest[1:], "")))


def _brackets_match(kinds: Sequence[str]) -> bool:
    awaited = []
    for kind in kinds:
        if kind in _CLOSERS:
            awaited.append(_CLOSERS[kind])
        elif kind in (")", "]") and not (awaited and awaited.pop() == kind):
            return False
    return not awaited


def _may_start_op(before: str, kind: str, after: str) -> bool:
    if kind == "=":  # it may follow results or the name of an alias
        return before in (t.DIALECT_TYPE, t.DIALECT_ATTRIBUTE) or after not in (t.VALUE, "(")
    if kind == ":":  # it may precede a number of results, or be half of a `::`
        return after == ":" or (before == t.VALUE and after == t.LONG_NUMBER)
    return kind in BARE_OPS or ("." in kind and t.is_word(kind)) or (kind == t.STRING and after == "(")
