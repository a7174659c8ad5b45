"""The line that precedes each section of a dump."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.text.lines import line_end

COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")

_MARK = "// -----// IR Dump "
_LONGEST_PREFIX = 4_000
_END = " //----- //"
_LINE = re.compile(rf"{_MARK}(Before|After) (.*?)(?: //-+ //)?\s*")
_ANCHOR = re.compile(r" \('([^' ]+)' operation(?:: @(.*))?\)$")
_FAILED = re.compile(r" Failed(?=$|:| \()")
# Up to LLVM 22 a pass is `CSE (cse)`. Since 23 it is `CSEPass: cse{options}`.
_PASSES = (
    re.compile(r"(.*?): (unknown<.*>|[^\s{]*)(?:\{.*)?"),
    re.compile(r"(.*) \(([^\s()]*)\)"),
    re.compile(r"(.*)()"),
)
# The first of each pair removes no op. The second runs it, but is printed later, so its work shows there first.
RUN_BY = {"llvm-add-comdats": "fir-to-llvm-ir"}


class Header(NamedTuple):
    when: str  # `Before` or `After`
    name: str  # of the pass's class
    flag: str  # it is empty for a pass that has none
    has_failed: bool = False
    # At module scope the whole module is printed, and these say which op the pass ran on.
    anchor_op: str | None = None
    anchor_symbol: str | None = None

    @property
    def pass_name(self) -> str:
        return self.flag or self.name

    @property
    def is_before(self) -> bool:
        return self.when == "Before"


@lru_cache(4096)
def header_on(line: str) -> Header | None:
    prefix, mark, rest = COLOUR.sub("", line).lstrip("\ufeff").partition(_MARK)
    # A header may follow output that lacks its line feed. After a space, it is quoted or in a comment.
    if prefix and (prefix[-1].isspace() or prefix[-1] == "/" or "// " in prefix or not rest.rstrip().endswith(_END)):
        return None
    if (match := _LINE.fullmatch(mark + rest)) is None:
        return None
    anchor = _ANCHOR.search(match[2])
    described, failures = _FAILED.subn("", match[2][: anchor.start() if anchor else None], count=1)
    name, flag = next(filter(None, (form.fullmatch(described) for form in _PASSES))).groups()
    flag = "" if flag.startswith("unknown<") else flag
    return Header(match[1], name, flag, bool(failures), *(anchor.groups() if anchor else ()))


def next_header(text: str, position: int = 0) -> int:
    """Returns the start of the first header line from `position` on, or -1."""
    while (mark := text.find(_MARK, position)) >= 0:
        earliest = max(mark - _LONGEST_PREFIX, 0)
        start, position = text.rfind("\n", earliest, mark) + 1, line_end(text, mark)
        if (start or not earliest) and header_on(text[start:position]):
            return start
    return -1
