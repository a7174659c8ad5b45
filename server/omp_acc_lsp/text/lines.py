"""Finds the line around an offset in a plain string. For line numbers, use a `Buffer`.

A line ends with LF, CRLF or CR, as it does in editors.
"""

from __future__ import annotations

import re

from omp_acc_lsp.text.spans import Span

LINE_BREAK = re.compile(r"\r\n?|\n")  # `str.splitlines` knows more, but MLIR and editors do not
_SPACES = re.compile(r"[ \t]*")


def line_start(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    return text.rfind("\r", start, offset) + 1 or start


def line_end(text: str, offset: int) -> int:
    """Returns the offset of the next line break, or the length of the text if there is none."""
    end = text.find("\n", offset) % (len(text) + 1)
    return text.find("\r", offset, end) % (end + 1)


def line_around(text: str, offset: int) -> Span:
    """Returns the line that contains `offset`, without its line break."""
    return Span(line_start(text, offset), line_end(text, offset))


def line_before(text: str, offset: int) -> str:
    """Returns the text from the start of the line up to `offset`."""
    return text[line_start(text, offset) : offset]


def skip_spaces(text: str, offset: int) -> int:
    """Returns the offset after the spaces and tabs that start at `offset`."""
    match = _SPACES.match(text, offset)
    return match.end() if match else offset


def indentation_at(text: str, offset: int = 0) -> str:
    """Returns the spaces and tabs at the start of the line that contains `offset`."""
    start = line_start(text, offset)
    return text[start : skip_spaces(text, start)]


def line_break_of(text: str) -> str:
    """Returns the line break to use for lines that are added to `text`."""
    return "\r\n" if "\r\n" in text else "\n"


def line_break_at(text: str, offset: int) -> str:
    """Returns the break that ends the line at `offset`. The last line has none, so it gets that of the line before."""
    found = LINE_BREAK.search(text, offset) or LINE_BREAK.search(text, max(line_start(text, offset) - 2, 0))
    return found[0] if found else "\n"
