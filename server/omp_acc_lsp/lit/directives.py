"""Reads the directives of a test as lit does, wherever in a line they appear."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.spans import Span

RUN = "RUN:"
# The first keyword on a line consumes the rest of it, so even those that are not used here must be recognised.
DIRECTIVE = re.compile(rf"({RUN}|XFAIL:|REQUIRES:|UNSUPPORTED:|ALLOW_RETRIES:|END\.|DEFINE:|REDEFINE:)([^\r\n]*)")

_CONTINUABLE = (RUN, "DEFINE:", "REDEFINE:")
_LINE_NUMBER = re.compile(r"%\(line(?: *([+-]) *([0-9]{1,9}))?\)")
_DEFINITION = re.compile(r"\s*(%\{[\w:-]+\})\s*=(.*)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
# A comment may be of another language: in a Fortran test, or above the parts of `split-file`.
_OTHER_COMMENT = re.compile(r"\ufeff?(?:\s*+(?:[#;]++\s++|!++\s*+)?|[Cc*]\s++)")
# Without a limit, a few definitions that each use the previous one twice would exhaust memory.
_LONGEST_COMMAND = 100_000


class RunLine(NamedTuple):
    span: Span  # of its first `RUN:`
    lines: range  # more than one if it is continued with `\`
    command: str  # with `%(line)` and what `DEFINE:` names substituted


class Directives(NamedTuple):
    run_lines: tuple[RunLine, ...] = ()
    xfail_conditions: tuple[str, ...] = ()

    @property
    def always_fails(self) -> bool:
        """Whether `XFAIL` is unconditional. Conditions depend on the features of a test suite, which are unknown."""
        return not {"*", "true"}.isdisjoint(self.xfail_conditions)


class _Directive(NamedTuple):
    keyword: str
    span: Span
    lines: range
    value: str


def read_directives(text: str) -> Directives:
    """Returns no directives unless a `RUN:` is in a comment, since any program may have one in a string."""
    found = list(_joined(_directives_in(text))) if RUN in text else []
    if not any(one.keyword == RUN and _is_in_comment(text, one.span.start) for one in found):
        return Directives()
    run_lines: list[RunLine] = []
    conditions: list[str] = []
    definitions: dict[str, str] = {}
    for keyword, span, lines, value in found:
        if keyword == RUN and value.strip():
            run_lines.append(RunLine(span, lines, _expanded(value, definitions).strip()))
        elif keyword == "XFAIL:":
            conditions += filter(None, map(str.strip, value.split(",")))
        elif keyword.endswith("DEFINE:") and (definition := _DEFINITION.match(value)):
            definitions[definition[1]] = definition[2].strip()
    return Directives(tuple(run_lines), tuple(conditions))


def _is_in_comment(text: str, offset: int) -> bool:
    before = line_before(text, offset)
    return "//" in _STRING.sub("", before) or bool(_OTHER_COMMENT.fullmatch(before))


def _directives_in(text: str) -> Iterator[_Directive]:
    line = position = 0
    for match in DIRECTIVE.finditer(text):
        keyword, value = match[1], match[2].rstrip()
        if keyword == "END." and not value:
            return
        passed, position = text[position : match.start()], match.start()
        line += passed.count("\n") + passed.count("\r") - passed.count("\r\n")
        yield _Directive(keyword, Span(*match.span(1)), range(line, line + 1), _with_line_numbers(value, line + 1))


def _with_line_numbers(value: str, number: int) -> str:
    return _LINE_NUMBER.sub(lambda match: str(number + int("".join(match.groups("0")))), value)


def _joined(directives: Iterator[_Directive]) -> Iterator[_Directive]:
    """Joins a directive that ends in a backslash with the next. Only definitions are joined with a space."""
    pending: _Directive | None = None
    for directive in directives:
        if directive.keyword not in _CONTINUABLE:
            yield directive
        elif pending and pending.keyword == directive.keyword and pending.value.endswith("\\"):
            head, tail = pending.value[:-1], directive.value
            value = head + tail if directive.keyword == RUN else f"{head.rstrip()} {tail.lstrip()}"
            pending = pending._replace(lines=range(pending.lines.start, directive.lines.stop), value=value)
        else:
            yield from filter(None, [pending])
            pending = directive
    yield from filter(None, [pending])


def _expanded(command: str, definitions: dict[str, str]) -> str:
    """Substitutes the latest definition first, so that it may use earlier ones."""
    for name, value in reversed(definitions.items()):
        if len(command) + command.count(name) * len(value) <= _LONGEST_COMMAND:
            command = command.replace(name, value)
    return command
