"""Tells which release a piece of syntax belongs to, and softens errors in a file for a release without a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from omp_acc_grammar.definitions import EXACT_SYNTAX_DIALECTS, OMP_AND_ACC
from omp_acc_grammar.table import DEFAULT_RELEASE, LATEST_RELEASE
from omp_acc_lsp.dialects.releases import Release, newer_name_in, releases_that_read
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.text.phrases import listed

_ABOUT_SYNTAX = ("syntax-error", "unknown-op", "attribute-kind", "operand-count", "region-shape")
# These are about MLIR itself, and mean the same in any release.
_RELEASE_INDEPENDENT = (
    *("undefined-value", "redefined-value", "value-not-available", "isolated-value", "limit-exceeded"),
    *("undefined-block", "redefined-block", "undefined-alias", "redefined-alias"),
    *("unresolved-symbol", "redefined-symbol"),
)
_OWN_ATTRIBUTE = re.compile(r"#(?:omp|acc)\b")
_MAX_NAMED = 200


@text_rule("inferred-release", Severity.HINT)
def inferred_release(release: Release, probe: Snapshot) -> Iterator[Diagnostic]:
    """With `auto`, the syntax of this op made the file be checked as another release than the latest.

    If the op was meant for the latest release, it has a syntax error. Choose that release to see the error.
    """
    if release.evidence and (release.unsupported_release or release.number != DEFAULT_RELEASE):
        message = f"this is the syntax of {release.name}, so the file is checked as that"
        yield Diagnostic(probe.span_of(release.evidence.place), Severity.HINT, "inferred-release", message)


def adjusted_for_release(
    release: Release, diagnostics: Sequence[Diagnostic], snapshot: Snapshot
) -> Iterator[Diagnostic]:
    named = 0
    for diagnostic in diagnostics:
        if diagnostic.severity is not Severity.ERROR or diagnostic.code in _RELEASE_INDEPENDENT:
            yield diagnostic
        elif release.unsupported_release and _may_be_right_elsewhere(diagnostic, snapshot):
            note = (
                f" (for {release.registry.name}; this file is for {release.unsupported_release}, where it may be right)"
            )
            yield diagnostic._replace(severity=Severity.INFO, message=diagnostic.message + note, fixes=())
        elif diagnostic.code in _ABOUT_SYNTAX and (named := named + 1) <= _MAX_NAMED:
            op = snapshot.op_at(diagnostic.span.start)
            yield diagnostic._replace(message=diagnostic.message + (_release_note(op, release) if op else ""))
        else:
            yield diagnostic


def _may_be_right_elsewhere(diagnostic: Diagnostic, snapshot: Snapshot) -> bool:
    if diagnostic.code not in ("syntax-error", "mistyped-value"):
        return True
    op = snapshot.op_at(diagnostic.span.start)
    if op is None:
        return False
    if diagnostic.code == "mistyped-value":
        return op.dialect in EXACT_SYNTAX_DIALECTS and not op.is_generic  # the type may be one that the syntax implies
    # Any other syntax error is about brackets or strings, which are the same in every release.
    return (op.dialect in EXACT_SYNTAX_DIALECTS and not op.is_readable) or bool(
        _OWN_ATTRIBUTE.search(snapshot.text, *diagnostic.span)
    )


def _release_note(op: Op, release: Release) -> str:
    readers = releases_that_read(op) if op.dialect in OMP_AND_ACC else []
    if readers and release.number not in readers:
        numbers = listed([str(number) for number in readers], "and")
        return f" (this is the syntax of LLVM {numbers}, not of {release.number})"
    return f" (this is the syntax of an LLVM after {LATEST_RELEASE})" if not readers and newer_name_in(op) else ""
