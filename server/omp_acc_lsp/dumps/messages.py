"""The diagnostics that a tool wrote between the sections, and the ops that they are about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dumps.contents import Aliases, op_name_on, without_locations, without_names
from omp_acc_lsp.dumps.headers import COLOUR
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.text.differences import lines_of
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

_LONGEST_LINE = 3000
_KIND = "(?P<kind>error|warning|remark)"
_POSITION = r":(?P<line>[0-9]{1,9}):(?P<column>[0-9]{1,9})"
_LOCATION = rf'loc\((?:.*?"{_POSITION}.*?|.*?)\)'
_FORMS = (
    re.compile(rf"{_KIND}: {_LOCATION}: (?P<text>.*)"),  # flang
    re.compile(rf"{_LOCATION}: {_KIND}: (?P<text>.*)"),  # a tool without a handler for diagnostics
    re.compile(rf"(?:\S.*?{_POSITION}|<unknown>:0): {_KIND}: (?P<text>.*)"),
    # Without a location, only an error is about the IR. The driver's warnings are about its flags.
    re.compile(r"(?:[\w./+-]+: )?(?:fatal |LLVM )?(?P<kind>error|ERROR): (?P<text>.*)"),
    re.compile(r".*: (?P<text>Assertion .* failed\.?)"),
    re.compile(r"(?P<text>UNREACHABLE executed.*)"),
    re.compile(r"(?P<crash>Stack dump:)"),
)
_MAY_BE_MESSAGE = re.compile(r"error: .*|ERROR: .*|warning: .*|remark: .*|Assertion .*|UNREACHABLE .*|Stack dump:.*")
_CARET = re.compile(rf"\n(?:{COLOUR.pattern}|[ \t~])*\^(?!bb)")
_NAMED_OP = re.compile(r"'(\w+\.[\w.]+)' op\b|operation '(\w+\.[\w.]+)'")
_CURRENT_OP = re.compile(rf"see current operation: (?:{COLOUR.pattern}|\s)*([^\r\n\x1b]+)")
_PLACE = re.compile(r'":([0-9]+):([0-9]+)')
_LOCATION_ALIAS = re.compile(r"#loc[0-9]*\b")


class Message(NamedTuple):
    span: Span  # its line
    kind: str  # `error`, `warning` or `remark`
    text: str
    position: tuple[str, str] | None  # the line and the column in the tool's input
    quoted_op: Span | None  # the first line of the op that a note prints


def messages_in(section: Section) -> Iterator[Message]:
    start, text = section.output_span.start, section.text_of(section.output_span)
    found = []
    for sign in _MAY_BE_MESSAGE.finditer(text):
        line = line_around(text, sign.start())
        plain = COLOUR.sub("", text[slice(*line)][:_LONGEST_LINE]).lstrip("\ufeff").rstrip()
        # The line above a caret is quoted from the input, and an indented one is IR.
        if not plain[:1].isspace() and not _CARET.match(text, sign.end()):
            match = next(filter(None, (form.fullmatch(plain) for form in _FORMS)), None)
            found += [(line, match.groupdict())] if match else []
    for (line, parts), end in zip(found, [*(line.start for line, _ in found[1:]), len(text)], strict=False):
        current = _CURRENT_OP.search(text, line.end, end)
        yield Message(
            line.shifted(start),
            parts.get("kind", "error").lower(),
            "it crashed, and its stack follows" if "crash" in parts else parts["text"],
            (parts["line"], parts["column"]) if parts.get("line") else None,
            Span(*current.span(1)).shifted(start) if current else None,
        )


def op_of(message: Message, section: Section, printed: Section) -> Span | None:
    """Returns the line of `printed` with the op that a message in `section` is about, if only one fits."""
    quoted = section.text_of(message.quoted_op) if message.quoted_op else ""
    named = _NAMED_OP.search(message.text)
    name = op_name_on(quoted) or (named and (named[1] or named[2]))
    lines, start, candidates = lines_of(printed.ir), printed.ir_span.start, {}
    for index, line in enumerate(lines):
        if (found := op_name_on(line)) and name in (None, found):
            candidates[index] = Span(start + len(line) - len(line.lstrip()), start + len(line.rstrip()))
        start += len(line)
    aliases = Aliases(printed.layout.aliases)
    at_position = [index for index in candidates if message.position in _positions(lines, index, aliases)]
    fitting = at_position or list(candidates if name else ())
    if len(fitting) > 1 and quoted:
        fitting = [index for index in fitting if _shape(aliases.expanded(lines[index])) == _shape(quoted)]
    if len(fitting) > 1:
        fitting = [index for index in fitting if lines[index].strip() == quoted.strip()]
    return candidates[fitting[0]] if len(fitting) == 1 else None


def _positions(lines: list[str], index: int, aliases: Aliases) -> list[tuple[str, str]]:
    """Returns the source positions in an op's location, which follows its last region."""
    line = lines[index]
    if line.rstrip().endswith("{"):
        closing = line[: len(line) - len(line.lstrip())] + "}"
        later = (lines[other] for other in range(index + 1, len(lines)))
        line = next((one for one in later if one.startswith(closing) and not one.rstrip().endswith("{")), "")
    location = line.rpartition(" loc(")[2] if " loc(" in line else ""
    for _ in range(3):  # a name or a call site wraps the position
        location = _LOCATION_ALIAS.sub(lambda alias: aliases.values.get(alias[0], ""), location)
    return _PLACE.findall(location)


def _shape(line: str) -> str:
    return without_names(without_locations(line)).strip()
