"""Streams a dump from a file, a pipe or a folder, and checks it on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.analysis.dumps.faults import Checker
from omp_acc_lsp.analysis.dumps.notices import notices_in
from omp_acc_lsp.analysis.dumps.subjects import Candidate, Subjects
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.dumps.history import History, Step
from omp_acc_lsp.dumps.sections import Section, SectionTooLongError, streamed
from omp_acc_lsp.dumps.streams import blocks_of
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Related, Span

_UNREADABLE = {
    (
        b"\x1f\x8b",
        b"\xfd7zXZ",
        b"\x28\xb5\x2f\xfd",
    ): "it is compressed; unpack it into a pipe, and give `-` as the file",
    (b"\xff\xfe", b"\xfe\xff"): "it is UTF-16 text; save the file as UTF-8",
}


def sections_of(name: str, source: inputs.Source | None) -> Iterator[Section]:
    """Yields the sections of `source`, or else of the folder `name`. Raises `UnreadableError`."""
    for start, reason in _UNREADABLE.items():
        if source and source.head.startswith(start):
            raise inputs.UnreadableError(name, reason)
    files = ((str(file), _blocks_in(file)) for file in inputs.tree_files(name))
    try:
        with inputs.reading(name):
            yield from streamed([(name, blocks_of(source.rest, source.head))] if source else files)
    except SectionTooLongError as error:
        raise inputs.UnreadableError(name, str(error)) from None


def _blocks_in(file: Path) -> Iterator[str]:
    with inputs.reading(str(file)), file.open("rb") as stream:
        yield from blocks_of(stream)


def no_sections(name: str) -> inputs.UnreadableError:
    advice = "--mlir-print-ir-after-all writes them to standard error, also with --run-reproducer"
    return inputs.UnreadableError(
        name, f"this is not a pass dump, since no line starts with an `IR Dump` header; {advice}"
    )


class CheckedStep(NamedTuple):
    step: Step
    faults: list[tuple[Candidate, CheckedFile]]  # each has one diagnostic
    notices: list[CheckedFile]


def checked_steps(
    sections: Iterator[Section], settings: Settings, is_wanted: Callable[[Candidate], bool] = lambda _: True
) -> Iterator[CheckedStep]:
    history, subjects, checker = History(), Subjects(), Checker(settings)
    for section, following in pairwise(chain(sections, [None])):
        assert section is not None
        step = history.add(section)
        near = [section, *filter(None, [following])]
        faults = [
            (candidate, _excerpt(found, [section, *(step.scope[key].section for key, _ in candidate.subject.needs)]))
            for candidate in filter(is_wanted, subjects.in_step(step))
            for found in checker.new_in(candidate, step)
        ]
        yield CheckedStep(step, faults, [_excerpt(found, near) for found in notices_in(section, following, settings)])


def _excerpt(diagnostic: Diagnostic, sections: Sequence[Section]) -> CheckedFile:
    """Returns a diagnostic of the first section with only the lines that it points at, since no more can be kept."""
    name, lines, places = sections[0].file, {}, {}
    for span in (diagnostic.span, *(note.span for note in diagnostic.related)):
        section = next(one for one in sections if one.start <= span.start < one.end or one is sections[-1])
        if section.file == name:
            for offset in span:
                number, line = section.line_of(offset), section.line_around(offset)
                lines[number], places[offset] = section.text_of(line), (number, offset - line.start)
    starts = dict(zip(lines, accumulate((len(text) + 1 for text in lines.values()), initial=0), strict=False))

    def moved(span: Span) -> Span:
        return Span(*(starts[line] + column for line, column in map(places.__getitem__, span)))

    related = tuple(Related(moved(span), message) for span, message in diagnostic.related if span.start in places)
    own = diagnostic._replace(span=moved(diagnostic.span), related=related)
    return CheckedFile(name, Buffer("\n".join(text.replace("\r", " ") for text in lines.values())), [own], list(lines))
