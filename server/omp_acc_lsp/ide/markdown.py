"""Builds Markdown in which the user's text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from omp_acc_lsp.text.phrases import shortened

_MAX_CODE_LENGTH = 200


def _backticks_around(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = shortened(text, _MAX_CODE_LENGTH)
    fence = _backticks_around(text, 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def escaped(text: str) -> str:
    """Returns one line of Markdown that shows `text` as it is."""
    return re.sub(r"[\\`*_\[\]<>&~|#$!]|^[-+=]|(?<=^\d)[.)]", r"\\\g<0>", " ".join(text.split()))


def code_block(text: str) -> str:
    return code_lines([text])


def code_lines(lines: Sequence[str], language: str = "mlir", longest: int = _MAX_CODE_LENGTH) -> str:
    return fenced([shortened(line, longest) for line in lines], language)


def fenced(lines: Sequence[str], language: str) -> str:
    text = "\n".join(lines)
    fence = _backticks_around(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def facts(pairs: Iterable[tuple[str, str]]) -> str:
    """Returns a bulleted list of the pairs that have a value."""
    return "\n".join(f"- {name}: {value}" for name, value in pairs if value)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, [":--"] * len(header), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
