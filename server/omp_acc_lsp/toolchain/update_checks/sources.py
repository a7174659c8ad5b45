"""Finds the functions of a test, and the one that each section of an output comes from."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.host.flang_names import MAIN_PROGRAM, decode
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import skip_spaces
from omp_acc_lsp.toolchain.update_checks.output import Output, Section

_STATEMENT = re.compile(
    r"(?!c\s)[ \t]*(?:(?P<end>end[ \t]*(?:(?:subroutine|function|program|interface)\b|(?:!|$)))"
    r"|(?:abstract[ \t]+)?(?P<interface>interface)\b(?![ \t]*=)"
    r"|(?!end)(?:\w+(?:[ \t]*\((?:[^()!]|\([^()]*\))*\)|\*[0-9]+)?[ \t]+){0,5}?"
    r"(?P<kind>subroutine|function|program)[ \t]+(?P<name>\w+))",
    re.IGNORECASE,
)
_FORTRAN_DIRECTIVE = re.compile(r"[ \t]*[!c*]\$(?:omp|acc)\b", re.IGNORECASE)


class Source(NamedTuple):
    """A procedure in Fortran, or a symbol in MLIR."""

    name: str
    symbol: str  # its name in the output
    lines: range
    has_constructs: bool
    ops: tuple[str, ...] = ()  # in MLIR, the names of its omp and acc ops, without terminators, which may be implicit


def symbols_in(analysis: Analysis) -> Iterator[Source]:
    snapshot = analysis.snapshot
    roots = (root for chunk in snapshot.chunks for _, root, _ in chunk.op_segments.values())
    return (
        _source(op, name, analysis) for root in roots for op in _outside_modules(root) if (name := declared_name(op))
    )


def function_at(analysis: Analysis, line: int, *, is_fortran: bool) -> Source | None:
    """Returns the innermost function that has a line of the test."""
    if is_fortran:
        return next((source for source in reversed(procedures_in(analysis.buffer)) if line in source.lines), None)
    buffer = analysis.buffer
    inner = analysis.snapshot.op_at(skip_spaces(buffer.text, buffer.line_span(line).start))
    op = next((op for op in (inner, *inner.ancestors()) if op.name.endswith(".func")), None) if inner else None
    return _source(op, name, analysis) if op and (name := declared_name(op)) else None


def _source(op: Op, name: str, analysis: Analysis) -> Source:
    first, last = map(analysis.buffer.line_of, analysis.snapshot.span_of(op.whole_place))
    ops = tuple(one.name for one in op.walk() if one.dialect in ("omp", "acc") and not one.has_trait("IsTerminator"))
    return Source(name, name, range(first, last + 1), bool(ops), ops)


def _outside_modules(op: Op) -> Iterator[Op]:
    if op.name.endswith("module"):
        yield from (inner for child in op.children for inner in _outside_modules(child))
    else:
        yield op


def procedures_in(buffer: Buffer) -> list[Source]:
    """Returns the procedures and the program, without those that an interface block only declares."""
    found = []
    pending: list[tuple[int, re.Match[str]]] = []
    for line in range(buffer.line_count):
        if not (statement := _STATEMENT.match(buffer.line(line))):
            continue
        if not statement["end"]:
            pending.append((line, statement))
        elif pending:
            first, opening = pending.pop()
            if opening["name"] and not any(outer["interface"] for _, outer in pending):
                name, lines = opening["name"].lower(), range(first, line + 1)
                has_constructs = any(_FORTRAN_DIRECTIVE.match(buffer.line(one)) for one in lines)
                found.append(
                    Source(name, MAIN_PROGRAM if opening["kind"].lower() == "program" else name, lines, has_constructs)
                )
    return sorted(found, key=lambda source: source.lines.start)


def origins(output: Output, sources: Sequence[Source]) -> dict[Section, Source]:
    """Pairs sections with sources that are in the same order, since checks must follow the order of the output."""
    symbols = {source.symbol for source in sources}

    def symbol(section: Section) -> str:
        decoded = decode(section.name) if section.is_function and section.name not in (*symbols, MAIN_PROGRAM) else None
        return section.name if section.name in symbols else decoded.name if decoded else section.name.removesuffix("_")

    sections = [section for section in output.sections if section.name]
    matcher = SequenceMatcher(None, list(map(symbol, sections)), [one.symbol for one in sources], autojunk=False)
    return {sections[i + k]: sources[j + k] for i, j, size in matcher.get_matching_blocks() for k in range(size)}


def homes(output: Output, origin: dict[Section, Source], last_line: int) -> dict[Section, int]:
    """Returns the line of the test above which each section's checks belong.

    A function that has no source, such as an outlined one, goes with the section before it, and anything else with the
    next function, which is most likely to use it.
    """
    found: dict[Section, int] = {}
    waiting: list[Section] = []
    home = None
    for section in output.sections:
        waiting.append(section)
        home = origin[section].lines.start if section in origin else home
        if home is not None and (section in origin or section.is_function):
            found |= dict.fromkeys(waiting, home)
            waiting = []
    return found | dict.fromkeys(waiting, last_line if home is None else home)
