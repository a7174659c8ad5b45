"""Lists the passes of a dump with what each one did, for the outline, the lenses and the editors' own lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from omp_acc_lsp.analysis.dumps.dump import Dump
from omp_acc_lsp.dumps.diffs import compared
from omp_acc_lsp.dumps.history import Change, History, State, Step, summary
from omp_acc_lsp.dumps.matching import line_in
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.dumps.top_level import Key
from omp_acc_lsp.ide.outline import Item
from omp_acc_lsp.ir.symbols import KIND_DECLARED_BY
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import counted, shortened
from omp_acc_lsp.text.spans import Span

NO_CHANGE = "no change"
FIRST_STATE = "first state in the dump"
_TOP_MODULE = None, Key(())

Mark = Literal["changed", "unchanged", "first", "failed", "uncertain"]


class Row(NamedTuple):
    """A place in the dump, in a list of passes or in a history."""

    label: str
    description: str
    offset: int
    mark: Mark
    children: Sequence[Row] = ()


def label_of(state: State) -> str:
    return shortened(symbol_token(state.name) if state.name else state.op_name.removeprefix("builtin."), 200)


def title_of(step: Step) -> str:
    header = step.section.header
    return shortened(f"{'before ' * header.is_before}{header.pass_name}", 200) if header else ""


def mark_of(steps: Sequence[Step]) -> Mark:
    if any(step.section.is_cut_off or (step.section.header and step.section.header.has_failed) for step in steps):
        return "failed"
    if any(step.changes for step in steps):
        return "changed"
    return "first" if any(step.is_first for step in steps) else "unchanged"


def described(steps: Sequence[Step]) -> str:
    """Says what the sections show of their pass's work."""
    changes = [change for step in steps for change in step.changes]
    if mark_of(steps) == "failed":
        failure = "cut off" if any(step.section.is_cut_off for step in steps) else "failed"
        return f"{failure}; {summary(changes)}" if changes else failure
    if not changes:
        return FIRST_STATE if mark_of(steps) == "first" else NO_CHANGE
    # A section before a pass shows the work of those that ran since the last section.
    is_before = steps[0].section.header is not None and steps[0].section.header.is_before
    return f"{summary(changes)}{f' by {cause_of(changes[0])}' * is_before}"


def cause_of(change: Change) -> str:
    return change.pass_name or "a pass that is not in the dump"


def sections_with_relevance(sections: Iterable[Section]) -> Iterator[tuple[Section, bool]]:
    """Yields each section with whether leaving it out would change the history, or lose a message of the tool."""
    history = History()
    for section in sections:
        step = history.add(section)
        # A section before a pass names the cause of the next change.
        is_plain = section.header and not section.header.is_before and not section.text_of(section.output_span).strip()
        yield section, not is_plain or mark_of([step]) != "unchanged"


def _steps_of(dump: Dump) -> Iterator[Step]:
    return (dump.step(section.index) for section in dump.sections if section.header)


def _subject_of(step: Step) -> tuple[str | None, Key | None]:
    """Identifies the op that a section's pass ran on."""
    header = step.section.header
    return header.anchor_symbol if header else None, step.printed[0].key if step.printed else None


def _passes_of(dump: Dump) -> Iterator[list[Step]]:
    """Yields the sections of each pass. A nested pipeline runs all its passes on one op, and then on the next."""
    nested: dict[tuple[str, int], list[Step]] = {}
    times: Counter[object] = Counter()  # a pipeline may have a pass twice
    for _, steps in groupby(_steps_of(dump), lambda step: (step.compilation, _subject_of(step) == _TOP_MODULE)):
        for step in steps:
            title, subject = title_of(step), _subject_of(step)
            times[title, subject] += 1
            nested.setdefault((title, times[title, subject]), []).append(step)
        yield from nested.values()
        nested, times = {}, Counter()


