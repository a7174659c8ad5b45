"""Rewrites the Markdown of `markdown.py` for what a client can render."""

from __future__ import annotations

import re

from omp_acc_lsp.ide import markdown as md

# A code block is matched first, so that nothing inside it is taken for markup.
_CODE_BLOCK = r"^(?P<fence>`{3,})\w*\n(?P<code>(?s:.*?))\n(?P=fence)$"
_TABLE = r"(?P<table>^\| .* \|\n\|(?: :-- \|)+$(?:\n\| .* \|$)*)"
_CODE_SPAN = r"`(?P<bare>[^`\n]+)`|(?P<ticks>``+) (?P<padded>.*?) (?P=ticks)(?!`)"
_BLOCKS = re.compile(f"{_CODE_BLOCK}|{_TABLE}", re.MULTILINE)
_ESCAPE = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
_MARKUP = re.compile(f"{_CODE_BLOCK}|{_TABLE}|{_ESCAPE}|{_CODE_SPAN}", re.MULTILINE)


def plain_text(markdown: str) -> str:
    """Removes escapes and the backticks around code, and turns each table into aligned columns."""

    def plain(match: re.Match[str]) -> str:
        if match["table"]:
            return "\n".join(_aligned(match["table"]))
        return match["code"] or match["bare"] or match["padded"] or match["escaped"] or ""

    return _MARKUP.sub(plain, markdown)


def without_tables(markdown: str) -> str:
    """Turns each table into aligned columns in a code block."""
    return _BLOCKS.sub(lambda match: md.fenced(_aligned(match[0]), "text") if match["table"] else match[0], markdown)


def with_column_gaps(markdown: str) -> str:
    """Pads table cells with wide spaces, since VS Code draws them in a hover with no padding and trims plain spaces."""

    def spaced(table: str) -> str:
        header, rule, *body = table.split("\n")
        header, *body = (line.replace(" | ", "&emsp; | ") for line in (header, *body))
        return "\n".join((header, rule, *body))

    return _BLOCKS.sub(lambda match: spaced(match[0]) if match["table"] else match[0], markdown)


def _aligned(table: str) -> list[str]:
    header, _, *body = (
        [plain_text(cell.replace(r"\|", "|")) for cell in line[2:-2].split(" | ")] for line in table.split("\n")
    )
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    rows = (header, ["-" * width for width in widths], *body)
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
