"""`omp-acc-lsp check` on a dump."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.dumps.reading import checked_steps, sections_of
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.buffer import Buffer


def checked_dump(name: str, source: inputs.Source | None, settings: Settings) -> list[CheckedFile]:
    """Returns one result for each file of the dump. Raises `UnreadableError`."""
    excerpts: dict[str, list[CheckedFile]] = {}
    counts: Counter[Severity] = Counter()
    for step, faults, notices in checked_steps(sections_of(name, source), settings):
        kept = excerpts.setdefault(step.section.file, [])
        for excerpt in sorted([*(found for _, found in faults), *notices], key=_position):
            (found,) = excerpt.diagnostics
            counts[found.severity] += 1
            if counts[found.severity] == MAX_SHOWN:
                message = f"only {MAX_SHOWN:,} diagnostics of each severity are shown for a dump; the next is here"
                excerpt = excerpt._replace(
                    diagnostics=[Diagnostic(found.span, Severity.INFO, "limit-exceeded", message)]
                )
            kept += [excerpt] * (counts[found.severity] <= MAX_SHOWN)
    return [_joined(file, found) for file, found in excerpts.items()]


def _position(excerpt: CheckedFile) -> tuple[int, int]:
    return excerpt.position(excerpt.diagnostics[0].span.start)


def _joined(name: str, excerpts: Sequence[CheckedFile]) -> CheckedFile:
    diagnostics, start = [], 0
    for excerpt in excerpts:
        (found,) = excerpt.diagnostics
        related = tuple(note.shifted(start) for note in found.related)
        diagnostics.append(found._replace(span=found.span.shifted(start), related=related))
        start += len(excerpt.buffer.text) + 1
    buffer = Buffer("\n".join(excerpt.buffer.text for excerpt in excerpts))
    return CheckedFile(name, buffer, diagnostics, [line for excerpt in excerpts for line in excerpt.line_numbers])
