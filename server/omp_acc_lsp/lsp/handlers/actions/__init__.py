"""Code actions: quick fixes, all safe fixes at once, porting, conversion between forms, and previews.

Editors ask at each move of the cursor, so listing them must be cheap. Fixing a whole file waits until it is chosen.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified

from omp_acc_lsp.analysis.reporting.expectations import can_expect, expect
from omp_acc_lsp.analysis.reporting.fixing import edits_of, fix_all, port_all
from omp_acc_lsp.ide.conversion import conversion_at
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers import previews
from omp_acc_lsp.lsp.handlers.actions import expansions, porting, transfers
from omp_acc_lsp.lsp.handlers.actions.forms import ActionId, can_defer, for_client, versioned
from omp_acc_lsp.lsp.handlers.diagnostics import DiagnosticSupport, to_protocol
from omp_acc_lsp.lsp.handlers.dumps import actions as dumps
from omp_acc_lsp.lsp.handlers.tools import check_updates
from omp_acc_lsp.lsp.server.messages import APPLY_ACTION
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.rules.findings import Applicability, Diagnostic, QuickFix, Severity

_log = logging.getLogger(__name__)

_QUICK_FIX = lsp.CodeActionKind.QuickFix.value
_FIX_ALL = lsp.CodeActionKind.SourceFixAll.value
_REWRITE = lsp.CodeActionKind.RefactorRewrite.value
_MAX_FIXED = 100  # diagnostics of a selection; no menu can show the fixes of thousands
_STALE = "The document has changed since this action was offered. Ask for it again."


def _quick_fixes(session: Session, document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    def action(fix: QuickFix, diagnostic: Diagnostic) -> lsp.CodeAction:
        return lsp.CodeAction(
            title=fix.title,
            kind=_QUICK_FIX,
            diagnostics=[to_protocol(diagnostic, document, support)],
            is_preferred=fix.is_preferred,
            edit=document.workspace_edit(edits_of(fix, analysis.buffer)),
        )

    span, analysis, support = document.span(where), document.analysis, DiagnosticSupport.of(session)
    here = [diagnostic for diagnostic in document.diagnostics if diagnostic.span.touches(span)][:_MAX_FIXED]
    if ports := [action(fix, diagnostic) for fix, diagnostic in porting.quick_fixes(document, here)]:
        yield from (*ports, porting.file_action(document, _QUICK_FIX)) if document.is_whole_file else ports
    yield from (action(fix, diagnostic) for diagnostic in here for fix in diagnostic.fixes)
    # LLVM does not raise what only the settings have made an error.
    raised = {diagnostic[:3] for diagnostic in analysis.diagnostics if diagnostic.severity is Severity.ERROR}
    errors = [one for one in here if one[:3] in raised and can_expect(one, analysis)]
    expectations = {expect(diagnostic, analysis): diagnostic for diagnostic in errors}
    yield from (action(fix, diagnostic) for fix, diagnostic in expectations.items())


def _fix_all(document: Document, _: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields the action without its edit, which is computed once it is chosen."""
    fixes = (fix for diagnostic in document.diagnostics for fix in diagnostic.fixes)
    if any(fix.applicability is Applicability.SAFE for fix in fixes) or porting.has_errors_to_port(document):
        yield lsp.CodeAction(title="Apply all safe fixes", kind=_FIX_ALL)


def _is_for_file(action: lsp.CodeAction) -> bool:
    return action.kind in (_FIX_ALL, porting.KIND) or (action.kind == _QUICK_FIX and action.edit is None)


def _file_edit(document: Document, kind: str) -> lsp.WorkspaceEdit | None:
    trial = document.analysis.trial()
    trial.on_progress = lambda _: document.checkpoint()
    fixed = fix_all(trial, document.settings) if kind == _FIX_ALL else port_all(trial)
    return fixed and document.workspace_edit([fixed.edit])


def _conversions(document: Document, where: lsp.Range) -> Iterator[lsp.CodeAction]:
    if conversion := conversion_at(document.analysis.snapshot, document.span(where).start):
        yield lsp.CodeAction(title=conversion.title, kind=_REWRITE, edit=document.workspace_edit(conversion.edits))


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    if context.only:
        prefixes = [getattr(wanted, "value", wanted) for wanted in context.only]
        return any(not prefix or f"{kind}.".startswith(f"{prefix}.") for prefix in prefixes)
    # These do not depend on the cursor, so they must not show the light bulb on every line.
    is_everywhere = kind in (_FIX_ALL, porting.KIND, dumps.HISTORY_KIND)
    return not is_everywhere or context.trigger_kind != lsp.CodeActionTriggerKind.Automatic


