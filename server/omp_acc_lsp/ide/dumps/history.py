"""Follows one op or symbol through the states of a dump."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from omp_acc_lsp.analysis.dumps.dump import Dump
from omp_acc_lsp.dumps.contents import op_name_on
from omp_acc_lsp.dumps.diffs import compared
from omp_acc_lsp.dumps.history import Change, State, Step
from omp_acc_lsp.dumps.layout import opens_region
from omp_acc_lsp.dumps.matching import counterpart, line_in
from omp_acc_lsp.ide.dumps.passes import FIRST_STATE, Row, cause_of, label_of, start_of, title_of
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, symbol_path
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

_SYMBOL = re.compile(rf"{QUOTED}|({SYMBOL_NAME})")
_UNCERTAIN = "this may be another op: the match is not certain"


def symbol_at(text: str, offset: int) -> tuple[str, Span] | None:
    """Returns the name and the span of the symbol under the cursor."""
    for match in _SYMBOL.finditer(text, *line_around(text, offset)):
        if match[1] and match.start() <= offset <= match.end():
            return symbol_path(match[1])[0], Span(*match.span())
    return None


def declaration_of(step: Step, offset: int) -> State | None:
    """Returns the latest state of the symbol that is named at `offset`, which an earlier section may have printed."""
    section, user = step.section, step.state_at(offset)
    symbol = symbol_at(section.text, offset - section.start)
    return step.resolve(symbol[0], user) if user and symbol else None


def name_in(state: State) -> int:
    """Returns the offset of the name that a state declares, or else of its start."""
    names = (match for match in _SYMBOL.finditer(state.content.text) if match[1])
    own = next((match.start() for match in names if symbol_path(match[1])[0] == state.name), None)
    return line_in(state, 0).start if own is None else state.span.start + own


def _line_of(state: State, offset: int) -> int:
    return state.content.text.count("\n", 0, offset - state.span.start)


class Subject:
    """An op inside a symbol, or the symbol itself, with the changes of that symbol."""

    def __init__(self, dump: Dump, state: State, offset: int, checkpoint: Callable[[], None]) -> None:
        self._dump, self._state, self._checkpoint = dump, state, checkpoint
        line = 0 if state.key.is_module else _line_of(state, offset)
        self._op = op_name_on(state.content.text.split("\n")[line]) if line else None
        self._line = line if self._op else 0
        changes = dump.history_of(state)
        self._earlier = [change for change in changes if change.section.index <= state.section.index]
        self._later = changes[len(self._earlier) :]

    @staticmethod
    def at(dump: Dump, offset: int, checkpoint: Callable[[], None]) -> Subject | None:
        """Takes the symbol that is named at `offset`, or else the op on its line. A header stands for its op."""
        step = dump.step(dump.section_at(offset).index)
        if declaration := declaration_of(step, offset):
            return Subject(dump, declaration, declaration.span.start, checkpoint)
        if state := step.state_at(offset):
            return Subject(dump, state, offset, checkpoint)
        anchor = step.section.header and step.section.header.anchor_symbol
        state = next((state for state in step.states if not anchor or state.name == anchor), None)
        return state and Subject(dump, state, state.span.start, checkpoint)

    @property
    def title(self) -> str:
        return f"`{self._op}` in {label_of(self._state)}" if self._op else label_of(self._state)

    def history(self) -> list[Row]:
        return [*reversed(list(self._backwards())), *self._forwards()]

    def following(self) -> Row | None:
        return next(self._forwards(), None)

    def preceding(self) -> Row | None:
        rows = self._backwards()
        own = next(rows)
        if (row := next(rows, None)) or not (self._earlier and (before := self._earlier[-1].before)):
            return row
        # The op is not in the previous state, so the cursor goes to its symbol there.
        return Row(own.label, f"{own.description}, which is not here yet", line_in(before, 0).start, own.mark)

    def _forwards(self) -> Iterator[Row]:
        line, is_certain = self._line, True
        for change in self._later:
            self._checkpoint()
            before, after = change.before, change.after
            match = before and after and counterpart(before, line_in(before, line).start, after)
            if not (after and match):
                row = Row(
                    cause_of(change), f"removed `{self._op}`" if self._op else "erased it", start_of(change), "changed"
                )
                yield _doubted(row, is_certain)
                return
            is_certain &= match.is_confident
            line, previous = _line_of(after, match.span.start), line
            yield _doubted(self._row(change, previous, line), is_certain)

    def _backwards(self) -> Iterator[Row]:
        """Yields the row of the current state first."""
        state, line, is_certain = self._state, self._line, True
        for change in reversed(self._earlier):
            self._checkpoint()
            before, after = change.before, change.after or state
            match = before and counterpart(after, line_in(after, line).start, before)
            if not (before and match):
                description = f"created `{self._op}`" if self._op else "created it"
                yield _doubted(Row(cause_of(change), description, line_in(after, line).start, "changed"), is_certain)
                return
            previous = _line_of(before, match.span.start)
            yield _doubted(self._row(change, previous, line), is_certain)
            state, line, is_certain = before, previous, is_certain and match.is_confident
        state = self._dump.first_state(state) if state.key.number >= 0 else state
        title = title_of(self._dump.step(state.section.index))
        yield _doubted(Row(title, FIRST_STATE, line_in(state, line).start, "first"), is_certain)

    def _row(self, change: Change, old_line: int, new_line: int) -> Row:
        assert change.after is not None
        row = Row(cause_of(change), change.summary(), line_in(change.after, new_line).start, "changed")
        if not self._op:
            return row
        old, new = (text.split("\n") for text in compared(change.before, change.after))
        if _op_text(old, old_line) == _op_text(new, new_line):
            return row._replace(description="changed other ops", mark="unchanged")
        if old[old_line].strip() == new[new_line].strip():
            return row._replace(description="changed ops inside it")
        return row._replace(description=f"changed `{op_name_on(new[new_line]) or self._op}`")


def _op_text(lines: Sequence[str], first: int) -> list[str]:
    """Returns the lines of the op that starts on line `first`, without their indentation."""
    found, depth = [], 0
    for line in map(str.strip, lines[first:]):
        found.append(line)
        depth += opens_region(line) - line.startswith("}")
        if depth <= 0:
            break
    return found


def _doubted(row: Row, is_certain: bool) -> Row:
    return row if is_certain else row._replace(description=f"{row.description}; {_UNCERTAIN}", mark="uncertain")
