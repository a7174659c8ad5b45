"""Tells which release a piece of syntax belongs to, and softens errors in a file for a release without a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import DEFAULT_RELEASE, LATEST_RELEASE
from omp_acc_lsp.dialects.releases import Release, is_newer_syntax, releases_that_read
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rules.core.host_releases import UNSTATED_RELEASE, adjusted_host_error, host_dialect_of
from omp_acc_lsp.rules.core.newer_llvm import may_be_right_later
from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.text.phrases import listed

_ABOUT_SYNTAX = ("syntax-error", "unknown-op", "attribute-kind", "operand-count", "region-shape")
# These are about MLIR itself, and mean the same in any release.
_RELEASE_INDEPENDENT = (
    *("undefined-value", "redefined-value", "value-not-available", "isolated-value", "limit-exceeded"),
    *("undefined-block", "redefined-block", "undefined-alias", "redefined-alias"),
    *("unresolved-symbol", "redefined-symbol"),
)
_RELAXED_IN_LATEST = ("memory-order", "map-type", "data-op-types", "malformed-type", "attribute-kind", "clause-lengths")
# These attributes and types may be on any op, where they do not show in its syntax.
_NEW_IN_LATEST = re.compile(r"\b(?:acc\.(?:par_dims?|loop_loc)|token)\b")
_OWN_ATTRIBUTE = re.compile(r"#(?:omp|acc)\b")
_MAX_NAMED = 200


@text_rule("inferred-release", Severity.HINT)
def inferred_release(release: Release, probe: Snapshot) -> Iterator[Diagnostic]:
    """With `auto`, this op made the file be checked as another release than the default one.

    If the op was meant for another release, it has an error. Choose that release to see the error.
    """
    if release.evidence and (release.unsupported_release or release.number != DEFAULT_RELEASE):
        message = f"this is the syntax of {release.name}, so the file is checked as that"
        yield Diagnostic(probe.span_of(release.evidence.place), Severity.HINT, "inferred-release", message)


def first_error_that_latest_may_accept(diagnostics: Sequence[Diagnostic]) -> Diagnostic | None:
    """Returns the first error, if all of them are of rules that the latest release has relaxed."""
    errors = [one for one in diagnostics if one.severity is Severity.ERROR or _is_type_of_latest(one)]
    return errors[0] if errors and all(map(_is_relaxed_in_latest, errors)) else None


def _is_type_of_latest(diagnostic: Diagnostic) -> bool:
    """Returns whether it is about a host type that the latest release has added. That is only an info."""
    if diagnostic.code != "malformed-type" or not diagnostic.message.endswith(UNSTATED_RELEASE):
        return False
    return any(f"no type `!{name}`" in diagnostic.message for name in bundled(LATEST_RELEASE).table.types)


def _is_relaxed_in_latest(error: Diagnostic) -> bool:
    return error.code in _RELAXED_IN_LATEST or _NEW_IN_LATEST.search(error.message) is not None


def adjusted_for_release(
    release: Release, diagnostics: Sequence[Diagnostic], snapshot: Snapshot
) -> Iterator[Diagnostic]:
    named = 0
    for diagnostic in diagnostics:
        if release.registry.skips_unknown_clauses and diagnostic.fixes:
            diagnostic = _without_unreliable_fixes(diagnostic, snapshot)
        if diagnostic.severity is not Severity.ERROR or diagnostic.code in _RELEASE_INDEPENDENT:
            yield diagnostic
        elif (op := snapshot.op_at(diagnostic.span.start)) and _is_host_error(diagnostic, op):
            yield from filter(None, [adjusted_host_error(diagnostic, op, release)])
        elif release.unsupported_release and _may_be_right(diagnostic, snapshot, release):
            note = (
                f" (for {release.registry.name}; this file is for {release.unsupported_release}, where it may be right)"
            )
            yield diagnostic._replace(severity=Severity.INFO, message=diagnostic.message + note, fixes=())
        elif diagnostic.code in _ABOUT_SYNTAX and (named := named + 1) <= _MAX_NAMED:
            yield diagnostic._replace(message=diagnostic.message + (_release_note(op, release) if op else ""))
        else:
            yield diagnostic


def _is_host_error(error: Diagnostic, op: Op) -> bool:
    """Returns false for an omp or acc attribute on a host op, too."""
    return bool(host_dialect_of(error, op)) and not _OWN_ATTRIBUTE.search(error.message)


def _without_unreliable_fixes(diagnostic: Diagnostic, snapshot: Snapshot) -> Diagnostic:
    """Drops the fixes that edit an op with a newer clause, since they could remove it or repeat its attribute."""

    def is_reliable(fix: QuickFix) -> bool:
        edited = (snapshot.op_at(edit.span.start) for edit in fix.edits)
        return not any(op and op.node.layout.newer_clauses for op in edited)

    is_about_text = diagnostic.code in ("syntax-error", *_RELEASE_INDEPENDENT)
    return diagnostic if is_about_text else diagnostic._replace(fixes=tuple(filter(is_reliable, diagnostic.fixes)))


def _may_be_right(diagnostic: Diagnostic, snapshot: Snapshot, release: Release) -> bool:
    """Returns whether an error may be none in the release that the file is for, which has no table."""
    if not release.registry.skips_unknown_clauses:
        return _may_be_right_earlier(diagnostic, snapshot)
    op = snapshot.op_at(diagnostic.span.start)
    if op is None:
        return False
    is_older = diagnostic.code in _ABOUT_SYNTAX and _is_older_syntax(op, release)
    # LLVM does not return to a syntax that it has left. An older release ignores what it does not know in generic form.
    if is_older and (release.is_development or not op.is_generic or op.definition is None):
        return release.is_development
    return may_be_right_later(diagnostic, op, snapshot)


def _is_older_syntax(op: Op, release: Release) -> bool:
    if op.dialect not in OMP_AND_ACC:
        return False
    if op.definition is None:
        return op.name in bundled(DEFAULT_RELEASE).table.ops
    readers = releases_that_read(op)
    return bool(readers) and release.number not in readers


def _may_be_right_earlier(diagnostic: Diagnostic, snapshot: Snapshot) -> bool:
    if diagnostic.code not in ("syntax-error", "mistyped-value"):
        return True
    op = snapshot.op_at(diagnostic.span.start)
    if op is None:
        return False
    if diagnostic.code == "mistyped-value":
        return op.dialect in OMP_AND_ACC and not op.is_generic  # the type may be one that the syntax implies
    # Any other syntax error is about brackets or strings, which are the same in every release.
    return (op.dialect in OMP_AND_ACC and not op.is_readable) or bool(
        _OWN_ATTRIBUTE.search(snapshot.text, *diagnostic.span)
    )


def _release_note(op: Op, release: Release) -> str:
    readers = releases_that_read(op) if op.dialect in OMP_AND_ACC else []
    if readers and release.number not in readers:
        numbers = listed([str(number) for number in readers], "and")
        advice = f"; remove the outdated `llvm.ident`, or choose LLVM {readers[-1]}" * release.is_from_ident
        return f" (this is the syntax of LLVM {numbers}, not of {release.number}{advice})"
    return f" (this is the syntax of an LLVM after {LATEST_RELEASE})" if not readers and is_newer_syntax(op) else ""
