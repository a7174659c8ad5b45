"""Shortens a type by leaving out its innermost detail first. Flang's types run to 20 KB."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.flang_names import decode
from omp_acc_lsp.syntax.tokens import QUOTED

_MAX_LENGTH = 100
_MAX_DEPTH = 8
_BRACKET = re.compile(rf"{QUOTED}|->|[<({{\[\]}})>]")
_RECORD = re.compile(r'(!fir\.type<|struct<")(_Q[\w.$]+)')


def abbreviated(type_: str, limit: int = _MAX_LENGTH) -> str:
    """Returns a short type unchanged. In a long one, it elides record components first and then nested brackets."""
    if len(type_) <= limit:
        return type_
    text = _RECORD.sub(_with_source_name, type_)
    if len(text) > limit:
        text = _elided(text, _MAX_DEPTH, records=True)
    for depth in range(_MAX_DEPTH - 1, 0, -1):
        if len(text) <= limit:
            break
        text = _elided(text, depth)
    return text


def _with_source_name(record: re.Match[str]) -> str:
    name = decode(record[2])
    return record[1] + name.name if name and name.name else record[0]


def _elided(text: str, deepest: int, *, records: bool = False) -> str:
    """Replaces with `…` what is inside more than `deepest` brackets, and with `records` each list of components."""
    pieces, kept_from, depth, hidden_at = [], 0, 0, None
    for match in _BRACKET.finditer(text):
        bracket = match[0]
        if bracket in "<({[":
            depth += 1
            is_body = bracket == "{" or text.endswith('", (', 0, match.end())
            if hidden_at is None and (depth > deepest or (records and is_body)):
                pieces.append(f"{text[kept_from : match.end()]}…")
                hidden_at = depth
        elif bracket in ">)}]":
            if depth == hidden_at:
                kept_from, hidden_at = match.start(), None
            depth -= 1
    return "".join(pieces) + (text[kept_from:] if hidden_at is None else "")
