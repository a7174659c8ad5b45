"""Follows each symbol from section to section. Only the latest states are kept, so a dump may be streamed."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

from omp_acc_lsp.dumps.contents import Aliases, Content
from omp_acc_lsp.dumps.headers import RUN_BY, Header
from omp_acc_lsp.dumps.identity import Compilation, distance, renames
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.dumps.states import Change, State, summary
from omp_acc_lsp.dumps.top_level import FoundOp, Key, PrintedOp, in_module, op_at
from omp_acc_lsp.syntax.parser.op_scanner import MODULES

__all__ = ["Change", "History", "State", "Step", "summary"]

Scope = Mapping[Key, State]


class Transition(NamedTuple):
    """The state of an op in a section, with its previous state. Unlike in a `Change`, the two may be equal."""

    before: State | None
    after: State
    pass_name: str | None  # None if the pass between them is not in the dump, or if the dump starts with `after`


@dataclass(eq=False)
class Step:
    """What one section adds to the history."""

    section: Section
    compilation: int
    scope: Scope  # the latest state of each symbol, though perhaps as an earlier section printed it
    printed: Sequence[PrintedOp] = ()
    transitions: Sequence[Transition] = ()  # it is empty for a section that repeats the one before
    changes: Sequence[Change] = ()
    is_first: bool = False  # nothing in it was printed before, so what its pass did is unknown
    _is_alone: bool = field(default=False, repr=False)

    @cached_property
    def states(self) -> list[State]:
        start = self.section.body_start
        return [
            State(self.section, span.shifted(start), key, op_name, content, self._is_alone)
            for key, op_name, span, content in self.printed
        ]

    def state_at(self, offset: int) -> State | None:
        return next((state for state in reversed(self.states) if state.span.start <= offset <= state.span.end), None)

    def resolve(self, name: str, user: State) -> State | None:
        """Returns the declaration of a symbol that `user` mentions."""
        modules = user.key.modules
        return self.scope.get(Key(modules, name)) or self.scope.get(Key((*modules, name)))


class History:
    def __init__(self) -> None:
        self._compilation = Compilation(0)
        self._last: Step | None = None
        self._last_body = ""
        self._output = ""  # what the tool wrote after the last section
        self._aliases = Aliases()
        self._contents: dict[str, Content] = {}  # those of the last module

    def add(self, section: Section) -> Step:
        """Takes the next section of the dump."""
        header, body, last = section.header, section.body, self._last
        is_repeat = last is not None and body == self._last_body and bool(last.printed) and not last._is_alone
        if last and is_repeat:
            section.layout = last.section.layout
        output, self._output = self._output, section.text_of(section.output_span)
        if header is None or section.is_cut_off:
            return Step(section, self._compilation.number, self._compilation.scope)
        printed, is_alone = (last.printed, False) if last and is_repeat else self._split(section, body)
        if self._compilation.ends_before(header, printed, output):
            self._compilation, is_repeat = Compilation(self._compilation.number + 1), False
            printed, is_alone = self._split(section, body)
        compilation = self._compilation
        step = Step(section, compilation.number, compilation.scope, printed, _is_alone=is_alone)
        if not is_repeat:
            compilation.note(header, printed)
            self._compare(step, header)
        ran_on = (op.key for op in printed if header.anchor_symbol in (None, op.key.name, *op.key.modules))
        compilation.last_run.update(dict.fromkeys(ran_on, header))
        self._last, self._last_body = step, body
        return step

    def _split(self, section: Section, body: str) -> tuple[list[PrintedOp], bool]:
        """Returns the ops of a section, and whether they are printed without their module."""
        ops = [op_at(body, span) for span in section.layout.ops]
        if len(ops) > 1 or ops[0].op_name not in MODULES:
            aliases = Aliases(section.layout.aliases)
            return [self._alone(op, Content(body[slice(*op.span)], aliases)) for op in ops], True
        if section.layout.aliases != self._aliases.text:
            self._aliases, self._contents = Aliases(section.layout.aliases), {}
        known, path = self._contents, self._path_of(ops[0])
        printed = list(in_module(body, ops[0], path, lambda text: known.get(text) or Content(text, self._aliases)))
        self._contents = {op.content.text: op.content for op in printed}
        return printed, bool(path)

    def _path_of(self, module: FoundOp) -> tuple[str, ...]:
        """Returns where a module that is printed alone belongs. That is nowhere for the outermost one."""
        known = (key.modules for key in self._compilation.scope if key.is_module and key.modules[-1:] == (module.name,))
        return next(known, (module.name,) if module.name and module.op_name != "builtin.module" else ())

    def _alone(self, op: FoundOp, content: Content) -> PrintedOp:
        """Finds the op in its module. If nested modules have its name too, it is taken for the most similar."""
        scope = self._compilation.scope
        paths = self._compilation.module_paths
        candidates = [state for path in paths if op.name and (state := scope.get(Key(path, op.name)))]
        if len(candidates) > 1:
            candidates.sort(
                key=lambda state: (
                    state.content.fingerprint != content.fingerprint,
                    distance(state.content.op_counts, content.op_counts),
                )
            )
        if not candidates:
            return PrintedOp(Key((), op.name, 0 if op.name else -1), op.op_name, op.span, content)
        earlier = candidates[0].content
        is_same = earlier.text == content.text and earlier.aliases.text == content.aliases.text
        return PrintedOp(candidates[0].key, op.op_name, op.span, earlier if is_same else content)

    def _compare(self, step: Step, header: Header) -> None:
        compilation, first = self._compilation, step.printed[0].key
        old = compilation.scope
        # An op without a symbol cannot be recognised when it is printed alone.
        states = {state.key: state for state in step.states if state.key.number >= 0}
        inside = (key for key in old if key.modules[: len(first.modules)] == first.modules) if first.is_module else ()
        gone = {key: old[key] for key in inside if key not in states}
        renamed = renames(list(gone.values()), [op for op in step.printed if op.key not in old])
        is_complete = first.is_module and first in old
        transitions = []
        for key, state in states.items():
            before = old.get(key) or renamed.get(key)
            pass_name = self._pass_name(header, before.key if before else first) if before or is_complete else None
            transitions.append(Transition(before, state, pass_name))
        step.transitions = transitions
        step.is_first = not is_complete and not any(before for before, _, _ in transitions)
        step.changes = list(_changes(step, header, is_complete=is_complete))
        if is_complete:
            kept = {state.key for state in renamed.values()}
            erased = (state for key, state in gone.items() if key not in kept)
            step.changes += (Change(state, None, self._pass_name(header, first), step.section) for state in erased)
        if not first.is_module and (step.changes or step.is_first):
            step.scope = compilation.scope = _updated(old, states)
        if first.is_module:
            step.scope = compilation.scope = {key: state for key, state in old.items() if key not in gone} | states
            compilation.module_paths = [(), *(key.modules for key in step.scope if key.is_module and key.modules)]
            compilation.has_module |= not first.modules

    def _pass_name(self, header: Header, key: Key) -> str | None:
        """Returns the pass that made an op what it is. A section before a pass shows the work of the one before."""
        if not header.is_before:
            return header.pass_name
        if header.flag in RUN_BY:
            return RUN_BY[header.flag]
        earlier = self._compilation.last_run.get(key)
        return earlier.pass_name if earlier and earlier.is_before else None


def _changes(step: Step, header: Header, *, is_complete: bool) -> Iterator[Change]:
    for before, after, pass_name in step.transitions:
        if not (_differ(before.content, after.content) if before else is_complete):
            continue
        change = Change(before, after, pass_name, step.section)
        # One invalid op puts its whole module into generic form.
        is_suspect = header.has_failed and (after.is_alone or (after.name and header.anchor_symbol == after.name))
        if not change.is_in_other_form or is_suspect or change.added or change.removed:
            yield change


def _updated(scope: Scope, states: dict[Key, State]) -> Scope:
    """Returns a scope with newer states. Each step keeps its own, so most share all but the latest few states."""
    recent, older = scope.maps if isinstance(scope, ChainMap) else ({}, scope)
    if len(recent) ** 2 > len(older):
        recent, older = {}, {**older, **recent}
    return ChainMap({**recent, **states}, cast("dict[Key, State]", older))


def _differ(one: Content, other: Content) -> bool:
    return one is not other and one.fingerprint != other.fingerprint
