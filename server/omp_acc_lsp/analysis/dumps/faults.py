"""Finds the faults of a state, and which of them the state before did not have."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.analysis.dumps.recent import RecentAnalyses
from omp_acc_lsp.analysis.dumps.subjects import Candidate, Subject
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.dumps.contents import digest, op_name_on
from omp_acc_lsp.dumps.headers import RUN_BY
from omp_acc_lsp.dumps.history import Step
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.text.lines import line_around, line_end
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Related, Span

_MAX_CACHED = 50_000
# Until a module is printed, an op may be in either of these. The name of a compiler marks the text as its output.
_HOST_MODULE = 'module attributes {llvm.ident = ""} {'
_DEVICE_MODULE = 'module attributes {llvm.ident = "", omp.is_target_device = true} {'
_NUMBERED = re.compile(r"[%^][\w$.#-]+|(?<=[#!])[\w$-]+(?![\w$.<-])|\bline \d+|\s+")


class Fault(NamedTuple):
    diagnostic: Diagnostic  # with offsets from the start of the op
    declarations: tuple[tuple[int, Related], ...]  # notes in the subject's needs, each with the index of the need
    # What identifies it in another state, from the most exact to the least.
    descriptions: tuple[tuple[str, ...], ...]
    is_certain: bool = True  # false if it may be due to what the dump does not show


class Checker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.on_progress: Callable[[float], None] | None = None
        # For each subject's identity, a digest of the text that was analysed, and its faults.
        self._cache: dict[bytes, tuple[bytes, list[Fault]]] = {}
        self._clean: set[bytes] = set()  # the `nameless_identity` of each subject without faults
        self._recent = RecentAnalyses(settings.release)

    def new_in(self, candidate: Candidate, step: Step) -> list[Diagnostic]:
        """Returns the faults that a state is the first to have, with offsets in the dump."""
        if not self._new(candidate, needs_offsets=False):
            return []
        found = self._new(candidate, needs_offsets=True)
        return [_placed(fault, _origin(candidate, step, was_unseen), candidate, step) for fault, was_unseen in found]

    def _new(self, candidate: Candidate, *, needs_offsets: bool) -> list[tuple[Fault, bool]]:
        """Returns each new fault, with whether it was there before but could not be reported."""
        faults = [fault for fault in self._faults(candidate.subject, needs_offsets) if fault.is_certain]
        if not faults or candidate.before is None:
            return [(fault, False) for fault in faults]
        earlier = self._faults(candidate.before)
        faults = _without(faults, [fault for fault in earlier if fault.is_certain])
        if faults and candidate.subject.modules and not candidate.before.modules:
            # Only now is it known what module the earlier state was in.
            in_module = self._faults(candidate.subject._replace(content=candidate.before.content))
            earlier = [*earlier, *(fault._replace(is_certain=False) for fault in _without(in_module, earlier))]
        introduced = _without(faults, [fault for fault in earlier if not fault.is_certain])
        unseen = [fault for fault in faults if fault not in introduced]
        if unseen and candidate.before_in_module:
            unseen = _without(unseen, self._faults(candidate.before_in_module))
        return [*((fault, False) for fault in introduced), *((fault, True) for fault in unseen)]

    def _faults(self, subject: Subject, needs_offsets: bool = False) -> list[Fault]:
        identity, nameless = subject.identity, subject.nameless_identity
        if nameless in self._clean:
            return []
        known = self._cache.get(identity)
        if known is None or (needs_offsets and known[0] != digest(subject.content.text)):
            if len(self._cache) >= _MAX_CACHED:
                self._cache.clear()
                self._clean.clear()
            known = self._cache[identity] = digest(subject.content.text), self._in_any_module(subject)
            if nameless and not known[1]:
                self._clean.add(nameless)
        return [
            one._replace(is_certain=False) if _may_be_transient(one.diagnostic, subject) else one for one in known[1]
        ]

    def _in_any_module(self, subject: Subject) -> list[Fault]:
        faults = list(self._analysed(subject, _HOST_MODULE))
        if subject.modules or all(_is_unresolved(fault.diagnostic) for fault in faults):
            return faults
        on_device = {fault.diagnostic[:3] for fault in self._analysed(subject, _DEVICE_MODULE)}
        return [fault._replace(is_certain=fault.diagnostic[:3] in on_device) for fault in faults]

    def _analysed(self, subject: Subject, default_module: str) -> Iterator[Fault]:
        text, (start, *needs) = subject.module(default_module)
        analysis = self._recent.take(subject.symbol, text)
        analysis.on_progress = self.on_progress
        diagnostics = shown(analysis, self.settings)
        self._recent.keep(subject.symbol, analysis)
        if subject.content.is_only_for_reading and any(found.code == "syntax-error" for found in diagnostics):
            return
        end = start + len(subject.content.text)
        for found in diagnostics:
            # A hint is about tidiness, which a pass does not owe. A nested module is not among the needs.
            is_nested = _is_unresolved(found) and "::" in text[slice(*found.span)]
            if not start <= found.span.start <= end or found.severity is Severity.HINT or is_nested:
                continue
            if is_misprinted(found) and found.code not in self.settings.severities:
                continue
            own = tuple(note.shifted(-start) for note in found.related if start <= note.span.start <= end)
            elsewhere = ((bisect_right(needs, note.span.start) - 1, note) for note in found.related)
            declarations = tuple(
                (index, note.shifted(-needs[index]))
                for index, note in elsewhere
                if index >= 0 and note.span.end < start
            )
            line, message = text[slice(*line_around(text, found.span.start))], _NUMBERED.sub("", found.message)
            descriptions = (message, _NUMBERED.sub("", line)), (message,), (op_name_on(line) or message,)
            span = Span(found.span.start - start, min(found.span.end, end) - start)
            yield Fault(found._replace(span=span, related=own, fixes=()), declarations, descriptions)


def is_misprinted(diagnostic: Diagnostic) -> bool:
    """Returns whether the IR is valid, and only LLVM's printer has written it in a way that LLVM cannot read."""
    return diagnostic.severity is Severity.INFO and diagnostic.code in ("mistyped-value", "unreadable-clause")


