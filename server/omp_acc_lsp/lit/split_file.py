"""The parts into which the `split-file` tool cuts a test, each of which becomes a file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from omp_acc_lsp.syntax.parser.chunks import Separator
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES
from omp_acc_lsp.text.spans import Span

PROGRAM = "split-file"

_HEADER = re.compile(r"(?:\A\ufeff?|(?<=[\r\n]))(?://|[^\r\n])--- ([^\r\n]*)(?:\r\n?|\n)?")

# The text above the first header belongs to no part, so it may be prose.
PREAMBLE = Separator(re.compile(r"(\A)"))


def separator(inputs: Iterable[str]) -> Separator:
    """A part is MLIR if its suffix says so, or if it has none and is among `inputs`, the files that tools read."""
    names = sorted({name for file in inputs if (name := file.rpartition("/")[2]) and "." not in name})
    of_mlir = [*(f".*{re.escape(suffix)}" for suffix in MLIR_SUFFIXES), *(f"(?:.*/)?{re.escape(n)}" for n in names)]
    return Separator(re.compile(rf"^(?://|.)--- (?: *+(?:{'|'.join(of_mlir)}) *$|(.*))", re.MULTILINE))


class Part(NamedTuple):
    name: str
    start: int  # of its header
    span: Span  # of the lines below its header


def parts_of(text: str) -> list[Part]:
    headers = list(_HEADER.finditer(text))
    ends = [*(header.start() for header in headers[1:]), len(text)]
    return [
        Part(header[1], header.start(), Span(header.end(), end)) for header, end in zip(headers, ends, strict=False)
    ]
