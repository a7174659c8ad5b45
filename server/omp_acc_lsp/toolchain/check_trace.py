"""Asks FileCheck what each directive has matched, and reads the annotated input that it prints."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.options import Options, read_options
from omp_acc_lsp.toolchain.allowlist import Copy, Step
from omp_acc_lsp.toolchain.messages import messages_in
from omp_acc_lsp.toolchain.process import LIMITS, Limits, decoded, encoded, run, scratch_folder

_VERBOSE = ("-vv", "--dump-input=always", "--dump-input-filter=all", "--color=0")
_INPUT_LINE = re.compile(rb" *([0-9]+): (.*)", re.DOTALL)
_MARK = re.compile(rb"([a-z]+:(?:imp)?[0-9]+|eof:\w+)(?:'[0-9]+)? +([\^!X?~]~*)? *(.*)", re.DOTALL)
_CAPTURED = re.compile(r'captured var "(.*)"')
_SUBSTITUTED = re.compile(r'with "(.*?)" equal to "(.*)"(?: \(escaped value\))?')
_ESCAPE = re.compile(rb"\\(?:([0-7]{3})|(.))")
_ESCAPED = {b"n": b"\n", b"t": b"\t"}


class CheckStep(NamedTuple):
    """A run of FileCheck whose directives are in the test."""

    step: Step
    run_line: int  # from 0
    file: str  # with the directives
    copy: Copy  # of that file
    given: bytes  # its input
    failure: str  # empty if it has ended as the test expects

    @property
    def options(self) -> Options:
        return read_options(self.step.arguments)[0]


@dataclass
class Traced:
    """What became of one directive. Lines are those of FileCheck's input, from 0."""

    matched: list[int] = field(default_factory=list)
    searched: range | None = None  # where it was not found
    suggested: int | None = None  # FileCheck's guess at the line that was meant
    captured: dict[str, str] = field(default_factory=dict)
    used: dict[str, str] = field(default_factory=dict)  # variables and numeric expressions
    error: str = ""


async def trace(check: CheckStep, limits: Limits = LIMITS) -> dict[int, Traced]:
    """Runs FileCheck again, verbosely. The keys are lines of the test, from 0. Raises `ToolError`."""
    arguments = [word for word in check.step.arguments if not re.match("--?input-file=", word)]
    with scratch_folder() as folder:
        (folder / check.file).parent.mkdir(parents=True, exist_ok=True)
        (folder / check.file).write_bytes(encoded(check.copy.text))
        finished = await run(check.step.tool, [*arguments, *_VERBOSE], check.given, limits=limits, folder=folder)
    messages, _, dump = finished.errors.partition(b"\n<<<<<<\n")
    found = _read_dump(dump)
    for message in messages_in(decoded(messages)):
        if message.kind == "error" and message.file == check.file:
            traced = found.setdefault(message.line - 1, Traced())
            traced.error = traced.error or message.text
    return {line + check.copy.first_line: traced for line, traced in found.items()}


def _read_dump(dump: bytes) -> dict[int, Traced]:
    """Each line of the input is followed by a row for each mark on it, whose columns count bytes."""
    found: dict[int, Traced] = {}
    line, source = 0, b""
    leads: dict[bytes, bytes] = {}  # the first character of each mark, which its rows on later lines lack
    for row in dump.split(b"\n"):
        if numbered := _INPUT_LINE.fullmatch(row):
            line, source = int(numbered[1]) - 1, row
        elif (mark := _MARK.fullmatch(row)) and (number := mark[1].partition(b":")[2]).isdigit():
            traced, note = found.setdefault(int(number) - 1, Traced()), decoded(mark[3])
            label, lead = row.partition(b" ")[0], (mark[2] or b"")[:1]
            if lead != b"~":
                leads[label] = b"" if note.startswith(("captured", "with", "discard")) else lead
            if captured := _CAPTURED.fullmatch(note):
                traced.captured[captured[1]] = decoded(source[slice(*mark.span(2))])
            elif used := _SUBSTITUTED.fullmatch(note):
                traced.used[used[1]] = _unescaped(used[2])
            elif leads.get(label) == b"?":
                traced.suggested = line
            elif leads.get(label) == b"X":
                traced.searched = range(traced.searched.start if traced.searched else line, line + 1)
            elif leads.get(label) and line not in traced.matched[-1:]:
                traced.matched.append(line)
    return found


def _unescaped(text: str) -> str:
    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8) % 256]) if escape[1] else _ESCAPED.get(escape[2], escape[2])

    return decoded(_ESCAPE.sub(byte, encoded(text)))
