"""Code actions: quick fixes, all safe fixes at once, conversion between forms, and previews."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from lsprotocol import types as lsp

from omp_acc_lsp.ide.conversion import conversion_at
from omp_acc_lsp.lsp import expansions, previews
from omp_acc_lsp.lsp.diagnostics import to_protocol
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.findings import Diagnostic, Fix, Severity
from omp_acc_lsp.rules.reporting.expectations import expect
from omp_acc_lsp.rules.reporting.fixing import edits_of, fix_all

_log = logging.getLogger(__name__)

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value
_FIX_ALL = lsp.CodeActionKind.SourceFixAll.value
_REWRITE = lsp.CodeActionKind.RefactorRewrite.value


def _quick_fixes(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    def action(fix: Fix, diagnostic: Diagnostic) -> lsp.CodeAction:
        return lsp.CodeAction(
            title=fix.title,
            kind=_QUICK_FIX,
            diagnostics=[to_protocol(diagnostic, document)],
            is_preferred=fix.is_preferred,
            edit=document.workspace_edit(edits_of(fix, analysis.buffer)),
        )

    span, analysis = document.span(where), document.analysis
    here = [diagnostic for diagnostic in document.diagnostics if diagnostic.span.touches(span)]
    yield from (action(fix, diagnostic) for diagnostic in here for fix in diagnostic.fixes)
    # LLVM does not raise what only the settings have made an error.
    raised = {diagnostic[:3] for diagnostic in analysis.diagnostics if diagnostic.severity is Severity.ERROR}
    expectations = {expect(diagnostic, analysis): diagnostic for diagnostic in here if diagnostic[:3] in raised}
    yield from (action(fix, diagnostic) for fix, diagnostic in expectations.items())


def _fix_all(document: Document, _: lsp.Range) -> Iterator[lsp.CodeAction]:
    if fixed := fix_all(document.analysis, document.settings):
        yield lsp.CodeAction(title="Apply all safe fixes", kind=_FIX_ALL, edit=document.workspace_edit([fixed.edit]))


def _conversions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    if conversion := conversion_at(document.analysis.snapshot, document.span(where).start):
        yield lsp.CodeAction(title=conversion.title, kind=_REWRITE, edit=document.workspace_edit(conversion.edits))


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    if context.only:
        prefixes = [getattr(wanted, "value", wanted) for wanted in context.only]
        return any(not prefix or f"{kind}.".startswith(f"{prefix}.") for prefix in prefixes)
    # Editors ask by themselves at each move of the cursor, which is too often to fix a whole file.
    return kind != _FIX_ALL or context.trigger_kind != lsp.CodeActionTriggerKind.Automatic


def sources(session: Session) -> dict[str, Callable[[Document, lsp.Range], Iterable[lsp.CodeAction]]]:
    """By the kind of their actions."""
    return {
        _QUICK_FIX: _quick_fixes,
        _FIX_ALL: _fix_all,
        _REWRITE: _conversions,
        previews.KIND: previews.actions,
        expansions.KIND: partial(expansions.actions, session),
    }


def register(session: Session) -> None:
    @session.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
    def on_code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        document = session.documents.get(params.text_document.uri)
        found: list[lsp.CodeAction] = []
        for kind, source in sources(session).items():
            try:
                found += source(document, params.range) if document and _is_wanted(kind, params.context) else ()
            except Exception:
                _log.exception("the code actions of the kind %s failed", kind)  # which leaves the user the others
        return found
