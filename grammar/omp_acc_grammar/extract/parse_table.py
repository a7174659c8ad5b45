"""Generates the LALR table of `attributes.lark` with Lark. `lalr.py` says why it is stored."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from lark import Lark
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

GRAMMAR = Path(__file__).parents[1] / "attributes.lark"


class _NoLexer(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, text: str) -> Any:  # type: ignore[override]
        raise NotImplementedError("only the table is wanted")


def parse_table() -> str:
    """Returns the LALR table with one state on each line, in the form that `lalr.py` reads."""
    grammar = GRAMMAR.read_text(encoding="utf-8")
    lark = Lark(grammar, start="attribute", parser="lalr", lexer=_NoLexer, maybe_placeholders=False)
    table = lark.parse_interactive("").parser_state.parse_conf
    # Lark numbers the states by hashes, so they are numbered again, in the order in which they are reached.
    order = [table.start_state]
    rows = []
    for state in order:
        row: dict[str, object] = {"$END": "accept"} if state == table.end_state else {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift:
                order += [target] * (target not in order)
                row[symbol] = order.index(target)
            else:
                row[symbol] = ["?" * target.options.expand1 + target.origin.name, len(target.expansion)]
        rows.append(json.dumps(row, separators=(",", ":")))
    return "[\n" + ",\n".join(rows) + "\n]\n"
