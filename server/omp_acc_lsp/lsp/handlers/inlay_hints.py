"""Inlay hints."""

from __future__ import annotations

from lsprotocol import types as lsp

from omp_acc_lsp.ide.inlay_hints import KINDS, inlay_hints
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session


def register(session: Session) -> None:
    @session.document_feature(lsp.TEXT_DOCUMENT_INLAY_HINT, if_closed=[])
    def on_inlay_hints(document: Document, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
        kinds = [kind for kind in KINDS if session.is_enabled(f"inlayHints.{kind}")]
        return [
            lsp.InlayHint(
                position=document.position(offset),
                label=label,
                kind=lsp.InlayHintKind.Parameter if leads else lsp.InlayHintKind.Type,
                padding_left=not leads,
                padding_right=leads,
            )
            for offset, label, leads in inlay_hints(document.analysis.snapshot, document.span(params.range), kinds)
        ]
