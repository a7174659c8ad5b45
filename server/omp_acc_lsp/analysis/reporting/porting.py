"""Decides which ops are ported to a later release, and keeps a test's expectations pointing at their ops."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.lit_tests import Policies
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.suppression import suppression_test
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.lit.expectations import Expectation, expected_errors, retargeted
from omp_acc_lsp.porting.driver import Port, Porter, porters
from omp_acc_lsp.porting.releases import newest
from omp_acc_lsp.rules.core.ignore_comments import ignore_comments
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit

# These rules report an op that is written for an earlier release.
PORTED_ERRORS = ("syntax-error", "unknown-op", "operand-count", "missing-attribute")
_ABOUT_SYNTAX = re.compile(r"\{\{.*(?:expected|unknown|kernel_type|operandSegmentSizes|requires attribute)")


class Ported(NamedTuple):
    fix: QuickFix
    ops: int


def destination(analysis: Analysis) -> Registry:
    """Returns the registry in force if anything can be ported to it, and otherwise the newest."""
    registry = analysis.release.registry
    return registry if any(porters(analysis.snapshot, registry)) else newest()


def port_op(analysis: Analysis, op: Op) -> QuickFix | None:
    """Ports an op and the ops inside it to the release in force."""
    start, end = analysis.snapshot.span_of(op.whole_place)
    for porter in porters(analysis.snapshot, analysis.release.registry):
        port = porter.port(op.segment, lambda offset: start <= offset < end)
        if any(span.start == start for span in port.ops):
            ported = _joined([port], analysis.buffer)
            return ported and ported.fix._replace(title=f"Port this `{op.name}` to {porter.registry.name}")
    return None


def can_port(analysis: Analysis, segments: Iterable[Segment]) -> bool:
    steps = list(porters(analysis.snapshot, destination(analysis)))
    return any(any(porter.port(segment, lambda _: True)) for segment in segments for porter in steps)


def port_file(analysis: Analysis, registry: Registry) -> Ported | None:
    """Takes the first step towards `registry` that changes anything."""
    return _first_step(analysis, registry, lambda _: True, changes_valid_text=True)


def port_in_bulk(analysis: Analysis, settings: Settings, *, unsafe: bool) -> Ported | None:
    """Works like `port_file` for the release in force, but leaves what is silenced or does not fail a test."""
    registry = analysis.release.registry
    is_off = any(settings.severities.get(code, Severity.ERROR) is None for code in PORTED_ERRORS[:2])
    if is_off or analysis.release.unsupported_release or not any(porters(analysis.snapshot, registry)):
        return None
    policies = Policies(analysis)
    is_suppressed = suppression_test(list(ignore_comments(analysis.buffer)), analysis)

    def is_wanted(offset: int) -> bool:
        return policies.at(offset).is_fatal and not any(is_suppressed(code, offset) for code in PORTED_ERRORS)

    return _first_step(analysis, registry, is_wanted, changes_valid_text=unsafe and not analysis.script.is_test)


def _first_step(
    analysis: Analysis, registry: Registry, is_wanted: Callable[[int], bool], *, changes_valid_text: bool
) -> Ported | None:
    for porter in porters(analysis.snapshot, registry):
        if ported := _joined(list(_ports(analysis, porter, is_wanted, changes_valid_text)), analysis.buffer):
            return ported
    return None


def _ports(
    analysis: Analysis, porter: Porter, is_wanted: Callable[[int], bool], changes_valid_text: bool
) -> Iterator[Port]:
    tests = _Expectations(analysis, porter.old_registry)
    for chunk in analysis.snapshot.chunks:
        ports = []
        for segment in chunk.segments:
            if analysis.on_progress:
                analysis.on_progress(0)  # which may cancel the work
            ports.append(porter.port(segment, is_wanted))
        if (changes_valid_text or any(port.edits for port in ports)) and not tests.expects_rejection(chunk, ports):
            yield from ports


class _Expectations:
    def __init__(self, analysis: Analysis, old: Registry) -> None:
        self._buffer = buffer = analysis.buffer
        self._policies = Policies(analysis)
        self._by_line: dict[int | None, list[Expectation]] = defaultdict(list)
        for expectation in expected_errors(buffer):
            self._by_line[expectation.target].append(expectation)

        @cache
        def invalid_before() -> set[Chunk]:
            errors = (one for one in Analysis(buffer.text, old).diagnostics if one.severity is Severity.ERROR)
            return {analysis.snapshot.chunk_at(error.span.start) for error in errors}

        self._invalid_before = invalid_before

    def expects_rejection(self, chunk: Chunk, ports: Sequence[Port]) -> bool:
        """Returns whether the chunk tests that the new release rejects the old syntax."""
        line_of, policy = self._buffer.line_of, self._policies.at(chunk.start)
        lines = (line for port in ports for start, end in port.ops for line in range(line_of(start), line_of(end) + 1))
        found = [expectation for line in lines for expectation in self._by_line.get(line, ())]
        # Where a pass or a translation runs, the error may be one of theirs.
        is_verifiers = any(policy.only_verifies or _ABOUT_SYNTAX.search(self._buffer.text, *one.span) for one in found)
        return is_verifiers and policy.counts_expectations and chunk not in self._invalid_before()


def _joined(ports: Sequence[Port], buffer: Buffer) -> Ported | None:
    edits = sorted((edit for port in ports for edit in (*port.edits, *port.optional_edits)), key=lambda edit: edit.span)
    if not edits:
        return None
    ends = [edit.span.end for edit in edits]
    growth = [0, *accumulate(text.count("\n") - buffer.text.count("\n", *span) for span, text in edits)]

    def new_line(line: int) -> int:
        return line + growth[bisect_right(ends, buffer.line_span(min(max(line, 0), buffer.line_count - 1)).start)]

    def is_untouched(edit: Edit) -> bool:
        index = bisect_right(ends, edit.span.start)
        return index == len(edits) or edits[index].span.start >= edit.span.end

    fix = QuickFix("", (*edits, *filter(is_untouched, retargeted(buffer, new_line))), Applicability.SAFE)
    return Ported(fix, sum(len(port.ops) + len(port.optional_edits) for port in ports))
