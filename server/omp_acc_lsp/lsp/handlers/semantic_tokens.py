"""Semantic tokens: of a range, of the whole document, and as changes since the last response."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import count
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from omp_acc_lsp.ide.semantic_tokens.highlighter import Highlighter, TokenRange
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.token_data import Encoder, Parts, edits_between, joined
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.spans import Span


@dataclass
class _TokenCache:
    """The tokens of one document, which are kept to compute the next delta."""

    encoder: Encoder
    highlighter: Highlighter = field(default_factory=Highlighter)
    result_id: str | None = None
    sent: Parts = field(default_factory=list)

    def parts(self, document: Document, span: Span) -> Parts:
        if document.is_fortran:
            from omp_acc_lsp.ide.filecheck.colours import fortran_roles
            from omp_acc_lsp.lsp.handlers.checks import checks_of

            whole = TokenRange(re.sub(r"\r(?!\n)", "\n", document.buffer.text), fortran_roles(checks_of(document)))
            return self.encoder.parts(document, [(0, whole)], span)
        return self.encoder.parts(document, self.highlighter.token_ranges(document.analysis.snapshot, span), span)


def register(session: Session) -> None:
    kept: WeakKeyDictionary[Document, _TokenCache] = WeakKeyDictionary()
    result_ids = map(str, count(1))

    def tokens_of(document: Document) -> _TokenCache:
        if document not in kept:
            kept[document] = _TokenCache(Encoder(session.position_encoding))
        return kept[document]

    def all_tokens(document: Document, previous_id: str | None) -> lsp.SemanticTokens | lsp.SemanticTokensDelta:
        cache = tokens_of(document)
        parts = cache.parts(document, Span(0, document.buffer.length))
        earlier = cache.sent if previous_id is not None and previous_id == cache.result_id else None
        cache.result_id, cache.sent = next(result_ids), parts
        if earlier is None:
            return lsp.SemanticTokens(data=joined(parts), result_id=cache.result_id)
        return lsp.SemanticTokensDelta(edits=edits_between(earlier, parts), result_id=cache.result_id)

    @session.document_feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL)
    def on_full(document: Document, params: lsp.SemanticTokensParams) -> lsp.SemanticTokens | lsp.SemanticTokensDelta:
        return all_tokens(document, None)

    @session.document_feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA)
    def on_delta(
        document: Document, params: lsp.SemanticTokensDeltaParams
    ) -> lsp.SemanticTokens | lsp.SemanticTokensDelta:
        return all_tokens(document, params.previous_result_id)

    @session.document_feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)
    def on_range(document: Document, params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
        return lsp.SemanticTokens(data=joined(tokens_of(document).parts(document, document.span(params.range))))
