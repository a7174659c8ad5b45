"""A dump that is open in an editor. Each section is read only when it is first asked about."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from omp_acc_lsp.analysis.dumps.extraction import Surroundings
from omp_acc_lsp.analysis.dumps.faults import Checker
from omp_acc_lsp.analysis.dumps.notices import notices_in
from omp_acc_lsp.analysis.dumps.subjects import Candidate, Subjects
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.dumps.history import Change, History, State, Step
from omp_acc_lsp.dumps.sections import Section, sections_in
from omp_acc_lsp.rules.findings import Diagnostic


class Dump:
    def __init__(self, text: str, settings: Settings, earlier: Dump | None = None) -> None:
        """What `earlier` has found out about any op is kept, wherever that op is now."""
        self.text = text
        self.settings = settings
        # This is called now and then with the share of the dump that is behind. It may raise, and no work is lost.
        self.on_progress: Callable[[float], None] | None = None
        self._checker: Checker = earlier._checker if earlier and earlier.settings == settings else Checker(settings)
        self._history, self._subjects = History(), Subjects()
        self._steps: list[Step] = []
        self._candidates: list[list[Candidate]] = []
        self._diagnostics: dict[int, list[Diagnostic]] = {}

    @cached_property
    def sections(self) -> list[Section]:
        return sections_in(self.text)

    def section_at(self, offset: int) -> Section:
        return self.sections[max(bisect_right(self.sections, offset, key=lambda section: section.start) - 1, 0)]

    def step(self, index: int) -> Step:
        """Compares the sections up to this one, which parses nothing."""
        while len(self._steps) <= index:
            self._tell(len(self._steps))
            self._steps.append(self._history.add(self.sections[len(self._steps)]))
        return self._steps[index]

    def _tell(self, index: int) -> None:
        if self.on_progress:
            self.on_progress(self.sections[index].start / len(self.text))

    def diagnostics(self, index: int) -> list[Diagnostic]:
        """Returns the faults that first appear in a section, and what the tool wrote after it."""
        if index not in self._diagnostics:
            step = self.step(index)
            while len(self._candidates) <= index:
                self._tell(len(self._candidates))
                self._candidates.append(self._subjects.in_step(self._steps[len(self._candidates)]))
            self._checker.on_progress = lambda _: self._tell(index)
            following = self.sections[index + 1] if index + 1 < len(self.sections) else None
            found = [one for candidate in self._candidates[index] for one in self._checker.new_in(candidate, step)]
            found += notices_in(step.section, following, self.settings)
            self._diagnostics[index] = sorted(found, key=lambda diagnostic: diagnostic[:4])
        return self._diagnostics[index]

    def history_of(self, state: State) -> list[Change]:
        """Returns every change of a symbol in its compilation, under whichever name."""
        return [*reversed(list(self._changes(state, forward=False))), *self._changes(state, forward=True)]

    def first_state(self, state: State) -> State:
        """Returns a symbol as its compilation first prints it under that name."""
        steps = (step for step in self._steps if step.compilation == self._steps[state.section.index].compilation)
        return next(one.after for step in steps for one in step.transitions if one.after.key == state.key)

    def _changes(self, state: State, *, forward: bool) -> Iterator[Change]:
        key, own = state.key, state.section.index
        for index in range(own + 1, len(self.sections)) if forward else range(own, -1, -1):
            if (step := self.step(index)).compilation != self.step(own).compilation:
                return
            for change in step.changes:
                near, far = (change.before, change.after) if forward else (change.after, change.before)
                if near and near.key == key:
                    yield change
                    if far is None:
                        return
                    key = far.key
                    break

    def extracted(self, state: State) -> str:
        """Returns a module with a symbol and all that it needs. Raises `ExtractionError`."""
        surroundings = Surroundings(state, self.step(state.section.index))
        for index in range(state.section.index + 1, len(self.sections)):
            if surroundings.is_complete:
                break
            surroundings.add(self.step(index))
        return surroundings.extracted(self.settings.release)
