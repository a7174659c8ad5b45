"""Parses top-level ops in a second process.

It guesses from indentation where they start. A segment depends only on the text from its start on, and is used only if
the first process arrives at the same offset, so a wrong guess does no harm.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from omp_acc_lsp.analysis.parallel.encoding import Decoder, Encoder
from omp_acc_lsp.analysis.parallel.process import SecondProcess
from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.parser.chunks import Code, Separator, Source
from omp_acc_lsp.syntax.parser.segments import Parser
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.buffer import Buffer

_FINDS_MODULE = re.compile(r'(?:^|\n)(?:module|"builtin\.module)').search


class ParallelParser:
    """Adds segments to `parsed`, by their offsets."""

    def __init__(
        self, buffer: Buffer, separators: Sequence[Separator], shapes: Shapes, parsed: dict[int, Segment]
    ) -> None:
        self._code = Code(buffer, ())
        self._parsed = parsed
        self._decoder = Decoder(shapes)
        self._process = SecondProcess(_messages(buffer, separators, shapes, parsed))

    def close(self) -> None:
        self._process.close()

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def receive(self) -> None:
        for message in self._process.received():
            root, (start, end, lookahead, is_well_indented) = self._decoder.decoded(message)
            if start in self._parsed:
                self._process.stop()  # the two have met
                return
            text = self._code.slice(start, end)
            self._parsed[start] = Segment("op", text, root, lookahead=lookahead, is_well_indented=is_well_indented)


def _messages(
    buffer: Buffer, separators: Sequence[Separator], shapes: Shapes, parsed: dict[int, Segment]
) -> Iterator[bytes]:
    code, encoder = Code(buffer, separators), Encoder(shapes)
    for span in reversed(code.chunk_spans):
        text = code.slice(*span)
        parser = Parser(Source(span.start, text), shapes, cache(partial(code.brace_balance, span)))
        indent = "  " if _FINDS_MODULE(text) else ""
        for line in reversed(list(re.finditer(rf'\n{indent}["a-z]', text))):
            base = line.start() - text.endswith(" ", 0, line.start())  # a CR has become a space
            segment = None if span.start + base in parsed else parser.segment_at(base)
            if segment and segment.node and segment.is_ordinary:
                start = span.start + base
                details = start, start + len(segment.text), segment.lookahead, segment.is_well_indented
                yield encoder.encoded(segment.node, details)
