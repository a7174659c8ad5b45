"""Reads a lit test's `RUN` lines into commands, as lit and a shell would. Reading them runs nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from omp_acc_lsp.rules.reporting.lines import lines_with
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.errors import ToolError

_RUN = "RUN:"
_RUN_COMMENT = re.compile(rf"[ \t\ufeff]*+//.*?(?<![\w-]){_RUN}(?P<script>.*)")
# Longer names, such as `%shlibext`, are a test suite's own, and so is `%{name}`.
_SUBSTITUTION = re.compile(r"%%|%s(?![A-Za-z_])|%t(?![A-Za-z])|%\{[\w:/-]++\}")
_TOKEN = re.compile(
    r"""(?P<operator>[12]?>&[12]|&>|[12]?>>?|<(?![<(])|&&|\|(?![|&]))"""
    r"""|(?P<word>(?:[^\s'"\\|&;<>`$]++|\$(?!\()|'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.)++)"""
    r"""|(?P<other>\|\||\|&|<<|<\(|\$\(|\S)"""
)
_QUOTING = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(.)""")
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\$`])')


class RunLine(NamedTuple):
    span: Span  # of its first `RUN:`
    lines: range  # more than one if it is continued with `\`
    script: str


class Redirection(NamedTuple):
    operator: str
    file: str  # empty for `2>&1` and the like


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)


def run_lines(buffer: Buffer) -> list[RunLine]:
    found: list[RunLine] = []
    for line in lines_with(_RUN, buffer):
        if match := _RUN_COMMENT.match(buffer.line(line)):
            script, end = match["script"].strip(), buffer.line_span(line).start + match.start("script")
            if found and found[-1].script.endswith("\\"):
                span, lines, before = found.pop()
                found.append(RunLine(span, range(lines.start, line + 1), f"{before[:-1]} {script}".strip()))
            else:
                found.append(RunLine(Span(end - len(_RUN), end), range(line, line + 1), script))
    return [run_line for run_line in found if run_line.script]


def pipelines_of(script: str, source: str) -> list[list[Command]]:
    """Those that `&&` joins, with `%s` as `source` and `%t` as a name beside it. Raises `ToolError`."""
    pipelines = [[Command()]]
    tokens = _tokens(_substituted(script, source))
    for is_word, text in tokens:
        command = pipelines[-1][-1]
        if is_word:
            command.words.append(text)
        elif text == "&&":
            pipelines.append([Command()])
        elif text == "|":
            pipelines[-1].append(Command())
        elif ">&" in text:
            command.redirections.append(Redirection(text, ""))
        else:
            is_word, file = next(tokens, (False, ""))
            if not (is_word and file):
                raise ToolError(f"expected a file after {quoted(text)}")
            command.redirections.append(Redirection(text, file))
    if not all(command.words for pipeline in pipelines for command in pipeline):
        raise ToolError("a command is missing before or after `|` or `&&`")
    return pipelines


def _substituted(script: str, source: str) -> str:
    values = {"%%": "%", "%s": source, "%t": f"{source}.tmp"}

    def value(match: re.Match[str]) -> str:
        if match[0] not in values:
            raise ToolError(f"{quoted(match[0])} is not substituted here: only `%s` and `%t` are")
        return values[match[0]]

    return _SUBSTITUTION.sub(value, script)


def _tokens(script: str) -> Iterator[tuple[bool, str]]:
    """Each with whether it is a word."""
    for match in _TOKEN.finditer(script):
        if match["other"] in ("'", '"'):
            raise ToolError(f"a {quoted(match[0])} is not closed")
        if match["other"] == "\\":
            raise ToolError("it ends with `\\`, but no `RUN` line follows")
        if match["other"]:
            raise ToolError(f"{quoted(match[0])} needs a shell, and none is used")
        yield (True, _QUOTING.sub(_unquoted, match[0])) if match["word"] else (False, match[0])


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[3] or _ESCAPE_IN_QUOTES.sub(r"\1", match[2] or "")
