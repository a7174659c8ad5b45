"""The command `omp-acc-lsp history`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from typing import Any, NamedTuple

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.dumps.subjects import Candidate
from omp_acc_lsp.analysis.reporting.settings import Settings, SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.dumps.reading import CheckedStep, checked_steps, no_sections, sections_of
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, SUCCESS, print_error
from omp_acc_lsp.cli.reports import CheckedFile, json_row
from omp_acc_lsp.cli.symbols import no_such_symbol
from omp_acc_lsp.cli.text_report import TextReport, has_color
from omp_acc_lsp.dumps.contents import op_name_on
from omp_acc_lsp.dumps.diffs import unified
from omp_acc_lsp.dumps.history import Change, State, Step
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import counted, printable


class Query(NamedTuple):
    symbol: str | None = None
    op: str | None = None
    with_diffs: bool = False


class _Entry(NamedTuple):
    """What one pass did to one symbol."""

    step: Step
    state: State
    pass_name: str | None
    change: Change | None  # None if the symbol only has new faults
    faults: Sequence[CheckedFile]


def history(name: str, release: str | Registry | None, query: Query, format_name: str, color: str) -> int:
    try:
        settings = settings_for(inputs.settings_folder(name)).with_release(release)
        with inputs.opened_unless_tree(name) as source:
            reader = _Reader(name, query)
            events = reader.events(sections_of(name, source), settings)
            if format_name == "json":
                _print_json(_row(event, query) for event in events if isinstance(event, _Entry))
            else:
                _print_text(events, query, TextReport(has_color(color)))
                sys.stdout.flush()
                print(reader.summary(), file=sys.stderr)
    except (SettingsError, inputs.UnreadableError) as error:
        print_error(error)
        return BAD_USAGE
    return SUCCESS


class _Reader:
    def __init__(self, name: str, query: Query) -> None:
        self._name, self._query = name, query
        self._symbol = query.symbol and query.symbol.removeprefix("@")
        self._names = {self._symbol}  # with those that passes gave it
        self._known: set[str] = set()
        self._sections = self._changed = 0

    def events(self, sections: Iterator[Section], settings: Settings) -> Iterator[_Entry | CheckedFile]:
        """Yields the entries, and what the tool wrote between them."""
        for checked in checked_steps(sections, settings, self._is_wanted):
            self._sections += checked.step.section.header is not None
            self._known.update(filter(None, (one.after.name for one in checked.step.transitions)))
            entries = list(self._entries(checked))
            self._changed += any(entry.change for entry in entries)
            yield from entries
            yield from checked.notices
        if not self._sections:
            raise no_sections(self._name)
        if self._symbol and self._symbol not in self._known:
            raise no_such_symbol(self._name, self._symbol, self._known)

    def _is_wanted(self, candidate: Candidate) -> bool:
        return self._follows(candidate.state, candidate.former_name)

    def _follows(self, state: State, former_name: str | None) -> bool:
        if not self._symbol:
            return True
        if former_name in self._names:
            self._names.add(state.name)
        return state.name in self._names or self._symbol in state.key.modules

    def _entries(self, checked: CheckedStep) -> Iterator[_Entry]:
        step, op = checked.step, self._query.op
        entries = {
            change.latest.key: _Entry(step, change.latest, change.pass_name, change, [])
            for change in step.changes
            if self._follows(change.latest, change.former_name)
        }
        for candidate, fault in checked.faults:
            state, header = candidate.state, step.section.header
            pass_name = candidate.pass_name or (header.pass_name if header and not header.is_before else None)
            entry = entries.get(state.key) or _Entry(step, state, pass_name, None, [])
            entries[state.key] = entry._replace(faults=[*entry.faults, fault])
        return (entry for entry in entries.values() if op is None or _concerns(entry, op))

    def summary(self) -> str:
        subject = " and ".join(filter(None, (self._symbol, self._query.op))) or "something"
        return printable(f"{self._changed:,} of {counted(self._sections, 'section')} changed {subject}")


def _concerns(entry: _Entry, op: str) -> bool:
    if any(op_name_on(fault.buffer.line(0)) == op for fault in entry.faults):
        return True
    change = entry.change
    if change is None or not any(op in state.content.op_counts for state in (change.before, change.after) if state):
        return False
    return op in change.added or op in change.removed or op in change.modified


def _row(entry: _Entry, query: Query) -> dict[str, Any]:
    change, section = entry.change, entry.step.section
    added, removed, modified = (change.added, change.removed, change.modified) if change else [Counter[str]()] * 3
    return {
        "file": section.file,
        "line": section.line + 1,
        "pass": entry.pass_name,
        "symbol": entry.state.name,
        "added": dict(sorted(added.items())),
        "removed": dict(sorted(removed.items())),
        "new_findings": [json_row(fault, fault.diagnostics[0]) for fault in entry.faults],
        "modified": dict(sorted(modified.items())),
        "renamed_from": change and change.former_name,
        "failed": bool(section.header and section.header.has_failed),
        "compilation": entry.step.compilation + 1,
        **({"diff": unified(change) if change else ""} if query.with_diffs else {}),
    }


def _print_json(rows: Iterable[dict[str, Any]]) -> None:
    """Prints each row as it comes. The array is closed even if the input then fails."""
    separator = "["
    try:
        for row in rows:
            print(separator, indent(json.dumps(row, indent=2), "  "), sep="\n", end="")
            separator = ","
    finally:
        print("\n]" if separator == "," else "[]")


def _print_text(events: Iterable[_Entry | CheckedFile], query: Query, report: TextReport) -> None:
    compilation = 0
    for event in events:
        if isinstance(event, CheckedFile):
            report.print_all([event])
            continue
        if event.step.compilation != compilation:
            compilation = event.step.compilation
            print(report.styled(f"\nCompilation {compilation + 1}", "bold"))
        section, name = event.step.section, event.state.name
        subject = symbol_token(name) if name else event.state.op_name
        title = report.styled(printable(f"{event.pass_name or 'a pass that is not shown'} {subject}"), "bold")
        print(f"{printable(section.file)}:{section.line + 1}: {title}: {printable(_summary(event))}")
        if event.change and query.with_diffs:
            for line in unified(event.change).splitlines():
                print(report.styled(printable(line), line[0]) if line[:1] in ("-", "+", "@") else printable(line))
            print()
        report.print_all(event.faults)
        sys.stdout.flush()  # the compiler at the other end of a pipe may take minutes


def _summary(entry: _Entry) -> str:
    if entry.change is None:
        return counted(len(entry.faults), "new finding")
    change, ops = entry.change, entry.change.summary().replace("`", "")
    if change.former_name:
        return f"renamed from {symbol_token(change.former_name)}" + f"; {ops}" * bool(change.added or change.removed)
    return ops if change.before and change.after else f"{'created' if change.after else 'erased'}; {ops}"
