"""Code lenses: on `RUN` lines, and on declarations."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.handlers import use_lenses
from omp_acc_lsp.lsp.handlers.tools import lit_runs
from omp_acc_lsp.lsp.session import Session

# By the setting that turns each off.
_SOURCES = {"codeLens.runLines": lit_runs.lenses, "codeLens.uses": use_lenses.lenses}


def register(session: Session) -> None:
    lit_runs.register(session)

    @session.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
    def on_lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        document = session.documents.get(params.text_document.uri)
        return [
            lens
            for setting, source in _SOURCES.items()
            if document and session.is_enabled(setting)
            for lens in source(session, document)
        ]

    @session.feature(lsp.CODE_LENS_RESOLVE)
    def on_resolve(lens: lsp.CodeLens) -> lsp.CodeLens:
        return use_lenses.resolved(session, lens)
