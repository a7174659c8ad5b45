"""Extracts a symbol from a dump, where the declarations that it needs may be in many sections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dumps.contents import Aliases, Content, has_pretty_locations
from omp_acc_lsp.dumps.history import State, Step
from omp_acc_lsp.dumps.top_level import Key
from omp_acc_lsp.rewrite.extraction import ExtractionError, extracted
from omp_acc_lsp.text.lines import skip_spaces

_INDENTATION = "  "


class Surroundings:
    """The module of a state, as far as the dump shows it."""

    def __init__(self, state: State, step: Step) -> None:
        self.state = state
        self._scope = {**step.scope, state.key: state}
        self._compilation = step.compilation
        self.is_complete = not state.is_alone

    def add(self, later: Step) -> None:
        """Takes what is still missing from a later section. Those up to the next module are needed."""
        if later.compilation != self._compilation:
            self.is_complete = True
        elif not self.is_complete:
            for state in later.states:
                self._scope.setdefault(state.key, state)
            self.is_complete = any(state.key == Key(()) for state in later.states)

    def extracted(self, release: str | Registry) -> str:
        """Raises `ExtractionError`."""
        if self.state.key.name is None:
            raise ExtractionError("this op is not in a function or another symbol")
        states = (self.state, *self._scope.values())
        source = next((state for state in states if state.content.aliases.text or not state.is_alone), self.state)
        aliases, start = source.content.aliases, 0
        parts: list[str] = []
        for key, text in _module(self._scope, (), aliases):
            start = sum(map(len, parts)) if key == self.state.key else start
            parts.append(f"{text}\n")
        body = "".join(parts)
        definitions = aliases.needed_by(body)
        analysis = Analysis(f"{definitions}{body}{source.section.layout.resources}", release)
        op = analysis.snapshot.op_at(len(definitions) + skip_spaces(body, start))
        if op is None:
            raise ExtractionError("this op cannot be read")
        return extracted(analysis.snapshot, op)


def _module(scope: Mapping[Key, State], path: tuple[str, ...], aliases: Aliases) -> Iterator[tuple[Key | None, str]]:
    own = scope.get(Key(path))
    head, _, tail = (_text(own.content, aliases, len(path)) if own else "module {\n}").partition("\n")
    yield None, head
    for key, state in scope.items():
        if key.is_module and key.modules and key.modules[:-1] == path:
            yield from _module(scope, key.modules, aliases)
        elif key.modules == path and not key.is_module:
            yield key, _text(state.content, aliases, len(path) + 1)
    yield None, tail


def _text(content: Content, aliases: Aliases, depth: int) -> str:
    if content.aliases.text not in ("", aliases.text) or has_pretty_locations(content.text):
        content = Content(content.self_contained, aliases)
    return "\n".join(_indented(content.unindented.split("\n"), depth))


def _indented(lines: Iterable[str], depth: int) -> Iterator[str]:
    return (_INDENTATION * depth + line if line else line for line in lines)
