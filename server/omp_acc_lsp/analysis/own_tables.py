"""Checks a document with tables from the user's tree, whose C++ may differ from what we know."""

from __future__ import annotations

import re
from collections.abc import Iterable

from omp_acc_grammar.registry import Registry
from omp_acc_grammar.unfamiliar import UnfamiliarError, hand_written
from omp_acc_lsp.ir.changed_ops import is_new
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.host_releases import host_dialect_of, is_wrong_in_any_release
from omp_acc_lsp.rules.findings import Diagnostic, Finding, Fix, Severity
from omp_acc_lsp.rules.rule import Rule

# This rule holds for a new op too, and in any LLVM.
_UNRESOLVED_SYMBOL = "unresolved-symbol"
_ABOUT_PARSING = ("syntax-error", "malformed-type", "malformed-attribute")
_WORD = re.compile(r"(?<![%@^\w.])[\w.]+")


def needs_guard(registry: Registry) -> bool:
    """Returns whether the rules about ops have to run through `guarded_findings`."""
    return bool(registry.differences or registry.has_unseen_code)


def guarded_findings(rule: Rule, op: Op, context: CheckContext) -> list[Finding]:
    """Returns what the rule finds, or nothing if it is hand-written and reads something that has changed."""
    registry = context.registry
    if not rule.is_hand_written:
        return [_with_valid_fixes(finding, registry) for finding in rule.check(op, context)]
    if registry.differences and op.name in rule.op_names & registry.differences.redefined_ops:
        return []
    if registry.differences and rule.code == _UNRESOLVED_SYMBOL and "sym_name" in registry.differences.lost_words:
        return []  # the symbol tables, which are not guarded, lack the declarations that are named in another way
    try:
        with hand_written(op) if rule.code == _UNRESOLVED_SYMBOL else hand_written():
            found = [_with_valid_fixes(finding, registry) for finding in rule.check(op, context)]
    except UnfamiliarError:
        context.mark_untracked()  # it was stopped before it could record what it depends on
        return []
    is_seen = not (registry.has_unseen_code or is_new(op)) or rule.code == _UNRESOLVED_SYMBOL
    return found if is_seen else [_softened(rule, finding, registry) for finding in found]


def _with_valid_fixes(finding: Finding, registry: Registry) -> Finding:
    """Drops the fixes that would write the name of something that the tree no longer has."""

    def written(fix: Fix) -> Iterable[str]:
        return (word for change in fix.changes for word in _WORD.findall(change.text) if word not in change.place.text)

    lost = registry.differences.lost_words if registry.differences else frozenset()
    return finding._replace(fixes=[fix for fix in finding.fixes if lost.isdisjoint(written(fix))])


def with_unseen_parsers(diagnostic: Diagnostic, snapshot: Snapshot, registry: Registry) -> Diagnostic:
    """Softens an error in text that the tree parses in C++, or in a host dialect's type or attribute."""
    op = snapshot.op_at(diagnostic.span.start) if diagnostic.code in _ABOUT_PARSING else None
    if (
        diagnostic.severity is not Severity.ERROR
        or op is None
        or (host_dialect_of(diagnostic, op) and is_wrong_in_any_release(diagnostic, op))
    ):
        return diagnostic
    if diagnostic.code != "syntax-error":
        is_unseen = not snapshot.text.startswith(("!omp.", "!acc."), diagnostic.span.start)
    else:
        is_unseen = _fails_in_cpp(op)
    message = diagnostic.message + registry.unseen_code_note
    return diagnostic._replace(severity=Severity.INFO, message=message, fixes=()) if is_unseen else diagnostic


def _fails_in_cpp(op: Op) -> bool:
    layout = op.node.layout
    if layout.failure is None or layout.definition is None:
        return False
    keywords = (clause.keyword for clause in layout.clauses if layout.failure.tokens.first in range(*clause.tokens))
    return not {"*", *keywords}.isdisjoint(layout.definition.cpp_clauses)


def _softened(rule: Rule, finding: Finding, registry: Registry) -> Finding:
    if (finding.severity or rule.severity) is not Severity.ERROR:
        return finding
    return finding._replace(severity=Severity.INFO, message=finding.message + registry.unseen_code_note, fixes=())
