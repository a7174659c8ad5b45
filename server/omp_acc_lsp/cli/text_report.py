"""The format of `check` that people read: as a compiler prints, with an excerpt under each message."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import counted, printable
from omp_acc_lsp.text.spans import Span

_STYLES = {
    "-": "31",
    "+": "32",
    "@": "36",
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "hint": "1;36",
    "note": "36",
    "bold": "1",
    "dim": "2",
}
# Of a longer line, only the part around the finding is shown.
_CONTEXT_BEFORE = 70
_EXCERPT_WIDTH = 130


def has_color(choice: str) -> bool:
    is_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return choice == "always" or (choice == "auto" and is_terminal)


class TextReport:
    def __init__(self, has_color: bool) -> None:
        self._has_color = has_color

    def print_all(self, files: Iterable[CheckedFile]) -> None:
        for line in chain.from_iterable(map(self.lines, files)):
            print(line)

    def lines(self, file: CheckedFile) -> Iterator[str]:
        for diagnostic in file.diagnostics:
            message = f"{self.styled(diagnostic.message, 'bold')} {self.styled(f'[{diagnostic.code}]', 'dim')}"
            yield from self._entry(file, diagnostic.span, diagnostic.severity, message)
            for span, note in diagnostic.related:
                yield from self._entry(file, span, "note", note)
            yield ""

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._has_color else text

    def _entry(self, file: CheckedFile, span: Span, label: str, message: str) -> Iterator[str]:
        line, column = file.position(span.start)
        yield f"{printable(file.name)}:{line}:{column}: {self.styled(f'{label}:', label)} {message}"
        whole = file.buffer.line_span(file.buffer.line_of(span.start))
        is_short = whole.end - whole.start <= _EXCERPT_WIDTH
        start = whole.start if is_short else max(whole.start, span.start - _CONTEXT_BEFORE)
        end = min(whole.end, start + _EXCERPT_WIDTH)
        text, marked_end = file.buffer.text, min(span.end, end)
        before = "…" * (start > whole.start) + _shown(text[start : span.start])
        marked = _shown(text[span.start : marked_end])
        after = _shown(text[marked_end:end]) + "…" * (end < whole.end)
        yield f"{self.styled(f'{line:>5} |', 'dim')} {before}{marked}{after}"
        carets = self.styled("^" * max(_width(marked), 1), label)
        yield f"{self.styled(' ' * max(len(str(line)), 5) + ' |', 'dim')} {' ' * _width(before)}{carets}"


def print_refusal(file: CheckedFile) -> None:
    """Prints the diagnostics for which a command has refused its input."""
    for line in TextReport(has_color=False).lines(file):
        print(line, file=sys.stderr)


def print_summary(files: int, counts: Mapping[Severity, int]) -> None:
    found = ", ".join(counted(counts[severity], severity) for severity in Severity if counts.get(severity))
    sys.stdout.flush()
    print(f"{counted(files, 'file')} checked: {found or 'nothing found'}", file=sys.stderr)


def _shown(source: str) -> str:
    return printable(source.replace("\t", "    "))


def _width(text: str) -> int:
    """Returns how many cells of a terminal the text takes."""
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
