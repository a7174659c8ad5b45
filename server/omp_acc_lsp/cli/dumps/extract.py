"""The command `omp-acc-lsp extract`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.dumps.extraction import Surroundings
from omp_acc_lsp.analysis.dumps.faults import is_misprinted
from omp_acc_lsp.analysis.reporting.settings import SettingsError, settings_for
from omp_acc_lsp.cli import inputs
from omp_acc_lsp.cli.dumps.reading import no_sections, sections_of
from omp_acc_lsp.cli.exit_codes import BAD_USAGE, FOUND_ERRORS, SUCCESS, print_error
from omp_acc_lsp.cli.reports import CheckedFile
from omp_acc_lsp.cli.symbols import declared_symbols, no_such_symbol, snapshot_of
from omp_acc_lsp.cli.text_report import print_refusal
from omp_acc_lsp.dumps.history import History, State, Step
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.rewrite.extraction import ExtractionError, declarations_of, extracted
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import did_you_mean, nearest, printable, quoted


class Point(NamedTuple):
    """Which state of a symbol to take from a dump. By default it is the last."""

    after: str | None = None
    before: str | None = None
    line: int | None = None


def extract(name: str, release: str | Registry | None, symbol: str, point: Point) -> int:
    symbol = symbol.removeprefix("@")
    try:
        release = release or settings_for(inputs.settings_folder(name)).release
        with inputs.opened_unless_tree(name) as source:
            if source is None or source.is_dump or any(point):
                text = _Search(name, symbol, point).in_sections(sections_of(name, source)).extracted(release)
            else:
                text = _from_module(name, Analysis(inputs.decode(name, source.whole()).text, release), symbol)
    except (SettingsError, inputs.UnreadableError, ExtractionError) as error:
        print_error(error)
        return BAD_USAGE
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    # A bug report wants the faulty IR, so it is printed all the same.
    result = Analysis(text, release)
    errors = [found for found in result.diagnostics if found.severity is Severity.ERROR or is_misprinted(found)]
    print_refusal(CheckedFile("<output>", result.buffer, errors))
    if any(map(is_misprinted, errors)):
        _note("LLVM can read this IR if it is printed with --mlir-print-op-generic")
    return FOUND_ERRORS if errors else SUCCESS


def _from_module(name: str, analysis: Analysis, symbol: str) -> str:
    snapshot = snapshot_of(name, analysis)
    found = declarations_of(snapshot, symbol)
    if not found:
        raise no_such_symbol(name, symbol, declared_symbols(snapshot))
    if len(found) > 1:
        line = analysis.buffer.line_of(snapshot.span_of(found[0].place).start) + 1
        _note(f"{name} has {len(found)} symbols of that name; this is the one at line {line}")
    return extracted(snapshot, found[0])


def _note(text: str) -> None:
    print(printable(f"note: {text}"), file=sys.stderr)


class _Search:
    """Keeps the best state so far while a dump streams by."""

    def __init__(self, name: str, symbol: str, point: Point) -> None:
        self._name, self._symbol, self._point = name, symbol, point
        self._names = {symbol}  # with those that passes gave it
        self._known: set[str] = set()
        self._passes: set[str] = set()
        self._latest: tuple[State, Step] | None = None
        self._found: Surroundings | None = None
        self._awaits_result = False  # the pass has started, and the dump may show only what the next one is given
        self._runs: list[int] = []  # the lines of the sections that fit

    def in_sections(self, sections: Iterator[Section]) -> Surroundings:
        history = History()
        for section in sections:
            is_past = self._point.line is not None and section.line >= self._point.line
            if is_past and (self._found is None or self._found.is_complete):
                break
            step = history.add(section)
            if self._found:
                self._found.add(step)
            if not is_past:
                self._consider(step)
        pass_name, symbol = self._point.after or self._point.before, quoted(symbol_token(self._symbol))
        if not self._passes and self._point.line is None:
            raise no_sections(self._name)
        if self._symbol not in self._known:
            raise no_such_symbol(self._name, self._symbol, self._known)
        if self._found is None:
            meant = None if pass_name in self._passes else nearest(pass_name or "", self._passes)
            when = f"{'after' if self._point.after else 'before'} {quoted(pass_name or '')}"
            raise inputs.UnreadableError(self._name, f"no section shows {symbol} {when}{did_you_mean(meant)}")
        if pass_name and len(self._runs) > 1:
            earlier = f"--line {self._runs[0]} takes the first"
            _note(f"{quoted(pass_name)} ran {len(self._runs)} times on {symbol}; this is the last, and {earlier}")
        return self._found

    def _consider(self, step: Step) -> None:
        header, point = step.section.header, self._point
        if header is None:
            return
        self._passes.add(header.pass_name)
        self._known.update(filter(None, (one.after.name for one in step.transitions)))
        self._names.update(one.symbol for one in step.changes if one.symbol and one.former_name in self._names)
        states = (state for state in step.states if state.key.name in self._names)
        state = min(states, key=lambda state: len(state.key.modules), default=None)
        earlier = self._latest if self._latest and self._latest[1].compilation == step.compilation else None
        self._latest = (state, step) if state else earlier
        pass_name = point.after or point.before
        is_the_pass = (
            (pass_name or "").removeprefix("--") in (header.flag or header.name, header.name)
            and (header.anchor_symbol in (None, *self._names) or bool(state and state.key.modules))
            and bool(state or step.section.is_cut_off)
        )
        if point.before:
            chosen = (self._latest if header.is_before else earlier) if is_the_pass else None
        else:
            is_result = (self._awaits_result and earlier) if header.is_before else is_the_pass
            chosen = (state, step) if state and (is_result or pass_name is None) else None
        if state:
            self._awaits_result = is_the_pass and header.is_before
        if chosen:
            self._found = Surroundings(*chosen)
            if (line := chosen[1].section.line + 1) not in self._runs[-1:]:
                self._runs.append(line)
