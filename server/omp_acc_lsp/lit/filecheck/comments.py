"""Finds the comments of a test, and tells prose from patterns and typos from other words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_MLIR_COMMENT = re.compile(r"//[/!* \t]*+([^\r\n]*+)")
# In fixed form, a letter or a star in the first column starts a comment too.
_FORTRAN_COMMENT = re.compile(
    r"""(?:!|(?<![^\r\n])(?:[Cc](?=[ \t])|\*|(?=[Cc]?CHECK[-:])))[/! \t]*+([^\r\n]*+)"""
    r"""|'[^'\r\n]*+'|"[^"\r\n]*+\""""
)

_ENGLISH = re.compile(
    r"(?<!\S)(?:the|an|is|are|was|be|that|this|these|it|its|we|lines?|should|would|must|will|can|cannot|does|has|have"
    r"|below|above|here|because|since|whether|when|which|only|but|of|by|directives?|prefix(?:es)?)[,.]?(?!\S)"
    r"|[a-z]{2}[.?]$",
    re.IGNORECASE,
)
_TWO_WORDS = re.compile(r"([A-Za-z]+),? +[A-Za-z]+(?:[ ,]|$)")
_SIGN_OF_IR = re.compile(r"[%@{}\[\]=<>!^#]|[a-z]\.[a-z_]|\w\(|\w_\w|^\)")
_MESSAGE = re.compile(r"(?:error|warning|note|remark|not yet implemented): ")
_PATTERN_SYNTAX = re.compile(r"\[\[\S|\{\{")
# Lines of IR may start with these, which makes them look like English.
_IR_KEYWORDS = frozenset(
    {"alloca", "attributes", "br", "call", "declare", "define", "fence", "getelementptr", "icmp", "invoke", "load"}
    | {"module", "nowait", "phi", "ret", "return", "store", "switch", "tail", "unreachable", "untied", "mergeable"}
)


def comments_in(text: str, *, is_fortran: bool) -> Iterator[re.Match[str]]:
    """Yields the comments. The group of each match is its text after the comment mark."""
    found = (_FORTRAN_COMMENT if is_fortran else _MLIR_COMMENT).finditer(text)
    return (match for match in found if match[1] is not None)  # the others are strings


def is_prose(text: str) -> bool:
    if _PATTERN_SYNTAX.search(text.partition(" ")[0]):
        return False
    words = _TWO_WORDS.match(text)
    return bool(_ENGLISH.search(text) or (words and words[1] not in _IR_KEYWORDS))


def looks_like_pattern(text: str) -> bool:
    if _MESSAGE.match(text):
        return True
    return not is_prose(text) and bool(_SIGN_OF_IR.search(text) or text.partition(" ")[0] in _IR_KEYWORDS)


def typos_between(one: str, other: str, most: int = 2) -> int:
    """Counts the letters that are added, dropped, changed or swapped. It stops counting after `most`."""
    if one == other:
        return 0
    if not most or abs(len(one) - len(other)) > most:
        return most + 1
    same = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    one, other = one[same:], other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] * (one[:2] == other[1::-1])
    return 1 + min(typos_between(a, b, most - 1) for a, b in rests)


def meant_word(word: str, candidates: Iterable[str]) -> str | None:
    """Returns the candidate that a word spells, apart from case and a typo, or two typos in a long word."""
    counts = ((typos_between(word.upper(), one.upper()), one) for one in candidates)
    return min(((n, one) for n, one in counts if n <= (len(one) > 2) + (len(one) > 6)), default=(0, None))[1]