def sources(
    session: Session, *, may_be_disabled: bool = False
) -> dict[str, Callable[[Document, lsp.Range], Iterable[lsp.CodeAction]]]:
    """Returns the function that lists the code actions of each kind."""
    return {
        _QUICK_FIX: partial(_quick_fixes, session),
        _FIX_ALL: _fix_all,
        porting.KIND: porting.actions,
        _REWRITE: _conversions,
        previews.KIND: previews.actions,
        expansions.KIND: partial(expansions.actions, may_be_disabled=may_be_disabled),
        dumps.EXTRACT_KIND: dumps.extractions,
        transfers.KIND: transfers.actions,
        dumps.HISTORY_KIND: dumps.in_dump,
        check_updates.KIND: partial(check_updates.actions, session),
    }


def _available(
    session: Session, document: Document, params: lsp.CodeActionParams
) -> list[lsp.CodeAction | lsp.Command]:
    only = params.context.only
    where = document.range(document.span(params.range))  # some commands carry it, so it must lie in the text
    # VS Code lists a disabled action only when it has asked for that kind, and otherwise hides its reason.
    may_be_disabled = bool(only and session.capability("text_document.code_action.disabled_support"))
    found: list[lsp.CodeAction | lsp.Command] = []
    for kind, source in sources(session, may_be_disabled=may_be_disabled).items():
        document.checkpoint()
        if document.is_fortran and kind in (previews.KIND, expansions.KIND):
            continue
        if not document.is_whole_file and kind in (_FIX_ALL, porting.KIND):
            continue
        try:
            for index, action in enumerate(source(document, where) if _is_wanted(kind, params.context) else ()):
                if kind == porting.KIND and any(other.title == action.title for other in found):
                    continue  # it is among the quick fixes too
                # An editor that asks to fix all by name, as on saving, has already chosen it.
                is_chosen = kind == _FIX_ALL and _FIX_ALL in (only or ())
                if _is_for_file(action) and (is_chosen or not can_defer(session, document)):
                    action.edit = _file_edit(document, kind)
                    if action.edit is None:
                        continue
                found.append(for_client(session, action, ActionId.of(document, where, action, index)))
        except Exception:
            _log.exception("the code actions of the kind %s failed", kind)  # the other kinds are still listed
    return found


def _edit_for(session: Session, action_id: ActionId) -> lsp.WorkspaceEdit | None:
    """Finds the chosen action again, and does its work. Returns None if it is no longer available."""
    document, source = session.documents.get(action_id.uri), sources(session).get(action_id.kind)
    document = document and document.part_at(action_id.line)
    if document is None or source is None or not action_id.is_current(document):
        return None
    action = dict(enumerate(source(document, action_id.range_in(document)))).get(action_id.number)
    if action is None or action.title != action_id.title:
        return None
    edit = _file_edit(document, action_id.kind) if _is_for_file(action) else action.edit
    document.checkpoint()  # an edit may have come meanwhile
    return versioned(session, document, edit or lsp.WorkspaceEdit(changes={}))


def register(session: Session) -> None:
    transfers.register(session)

    @session.document_feature(lsp.TEXT_DOCUMENT_CODE_ACTION, if_closed=[])
    def on_code_action(document: Document, params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
        return _available(session, document, params)

    @session.feature(lsp.CODE_ACTION_RESOLVE)
    def on_resolve(action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data is not None:  # some clients resolve every action, also those that are complete
            action.edit = _edit_for(session, ActionId.read(action.data))
            if action.edit is None:
                raise JsonRpcContentModified(_STALE)
        return action

    @session.command(APPLY_ACTION)
    def on_apply(*arguments: Any) -> None:
        action_id = ActionId.read(arguments[0] if arguments else None)
        edit = _edit_for(session, action_id)
        if edit is None:
            session.show_message(lsp.MessageType.Warning, _STALE)
        elif not (edit.changes or edit.document_changes):
            session.show_message(lsp.MessageType.Info, f"Nothing was changed. {action_id.title}")
        elif not session.capability("workspace.apply_edit"):
            session.show_message(lsp.MessageType.Warning, "The editor does not take edits from the server.")
        else:
            session.workspace_apply_edit(lsp.ApplyWorkspaceEditParams(label=action_id.title, edit=edit))
