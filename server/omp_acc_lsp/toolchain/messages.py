"""Reads what a tool writes to its standard error."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.process import Finished, decoded

STANDARD_INPUT = "<stdin>"

_MAX_MESSAGE_LENGTH = 300
_KIND = "(?P<kind>error|warning|remark|note)"
# The second is how tco, which has no handler for diagnostics, prints them.
_FORMS = (
    re.compile(rf"(?P<file>\S.*?):(?P<line>[0-9]{{1,9}})(?::(?P<column>[0-9]{{1,9}}))?: {_KIND}: (?P<text>.*)"),
    re.compile(rf'loc\("(?P<file>[^"]*)":(?P<line>[0-9]{{1,9}}):(?P<column>[0-9]{{1,9}})\): {_KIND}: (?P<text>.*)'),
    re.compile(rf"(?:loc\(.*?\): )?{_KIND}: (?P<text>.*)"),
)
_SPLIT = re.compile(r"within split at (?P<file>.*):(?P<line>[0-9]{1,9}) offset ")
_PREAMBLE = re.compile(r"MLIR Textual PassPipeline Parser:[0-9:]+ error: ")
_CAUSE_OF_CRASH = re.compile(r"^LLVM ERROR: .*|Assertion .* failed|^.*\n(?=UNREACHABLE executed)", re.MULTILINE)


class Message(NamedTuple):
    kind: str
    text: str
    file: str
    line: int  # from 1, or 0 if there is none
    column: int  # in bytes from 1, or 0

    @property
    def is_in_input(self) -> bool:
        return self.file in (STANDARD_INPUT, "-") and self.line > 0


def messages_in(errors: str) -> Iterator[Message]:
    lines = errors.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        # The line above a caret is quoted from the input, and may look like a message.
        if following.strip(" \t~") == "^":
            continue
        if match := next(filter(None, (form.match(line[: 10 * _MAX_MESSAGE_LENGTH]) for form in _FORMS)), None):
            parts = match.groupdict()
            file, number, column = parts.get("file", ""), int(parts.get("line") or 0), int(parts.get("column") or 0)
            if split := _SPLIT.fullmatch(file):
                file, number = split["file"], number + int(split["line"]) - 1
            yield Message(match["kind"], shortened(match["text"], _MAX_MESSAGE_LENGTH), file, number, column)


def first_error(errors: str) -> Message | None:
    return next((message for message in messages_in(errors) if message.kind == "error"), None)


def failure(tool: Tool, finished: Finished, first_line: int = 0, *, file: str | None = None) -> ToolError:
    """Returns an error that says why a tool did not succeed.

    It read the document as `file`, or else on its standard input from `first_line` on, counted from 0.
    """
    errors = decoded(finished.errors)
    if finished.crash:
        cause = _CAUSE_OF_CRASH.search(errors)
        detail = f": {shortened(cause[0].strip(), _MAX_MESSAGE_LENGTH)}" if cause else ""
        return ToolError(f"{tool} crashed ({finished.crash}){detail}")
    errors = _PREAMBLE.sub("", errors)
    if error := first_error(errors):
        is_in_document = error.file == file if file else error.is_in_input
        where = f" at line {error.line + first_line}" if is_in_document and error.line else ""
        return ToolError(f"{tool} failed{where}: {error.text}")
    reason = errors.strip().partition("\n")[0].removeprefix(f"{tool.path}: ")
    return ToolError(f"{tool} failed: {shortened(reason, _MAX_MESSAGE_LENGTH) or f'exit status {finished.status}'}")
