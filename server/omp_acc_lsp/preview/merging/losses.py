"""Counts the comments and locations, which a tool does not print, that a text has lost."""

from __future__ import annotations

import re
from collections import Counter

from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.phrases import counted

_UNPRINTED = re.compile(rf"{QUOTED}|(?P<comment>//.*)|(?<![\w.$%@#!^])(?P<location>loc\((?:{QUOTED}|[^()\n])*+)")


def _unprinted(text: str) -> Counter[tuple[str, str]]:
    return Counter((match.lastgroup, match[0].rstrip()) for match in _UNPRINTED.finditer(text) if match.lastgroup)


def losses(before: str, after: str) -> list[str]:
    """Returns phrases such as `2 comments` and `1 location`."""
    lost = Counter(kind for kind, _ in (_unprinted(before) - _unprinted(after)).elements())
    return [counted(number, kind) for kind, number in sorted(lost.items())]
