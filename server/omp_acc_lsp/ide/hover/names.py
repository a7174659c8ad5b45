"""Builds the hover text for flang's uniqued names."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.flang_names import FlangName, decode, privatized_variable
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

_QUOTED_OR_COMMENT = re.compile(rf'{QUOTED}|"|(//)')
_WORD = re.compile(r"[\w.$]+")
_MAX_DISTANCE = 1000


def describe_name(name: FlangName | None) -> str:
    words = name.in_words(md.code) if name else ""
    return words and f"{words[0].upper()}{words[1:]}."


def name_at(snapshot: Snapshot, offset: int) -> tuple[Span, str] | None:
    """Describes a name in a string or a type, or a symbol that is not declared."""
    span = word_at(snapshot.text, offset)
    if span is None:
        return None
    word = snapshot.text[slice(*span)]
    variable = privatized_variable(word) if snapshot.text.endswith("@", 0, span.start) else None
    name = variable._replace(noun="privatizer of") if variable else decode(word)
    return (span, md.paragraphs(md.code_block(word), describe_name(name))) if name else None


def word_at(text: str, offset: int) -> Span | None:
    """Returns the word at `offset`, unless it is in a comment or names a value or a block."""
    line = line_around(text, offset)
    words = _WORD.finditer(text, max(line.start, offset - _MAX_DISTANCE), offset + _MAX_DISTANCE)
    word = next((word for word in words if word.end() >= offset), None)
    if word is None or word.start() > offset or text.endswith(("%", "^"), 0, word.start()):
        return None
    for match in _QUOTED_OR_COMMENT.finditer(text, *line):
        if match.start() > offset or match[0] == '"':
            break
        if match[1]:
            return None
    return Span(*word.span())
