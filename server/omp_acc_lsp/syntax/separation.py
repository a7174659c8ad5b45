"""Keeps an edit from fusing two tokens into one, as renaming `%0` to `%x` would in `%0->`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from string import ascii_letters, digits

from omp_acc_lsp.syntax.tokens import NAME, NUMBER, SUFFIX
from omp_acc_lsp.text.spans import Edit, Span, apply_edits

# Only names and numbers have no end of their own, and so can swallow what follows.
_WORD = re.compile(rf"[%^#!]{SUFFIX}|@?{NAME}|{NUMBER}")
_WORD_CHARACTERS = f"{ascii_letters}{digits}_$.-"
_MAX_WORD_LENGTH = 256


def would_fuse(left: str, right: str) -> bool:
    """Returns whether a token would run from the end of `left` into the start of `right` if they were joined."""
    if not right or right[0] not in _WORD_CHARACTERS:
        return False
    sigil = max(len(left.rstrip(_WORD_CHARACTERS)) - 1, 0)
    seam = len(left) - sigil
    return any(word.start() < seam < word.end() for word in _WORD.finditer(left[sigil:] + right[:_MAX_WORD_LENGTH]))


def separated(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Returns the edits in the order of the text, with a space wherever one would fuse two tokens.

    An edit that begins or ends inside a token is meant to change a part of it, and gets no space there.
    """

    def before(offset: int) -> str:
        return text[max(offset - _MAX_WORD_LENGTH, 0) : offset]

    def needs_space(left: str, right: str, offset: int) -> bool:
        return would_fuse(left, right) and not would_fuse(before(offset), text[offset : offset + _MAX_WORD_LENGTH])

    ordered = sorted(edits, key=lambda edit: edit.span)
    written, position = "", 0  # the end of the new text, and how much of the old text is consumed
    for index, ((start, end), new) in enumerate(ordered):
        written += text[max(position, start - _MAX_WORD_LENGTH) : start]
        spaced = " " * needs_space(written, new, start) + new
        is_followed = index + 1 < len(ordered) and ordered[index + 1].span.start == end
        if not is_followed and needs_space(written + spaced, text[end : end + _MAX_WORD_LENGTH], end):
            spaced += " "
        ordered[index] = Edit(Span(start, end), spaced)
        written, position = (written + spaced)[-_MAX_WORD_LENGTH:], end
    return ordered


def apply_separated(text: str, edits: Iterable[Edit]) -> str:
    return apply_edits(text, separated(text, edits))


def substitute(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """Works like `pattern.sub`, but keeps tokens from fusing."""
    edits = (Edit(Span(*old.span()), new) for old in pattern.finditer(text) if (new := replacement(old)) != old[0])
    return apply_separated(text, edits)