def runs_of(dump: Dump) -> Iterator[list[Step]]:
    """Yields the neighbouring sections in which one pass ran on different ops."""
    run: list[Step] = []
    seen: set[object] = set()
    for step in _steps_of(dump):
        subject = _subject_of(step)
        if run and ((title_of(step), step.compilation) != (title_of(run[0]), run[0].compilation) or subject in seen):
            yield run
            run, seen = [], set()
        run.append(step)
        seen.add(subject)
    if run:
        yield run


def pass_rows(dump: Dump) -> list[Row]:
    """Lists the passes. Neighbours that changed nothing share one row."""
    rows = []
    for is_unchanged, group in groupby(map(_pass_row, _passes_of(dump)), lambda row: row.mark == "unchanged"):
        members = list(group)
        if is_unchanged and len(members) > 1:
            members = [Row(f"{len(members):,} passes", NO_CHANGE, members[0].offset, "unchanged", members)]
        rows += members
    return rows


def _pass_row(run: Sequence[Step]) -> Row:
    shown = next((step for step in run if mark_of([step]) in ("changed", "failed")), run[0])
    symbols = [
        Row(label_of(change.latest), summary([change]), start_of(change), "changed")
        for step in run
        for change in step.changes
    ]
    row = Row(title_of(shown), described(run), shown.section.start, mark_of(run), symbols)
    return row._replace(description=f"{symbols[0].label}: {row.description}", children=()) if len(symbols) == 1 else row


def start_of(change: Change) -> int:
    """Returns where a change shows: at the op, or if that was erased, at the header."""
    return line_in(change.after, 0).start if change.after else change.section.start


def outline_of(dump: Dump, *, with_unchanged_symbols: bool) -> list[Item]:
    """Returns an item for each pass, with one inside it for each symbol."""
    return [
        Item(
            title_of(run[0]),
            described(run),
            None,
            Span(run[0].section.start, end_of(run[-1])),
            run[0].section.header_span,
            [item for step in run for item in _symbol_items(step, with_unchanged_symbols)],
        )
        for run in runs_of(dump)
    ]


def end_of(step: Step) -> int:
    """Returns the end of the last line of a section that is not empty."""
    section = step.section
    tail = section.text_of(Span(max(section.start, section.end - 100), section.end))
    return section.end - len(tail) + len(tail.rstrip())


def _symbol_items(step: Step, with_unchanged_symbols: bool) -> Iterator[Item]:
    header, changes = step.section.header, {change.after.key: change for change in step.changes if change.after}
    assert header is not None
    first = {after.key for before, after, _ in step.transitions if before is None}
    is_alone = len(step.printed) == 1
    if not (is_alone or changes or header.anchor_symbol or with_unchanged_symbols):
        return
    for state in step.states:
        change = changes.get(state.key)
        # At module scope, the other symbols are printed only because they are in the module.
        is_subject = (
            state.name == header.anchor_symbol if header.anchor_symbol else with_unchanged_symbols and state.name
        )
        if change or is_alone or is_subject:
            detail = change.summary() if change else FIRST_STATE if state.key in first else NO_CHANGE
            start = state.span.start
            name = Span(start, start + state.content.text.find("\n") % (len(state.content.text) + 1))
            span = Span(step.section.start, end_of(step)) if is_alone else state.span
            yield Item(label_of(state), detail, KIND_DECLARED_BY.get(state.op_name), span, name, ())


class Comparison(NamedTuple):
    title: str  # the pass
    symbol: str
    before: str
    after: str


def comparison(step: Step, offset: int) -> Comparison | None:
    """Compares the symbol at `offset` with its previous state. If that is the same, it takes all that changed."""
    state = step.state_at(offset)
    changes = [change for change in step.changes if state and change.after and change.after.key == state.key]
    changes = changes or list(step.changes)
    if not changes:
        return None
    before, after = zip(*(compared(change.before, change.after) for change in changes), strict=True)
    symbol = label_of(changes[0].latest) if len(changes) == 1 else counted(len(changes), "symbol")
    return Comparison(cause_of(changes[0]), symbol, "".join(before), "".join(after))
