"""What is analysed in a dump: one top-level op, with as much of its module as the rules read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dumps.contents import Content, digest, with_blank_locations
from omp_acc_lsp.dumps.history import State, Step
from omp_acc_lsp.dumps.top_level import Key
from omp_acc_lsp.ir.symbols import GLOBAL

# No rule reads the body of these when it checks their users.
_READ_IN_OUTLINE = (*FUNCTIONS, *GLOBAL.declared_by)


class Subject(NamedTuple):
    """An op with what its rules read. It refers to no section, so that a streamed dump is not kept in memory."""

    symbol: str | None
    content: Content
    needs: tuple[tuple[Key, Content], ...]  # the declarations of the symbols that it mentions
    modules: tuple[Content, ...]  # those around it, outermost first; there are none before a module is printed
    is_alone: bool
    is_midway: bool  # the pass ran on one op, and may not have reached the others yet

    @property
    def identity(self) -> bytes:
        """This is equal for two subjects that have the same faults."""
        contents = (self.content, *(content for _, content in self.needs), *self.modules)
        return digest(b"".join(content.fingerprint for content in contents).hex())

    @property
    def nameless_identity(self) -> bytes | None:
        """The same without the name of an omp or acc declaration. flang repeats a few privatizers under many names."""
        text = self.content.text
        if self.needs or not text.lstrip().startswith(("omp.", "acc.")) or len(self.content.mentions) != 1:
            return None
        nameless = self.content.self_contained.replace(f"@{self.symbol} ", "@ ", 1)
        return digest(nameless + b"".join(module.fingerprint for module in self.modules).hex())

    def module(self, default: str) -> tuple[str, list[int]]:
        """Returns a module to analyse, and where the op and each of its needs start there."""
        own = with_blank_locations(self.content.text)
        wrappers = [module.self_contained.partition("\n") for module in self.modules] or [(default, "", "}")]
        parts = [self.content.aliases.needed_by(own) + "\n".join(head for head, _, _ in wrappers)]
        parts += [*(content.self_contained for _, content in self.needs), own]
        starts = [len(parts[0]) + 1]
        for part in parts[1:-1]:
            starts.append(starts[-1] + len(part) + 1)
        return "\n".join([*parts, *(tail for _, _, tail in reversed(wrappers)), ""]), [starts[-1], *starts[:-1]]


class Candidate(NamedTuple):
    """A state that must be checked, since its faults may differ from those of the previous one."""

    state: State
    subject: Subject
    before: Subject | None
    before_in_module: Subject | None  # the last that was printed around a pass on its whole module
    pass_name: str | None
    former_name: str | None
    is_first: bool  # the dump does not show how the op came to be so


class Subjects:
    """Follows the steps of a dump in order, and picks the states that need a check."""

    def __init__(self) -> None:
        self._compilation = 0
        self._last: dict[Key, Subject] = {}
        self._last_in_module: dict[Key, Subject] = {}

    def in_step(self, step: Step) -> list[Candidate]:
        if step.compilation != self._compilation:
            self._compilation, self._last, self._last_in_module = step.compilation, {}, {}
        found = []
        for earlier, state, pass_name in step.transitions:
            subject, key = _subject(state, step), earlier.key if earlier else None
            before, in_module = (self._last.pop(key), self._last_in_module.pop(key, None)) if key else (None, None)
            if before is None or before.is_midway > subject.is_midway or before.identity != subject.identity:
                former_name, is_first = earlier.name if earlier else None, not (earlier or pass_name)
                found.append(Candidate(state, subject, before, in_module, pass_name, former_name, is_first))
            self._last[state.key] = subject
            if latest := in_module if subject.is_midway else subject:
                self._last_in_module[state.key] = latest
        return found


def _subject(state: State, step: Step) -> Subject:
    path = state.key.modules
    around = (step.scope.get(Key(path[:depth])) for depth in range(len(path) + (not state.key.is_module)))
    modules = tuple(module.content for module in around if module)
    needs = (
        (one.key, one.content.outline if one.op_name in _READ_IN_OUTLINE else one.content)
        for one in _needs(state, step)
    )
    is_midway = state.is_alone or bool(step.section.header and step.section.header.anchor_symbol)
    return Subject(state.name, state.content, tuple(needs), modules, state.is_alone, is_midway)


def _needs(state: State, step: Step) -> Iterator[State]:
    key = state.key
    if key.is_module:
        return
    # Earlier ops without a symbol may define its operands, and an earlier one with its symbol makes it a duplicate.
    earlier = [key._replace(number=number) for number in range(key.name is None, key.number)]
    mentioned = (Key(key.modules, name) for name in state.content.mentions if name != key.name)
    yield from filter(None, map(step.scope.get, (*mentioned, *earlier)))
