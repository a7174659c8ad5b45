"""Runs an LALR table that Lark has generated, without importing Lark.

Importing Lark and loading its own cached table takes 89 million instructions (counted with cachegrind). That would add
13% to checking `examples/valid/offload.mlir`, and Lark's cache is a pickle, which would need a trusted folder.

As in Lark, `_` before a name leaves it out of the tree, and `?` inlines it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from omp_acc_grammar.table import TABLES

END = "$END"


class UnexpectedTokenError(Exception):
    def __init__(self, token: Any, accepted: set[str]) -> None:
        self.token = token  # None at the end of the text
        self.accepted = accepted


class Parser:
    def __init__(self, name: str, builders: Mapping[str, Callable[[list[Any]], Any]]) -> None:
        # For each state and symbol: the state to shift to, or the rule to reduce by with its length.
        self._states: list[dict[str, Any]] = json.loads((TABLES / f"{name}.json").read_bytes())
        self._builders = builders

    def parse(self, tokens: Iterable[tuple[str, Any]]) -> Any:
        """`tokens` are terminals, each with what the builders get for it."""
        table, states = self._states, [0]
        values: list[list[Any]] = []  # what each symbol on the stack adds to the rule that has it
        for terminal, token in _with_end(tokens):
            while isinstance(action := table[states[-1]].get(terminal), list):
                rule, length = action
                parts, *others = values[-length:]
                for other in others:
                    parts += other
                del states[-length:], values[-length:]
                values.append(parts if rule[0] in "_?" else [self._builders[rule](parts)])
                states.append(table[states[-1]][rule.lstrip("?")])
            if action is None:
                raise UnexpectedTokenError(token, {one for one in table[states[-1]] if self._accepts(states[:], one)})
            if terminal != END:
                states.append(action)
                values.append([] if terminal[0] == "_" else [token])
        return values[0][0]

    def _accepts(self, states: list[int], terminal: str) -> bool:
        while isinstance(action := self._states[states[-1]].get(terminal), list):
            del states[-action[1] :]
            states.append(self._states[states[-1]][action[0].lstrip("?")])
        return action is not None and terminal.isupper()


def _with_end(tokens: Iterable[tuple[str, Any]]) -> Iterable[tuple[str, Any]]:
    yield from tokens
    yield END, None
