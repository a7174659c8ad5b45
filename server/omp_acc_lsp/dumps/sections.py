"""Cuts a dump into sections, from a whole text or as it streams by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from omp_acc_lsp.dumps.headers import Header, header_on, next_header
from omp_acc_lsp.dumps.layout import Layout, layout_of
from omp_acc_lsp.syntax.limits import MAX_CHARACTERS
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span


class SectionTooLongError(Exception):
    def __init__(self, line: int) -> None:
        super().__init__(f"the section at line {line + 1} has more than {MAX_CHARACTERS:,} characters")


@dataclass(eq=False)
class Section:
    """A header, the IR under it, and whatever else the tool wrote before the next header.

    Offsets are in the whole dump. The text before the first header is a section without a header and without IR.
    """

    index: int
    start: int
    end: int
    line: int  # from 0, in its own file
    _source: str = field(repr=False)  # a text that contains the section
    _source_start: int  # the offset of that text in the dump
    file: str = ""

    def text_of(self, span: Span) -> str:
        return self._source[slice(*span.shifted(-self._source_start))]

    @property
    def text(self) -> str:
        return self.text_of(Span(self.start, self.end))

    @cached_property
    def body_start(self) -> int:
        """The offset of the line feed that ends the first line."""
        found = self._source.find("\n", self.start - self._source_start, self.end - self._source_start)
        return self.end if found < 0 else found + self._source_start

    @property
    def body(self) -> str:
        return self.text_of(Span(self.body_start, self.end))

    @cached_property
    def header(self) -> Header | None:
        return header_on(self.text_of(Span(self.start, self.body_start)))

    @property
    def header_span(self) -> Span:
        return Span(self.start, self.start + len(self.text_of(Span(self.start, self.body_start)).rstrip()))

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.body) if self.header else Layout()

    @property
    def is_cut_off(self) -> bool:
        return self.layout.is_cut_off

    @property
    def ir_span(self) -> Span:
        """The IR, which starts on the line after the header."""
        if self.header is None:
            return Span(self.start, self.start)
        end = self.body_start + self.layout.end
        return Span(min(self.body_start + 1, end), end)

    @property
    def ir(self) -> str:
        return self.text_of(self.ir_span)

    @property
    def output_span(self) -> Span:
        """The text after the IR, such as diagnostics."""
        return Span(self.ir_span.end, self.end)

    def line_around(self, offset: int) -> Span:
        return line_around(self._source, offset - self._source_start).shifted(self._source_start)

    def line_of(self, offset: int) -> int:
        return self.line + self._source.count("\n", self.start - self._source_start, offset - self._source_start)


def sections_in(text: str) -> list[Section]:
    return list(streamed([("", [text])]))


def streamed(files: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Section]:
    """Yields the sections of files that are given by name, each as blocks of text. Raises `SectionTooLongError`."""
    index = offset = 0
    for name, blocks in files:
        line = 0
        for source, (start, end) in _cut(blocks):
            if end - start > MAX_CHARACTERS:
                raise SectionTooLongError(line)
            yield Section(index, offset, offset + end - start, line, source, offset - start, name)
            index, offset, line = index + 1, offset + end - start, line + source.count("\n", start, end)


def _cut(blocks: Iterable[str]) -> Iterator[tuple[str, Span]]:
    """Yields each section as a span of some text. Every block but the last must end with a whole line."""
    pending: list[tuple[str, Span]] = []
    for block in blocks:
        start = position = 0
        while (header := next_header(block, position)) >= 0:
            yield from _joined([*pending, (block, Span(start, header))])
            pending, start, position = [], header, block.find("\n", header) % (len(block) + 1)
        pending.append((block, Span(start, len(block))))
        if sum(span.end - span.start for _, span in pending) > MAX_CHARACTERS:
            break
    yield from _joined(pending)


def _joined(parts: list[tuple[str, Span]]) -> Iterator[tuple[str, Span]]:
    parts = [(block, span) for block, span in parts if span.start < span.end]
    if len(parts) > 1:
        text = "".join(block[slice(*span)] for block, span in parts)
        parts = [(text, Span(0, len(text)))]
    yield from parts
