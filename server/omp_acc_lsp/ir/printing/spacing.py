"""Joins the tokens of an op in custom form with the spaces that LLVM puts between them."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.syntax.tree import REGION_TOKEN

_OPENERS = ("(", "[", "{")
_CLOSERS = (")", "]", "}", ",")
_OPERATORS = (",", ":", "=", "->", "<-")
_APART_FROM_PARENTHESIS = ("to", "step", "omp.loop_nest", "omp.tile", "omp.fuse", "device_type")
_APART_IN_ROUTINE = ("worker", "vector", "seq")
_KEYS_BEFORE_EQUALS = ("num", "dim", "static", "map_idx")  # inside braces or square brackets
_KEYS_BEFORE_COLON = ("mod", "dim", "devnum")
_CLAUSES_WITH_TIGHT_TYPE = ("grainsize(", "num_tasks(", "omp.iterator(")
_ORDER_MODIFIERS = ("reproducible", "unconstrained")


def spaced(tokens: Sequence[str]) -> list[str]:
    """Returns the text before, between and after the regions among `tokens`."""
    pieces: list[list[str]] = [[]]
    brackets = [""]  # those that are open, a parenthesis with its keyword
    apart = _APART_IN_ROUTINE if tokens[0] == "acc.routine" else _APART_FROM_PARENTHESIS
    for earlier, before, token in zip(["", "", *tokens], ["", *tokens], tokens, strict=False):
        if before and not _is_tight(earlier, before, token, brackets[-1], apart):
            pieces[-1].append(" ")
        if token == REGION_TOKEN:
            pieces.append([])
            continue
        pieces[-1].append(token)
        if token in _OPENERS:
            brackets.append(before + token if token == "(" else token)
        elif token in _CLOSERS and token != ",":
            brackets.pop()
    return ["".join(piece) for piece in pieces]


def _is_tight(earlier: str, before: str, token: str, bracket: str, apart: Sequence[str]) -> bool:
    """Returns whether `token` follows `before` without a space. The words `apart` have a space before a `(`."""
    if before in _OPENERS or token in _CLOSERS:
        return token != "to" or earlier != "num_teams"
    if token[0] == "(":
        return before not in (*_OPERATORS, *apart)
    if "=" in (before, token):
        return bracket in ("{", "[") and (before if token == "=" else earlier) in _KEYS_BEFORE_EQUALS
    if token == ":":
        return before in (*_KEYS_BEFORE_COLON, *_ORDER_MODIFIERS) or bracket in _CLAUSES_WITH_TIGHT_TYPE
    return before == ":" and earlier in _ORDER_MODIFIERS
