"""The parts into which the `split-file` tool cuts a test, each of which becomes a file."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.syntax.chunks import Separator
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES
from omp_acc_lsp.text.spans import Span

PROGRAM = "split-file"

_HEADER = re.compile(r"(?:\A\ufeff?|(?<=[\r\n]))(?://|[^\r\n])--- ([^\r\n]*)(?:\r\n?|\n)?")
_OTHER_SUFFIX = rf"(?!(?:{'|'.join(map(re.escape, MLIR_SUFFIXES))}) *$)\.\w+ *$"

# A part whose name has the suffix of another language is skipped.
SEPARATOR = Separator(re.compile(rf"^(?://|.)--- (?:(.*{_OTHER_SUFFIX})|.*)", re.MULTILINE))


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
