"""The tokens of a snippet, and how they are joined into its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.ide.completion.items import Placeholder, Template
from omp_acc_lsp.syntax import tokens as t

_SPACED_FROM_PARENTHESES = ("to", "step")
_LABELS = ("mod", "dim", "devnum")


class Piece(NamedTuple):
    """One token of a snippet."""

    kind: str
    template: Template


def joined(pieces: Sequence[Piece]) -> Template:
    """Joins the pieces, spaced much as LLVM prints them."""
    parts: list[str | Placeholder] = []
    previous = "("
    for kind, template in pieces:
        is_call = kind == "(" and t.is_word(previous) and previous not in _SPACED_FROM_PARENTHESES
        is_tight = previous in tuple("([{<") or kind in tuple(")]}>,") or (kind == ":" and previous in _LABELS)
        parts += template if is_call or is_tight else (" ", *template)
        previous = kind
    return tuple(parts)


def shown(pieces: Sequence[Piece]) -> str:
    """Renders the pieces on one line, for a person to read."""
    brief = [Piece(piece.kind, ("{…}",)) if piece.kind == t.REGION else piece for piece in pieces]
    return "".join(part if isinstance(part, str) else _shown_placeholder(part) for part in joined(brief))


def _shown_placeholder(placeholder: Placeholder) -> str:
    return "|".join([*placeholder.choices[:4], *["…"] * (len(placeholder.choices) > 4)]) or placeholder.default
