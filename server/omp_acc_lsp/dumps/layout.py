"""Tells the IR of a section from the output that follows it, by the lines that are not indented."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.spans import Span

# An op's name has a dot, which tells it from most words. A file's name in a message is followed by a colon.
OP_START = r'(?:%[\w$.-]+(?::\d+)?(?:,| =)|"[\w$]+\.[\w$.]+"\(|(?:[A-Za-z_]\w*\.[\w$.]*\w|module)(?![^\s({<]))'
ALIAS_START = r"[#!][A-Za-z_][\w$.-]* = "

_UNINDENTED = re.compile(r"\n(?![ \t])([^\n]*)")
_IS_OP = re.compile(OP_START).match
_IS_ALIAS = re.compile(ALIAS_START).match
_IS_INSIDE_OP = re.compile(rf"[}}\])]|\^\w|(?:return|call)\b|{OP_START}").match
_RESOURCES = re.compile(r"\{-#.*?\n#-\}", re.DOTALL)
_STRING = re.compile(QUOTED)
_OPENS_REGION = re.compile(r"\{\s*(?://[^\"]*)?$").search


class Layout(NamedTuple):
    """The parts of a section's body, with offsets from the line break that ends its header."""

    ops: tuple[Span, ...] = ()  # a tool prints one, but a section that was edited may have more
    aliases: str = ""  # their definitions, which may be before and after the op
    resources: str = ""
    end: int = 0
    is_cut_off: bool = False


def opens_region(line: str) -> bool:
    return "{" in line and _OPENS_REGION(line) is not None


def layout_of(body: str) -> Layout:
    """Returns the parts of a section's body, which starts with the line break of the header."""
    starts: list[int] = []
    stops: list[int] = []
    aliases: list[str] = []
    resources, depth, end, is_after_gap = "", 0, len(body), False
    for match in _UNINDENTED.finditer(body):
        line, start = match[1].rstrip(), match.start(1)
        if not depth and len(stops) < len(starts):
            stops.append(match.start())
        if not line or line.startswith("//"):
            is_after_gap |= not line and not depth and bool(starts)
        elif depth and _IS_INSIDE_OP(line):
            depth += opens_region(line) - line.startswith("}")
        elif not depth and not is_after_gap and _IS_ALIAS(line):
            aliases.append(line)
        elif not depth and not is_after_gap and _IS_OP(line):
            starts.append(start)
            depth = int(opens_region(line))
        else:
            found = None if depth else _RESOURCES.match(body, start)
            resources, end = (found[0], found.end()) if found else ("", start)
            break
    spans = [Span(start, stop) for start, stop in zip(starts, [*stops, end], strict=False)]
    if depth or not spans or _is_unfinished(body[max(body.rfind("\n", *spans[-1]), spans[-1].start) : spans[-1].end]):
        return Layout(aliases="\n".join(aliases), end=end, is_cut_off=True)
    ops = tuple(Span(start, stop - body.endswith("\r", start, stop)) for start, stop in spans)
    return Layout(ops, "\n".join(aliases), resources, end)


def _is_unfinished(line: str) -> bool:
    """Returns whether the last line of an op stops inside brackets or a string."""
    code = _STRING.sub("", line).partition("//")[0].replace("<=", "")
    return '"' in code or any(code.count(opener) > code.count(closer) for opener, closer in ("()", "{}", "<>"))
