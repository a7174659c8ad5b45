"""Matches errors with a lit test's `expected-error` comments. It goes by line, since our messages are not LLVM's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.lines import op_on
from omp_acc_lsp.analysis.reporting.lit_tests import Policies
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.lit.expectations import EXPECTED_ERROR, Expectation, expected_errors
from omp_acc_lsp.rules.core.expectations import unmet_expectation
from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity
from omp_acc_lsp.syntax.tokens import has_code
from omp_acc_lsp.text.lines import indentation_at
from omp_acc_lsp.text.spans import Edit, Span

_UNKNOWN = "loc(unknown)"
# LLVM stops at these as soon as it reads them.
_UNREADABLE = {"syntax-error", "unknown-op"}
# LLVM reports these at their token, and all else at the name of an op.
_AT_TOKEN = _UNREADABLE | {"undefined-value"}
# LLVM blames the op that is out of place for these, and not the one around it.
_AT_INNER_OP = {"atomic-capture", "construct-nesting", "ordered-construct", "privatizer-yield", "wrong-parent"}


class Sorted(NamedTuple):
    unexcused: list[Diagnostic]
    excused: list[Diagnostic]  # errors that do not fail the test, with a lower severity


def sort_by_expectations(analysis: Analysis) -> Sorted:
    chunk_at, policies = analysis.snapshot.chunk_at, Policies(analysis)
    expectations: dict[Chunk, list[Expectation]] = defaultdict(list)
    diagnostics: dict[Chunk, list[Diagnostic]] = defaultdict(list)
    for expectation in expected_errors(analysis.buffer) if analysis.buffer.has(EXPECTED_ERROR) else ():
        line = expectation.target
        offset = expectation.span.start if line is None else analysis.buffer.line_span(max(line, 0)).start
        expectations[chunk_at(offset)].append(expectation)
    for diagnostic in analysis.diagnostics:
        diagnostics[chunk_at(diagnostic.span.start)].append(diagnostic)

    result, unmet = Sorted([], []), []
    for chunk in analysis.snapshot.chunks:
        policy = policies.at(chunk.start)
        errors = [diagnostic for diagnostic in diagnostics[chunk] if diagnostic.severity is Severity.ERROR]
        by_line = _by_line(errors, analysis) if expectations[chunk] else {}
        expects_unlocated = any(expectation.target is None for expectation in expectations[chunk])
        unlocated = _without_location(errors, chunk, analysis) if expects_unlocated else []
        expected: set[Diagnostic] = set()
        for expectation in expectations[chunk]:
            line = expectation.target
            meeting = by_line.get(line, []) if line is not None else unlocated
            expected.update(meeting if policy.counts_expectations else ())
            if not meeting and policy.only_verifies:
                unmet.append(expectation)
        _excuse(diagnostics[chunk], expected, policy.excuse, result)
    # A release without a table, and a tree that was changed, have errors that we do not know.
    release, registry = analysis.release, analysis.release.registry
    has_unknown_errors = release.unsupported_release or registry.differences or registry.has_unseen_code
    for comment, line in () if has_unknown_errors else unmet:
        if line is not None:
            result.unexcused.extend(unmet_expectation(comment, line, op_on(line, analysis)))
    return result


def _by_line(errors: Sequence[Diagnostic], analysis: Analysis) -> dict[int, list[Diagnostic]]:
    found = defaultdict(list)
    for error in errors:
        for line in possible_lines(error, analysis):
            found[line].append(error)
    return found


def _without_location(errors: Sequence[Diagnostic], chunk: Chunk, analysis: Analysis) -> list[Diagnostic]:
    """Returns the errors of ops with `loc(unknown)`. LLVM's verifier reports at the `loc`; its parser does not."""
    aliases = (alias for segment in chunk.segments for alias in segment.locations)
    unknown = {_UNKNOWN, *(f"loc({alias.name})" for alias in aliases if alias.value == _UNKNOWN)}
    ops = ((error, analysis.snapshot.op_at(error.span.start)) for error in errors if error.code not in _AT_TOKEN)
    return [error for error, op in ops if op and "".join(op.node.tokens[-1].split()) in unknown]


def possible_lines(error: Diagnostic, analysis: Analysis) -> set[int]:
    """Returns the lines on which LLVM may report the same error. Its wording differs, so only lines are compared."""
    spans = (error.span, *(related.span for related in error.related))
    return {_blamed_line(error, analysis), *(analysis.buffer.line_of(span.start) for span in spans)}


def _blamed_line(error: Diagnostic, analysis: Analysis) -> int:
    """Returns the line on which LLVM most likely reports an error."""
    buffer, snapshot, offset = analysis.buffer, analysis.snapshot, error.span.start
    line, column = buffer.line_and_column(offset)
    if error.code == "syntax-error" and not buffer.line(line)[:column].strip():
        # LLVM points at the end of the token before the wrong one.
        return next((above for above in reversed(range(line)) if has_code(buffer.line(above))), line)
    if error.code in _AT_TOKEN or (op := snapshot.op_at(offset)) is None:
        return line
    # LLVM blames an op for an error in its regions, whereas we point at the inner op and name the outer one.
    named = set() if error.code in _AT_INNER_OP else {related.span for related in error.related}
    around = (span for outer in op.ancestors() if (span := snapshot.span_of(outer.place)) in named)
    return buffer.line_of(next(around, snapshot.span_of(op.place)).start)


def _excuse(diagnostics: Sequence[Diagnostic], expected: set[Diagnostic], excuse: str, result: Sorted) -> None:
    """LLVM stops at a chunk's first error, so a test that expects one passes whatever else is wrong in the chunk."""
    if not (expected or excuse):
        result.unexcused.extend(diagnostics)
        return
    first = 0 if excuse else min(error.span.start for error in expected)
    for diagnostic in diagnostics:
        # A fix here may undo what is tested, or move the line that an `@+N` means.
        found = diagnostic._replace(fixes=tuple(fix.as_guess() for fix in diagnostic.fixes))
        if diagnostic in expected:
            message = f"expected by this test: {found.message}"
            result.excused.append(found._replace(severity=Severity.HINT, message=message, fixes=()))
        elif found.severity is not Severity.ERROR or (found.code in _UNREADABLE and found.span.start < first):
            result.unexcused.append(found)
        else:
            message = f"{excuse or 'besides the error that this test expects'}: {found.message}"
            result.excused.append(found._replace(severity=Severity.INFO, message=message))


def can_expect(error: Diagnostic, analysis: Analysis) -> bool:
    """Returns whether `error` fails the test, and would be excused by an `expected-error` comment."""
    policy = Policies(analysis).at(error.span.start)
    return policy.counts_expectations and not policy.excuse


def expect(error: Diagnostic, analysis: Analysis) -> QuickFix:
    """Returns a fix that adds an `expected-error` comment. Its empty text matches whatever LLVM says."""
    buffer, line = analysis.buffer, _blamed_line(error, analysis)
    start = buffer.line_span(line).start
    comment = f"{indentation_at(buffer.line(line))}// {EXPECTED_ERROR} @below {{{{}}}}\n"
    return QuickFix(f"Expect this error with `{EXPECTED_ERROR}`", (Edit(Span(start, start), comment),))