def _may_be_transient(diagnostic: Diagnostic, subject: Subject) -> bool:
    """flang's passes on one function add declarations to its module, and change its calls before their callees."""
    is_lenient_call = diagnostic.code == "call-signature" and diagnostic.severity is not Severity.ERROR
    return (subject.is_alone and _is_unresolved(diagnostic)) or (subject.is_midway and is_lenient_call)


def _is_unresolved(diagnostic: Diagnostic) -> bool:
    return diagnostic.code == "unresolved-symbol"


def _without(faults: Sequence[Fault], earlier: Sequence[Fault]) -> list[Fault]:
    """Pairs off the faults of two states, the most alike first, and returns those of the later that are left."""
    for level in range(3):

        def key(fault: Fault, level: int = level) -> tuple[str, ...]:
            return fault.diagnostic.code, fault.diagnostic.severity, *fault.descriptions[level]

        common = Counter(map(key, faults)) & Counter(map(key, earlier))
        faults, earlier = _beyond(faults, common.copy(), key), _beyond(earlier, common, key)
    return list(faults)


def _beyond(
    faults: Sequence[Fault], counts: Counter[tuple[str, ...]], key: Callable[[Fault], tuple[str, ...]]
) -> list[Fault]:
    left = []
    for fault in faults:
        counts[key(fault)] -= 1
        left += [fault] * (counts[key(fault)] < 0)
    return left


def _origin(candidate: Candidate, step: Step, was_unseen: bool) -> str:
    header = step.section.header
    assert header is not None
    here = f"{header.when.lower()} {quoted(header.pass_name)}"
    if candidate.is_first:
        return f"already there {here}, where the dump first shows this symbol"
    if was_unseen:
        return f"first seen {here}, but perhaps older, since it takes the whole module to tell"
    if outer := RUN_BY.get(candidate.pass_name or ""):
        return f"introduced by {quoted(outer)}, or by {quoted(header.pass_name)}, which it runs"
    return f"introduced by {quoted(candidate.pass_name)}" if candidate.pass_name else f"introduced {here}"


def _placed(fault: Fault, origin: str, candidate: Candidate, step: Step) -> Diagnostic:
    state, found = candidate.state, fault.diagnostic
    related = [note.shifted(state.span.start) for note in found.related]
    for index, note in fault.declarations:
        # A declaration was analysed without its aliases, locations and body, so only its first line is certain.
        declared = step.scope[candidate.subject.needs[index][0]]
        first = declared.content.text[: line_end(declared.content.text, 0)]
        is_exact = note.span.end <= len(first) and declared.content.self_contained.startswith(first[: note.span.end])
        span = note.span if is_exact else Span(len(first) - len(first.lstrip()), len(first))
        related.append(Related(span.shifted(declared.span.start), note.message))
    # The text of a module is its first and its last line.
    span = found.span.shifted(state.span.start)
    if state.key.is_module and found.span.start > line_end(state.content.text, 0):
        span = found.span.shifted(state.span.end - len(state.content.text))
    return found._replace(span=span, message=f"{found.message}; {origin}", related=tuple(related))
