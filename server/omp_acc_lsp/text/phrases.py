"""Pieces of messages: quoting, listing, counting and suggesting."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from heapq import nlargest

_LONGEST_QUOTE = 80
_MAX_COMPARED = 20
_LONGEST_COMPARED = 200


def shortened(text: str, limit: int = _LONGEST_QUOTE) -> str:
    """Returns `text` on one line, without its middle if it is long. Flang's types run to 20 KB."""
    if len(text) > limit:
        tail = limit // 4
        text = f"{text[: limit - tail - 1]}…{text[-tail:]}"
    return text if " " not in text and text.isprintable() else printable(re.sub(r"[ \t\r\n]+", " ", text))


def printable(text: str) -> str:
    """Escapes the characters that a terminal would act on or hide."""
    return text if text.isprintable() else "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    return f"`{shortened(text)}`"


def listed(items: Sequence[str], conjunction: str = "or") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted_list(items: Iterable[str], conjunction: str = "or") -> str:
    return listed([quoted(item) for item in items], conjunction)


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def nearest(word: str, candidates: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """Returns the candidate that `word` is most likely a typo for."""

    first, last, backwards = word[:1], word[-1:], word[::-1]

    def shared_ends(candidate: str) -> int:
        head = _shared_start(word, candidate) if candidate.startswith(first) else 0
        return head + _shared_start(backwards, candidate[::-1]) if candidate.endswith(last) else head

    # difflib is slow on thousands of long, similar names, which is what flang's symbols are.
    return _closest(word[:_LONGEST_COMPARED], tuple(nlargest(_MAX_COMPARED, candidates, key=shared_ends)), cutoff)


def _shared_start(one: str, other: str) -> int:
    length = 0
    for left, right in zip(one, other):  # noqa: B905 (the keyword doubles the time of this hot loop)
        if left != right:
            break
        length += 1
    return length


@lru_cache(4096)
def _closest(word: str, candidates: tuple[str, ...], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word, candidates, n=1, cutoff=cutoff)), None)


def did_you_mean(suggestion: str | None) -> str:
    return f"; did you mean {quoted(suggestion)}?" if suggestion else ""
