"""Semantic tokens: of a range, of the whole document, and as changes since the last answer."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified

from omp_acc_lsp.ide.colours.colourer import Colourer
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.lsp.token_data import LEGEND, Encoder, Parts, edits_between, joined
from omp_acc_lsp.text.spans import Span

# The first colouring of a huge file takes seconds, so other requests get a turn this often.
_TURN_SECONDS = 0.03
_PAUSE_SECONDS = 0.001


@dataclass
class _Colours:
    """What is kept for one document."""

    encoder: Encoder
    colourer: Colourer = field(default_factory=Colourer)
    result_id: str | None = None
    sent: Parts = field(default_factory=list)

    async def of_whole(self, document: Document) -> Parts:
        snapshot, buffer = document.analysis.snapshot, document.analysis.buffer
        whole, stretches = Span(0, len(snapshot.text)), []
        turn_end = monotonic() + _TURN_SECONDS
        for offset, stretch in self.colourer.stretches(snapshot, whole):
            stretches.append((offset, stretch))
            self.encoder.body(stretch)
            if monotonic() > turn_end:
                await asyncio.sleep(_PAUSE_SECONDS)
                if document.analysis.buffer is not buffer:
                    raise JsonRpcContentModified
                turn_end = monotonic() + _TURN_SECONDS
        return self.encoder.parts(document, stretches, whole)


def register(session: Session) -> None:
    kept: WeakKeyDictionary[Document, _Colours] = WeakKeyDictionary()
    result_ids = map(str, count(1))

    def colours_of(document: Document) -> _Colours:
        if document not in kept:
            kept[document] = _Colours(Encoder(session.position_encoding))
        return kept[document]

    async def answer(uri: str, previous_id: str | None) -> lsp.SemanticTokens | lsp.SemanticTokensDelta | None:
        document = session.documents.get(uri)
        if document is None:
            return None
        colours = colours_of(document)
        parts = await colours.of_whole(document)
        earlier = colours.sent if previous_id is not None and previous_id == colours.result_id else None
        colours.result_id, colours.sent = next(result_ids), parts
        if earlier is None:
            return lsp.SemanticTokens(data=joined(parts), result_id=colours.result_id)
        return lsp.SemanticTokensDelta(edits=edits_between(earlier, parts), result_id=colours.result_id)

    @session.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
    async def on_full(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens | lsp.SemanticTokensDelta | None:
        return await answer(params.text_document.uri, None)

    @session.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, LEGEND)
    async def on_delta(params: lsp.SemanticTokensDeltaParams) -> lsp.SemanticTokens | lsp.SemanticTokensDelta | None:
        return await answer(params.text_document.uri, params.previous_result_id)

    @session.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, LEGEND)
    def on_range(params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens | None:
        document = session.documents.get(params.text_document.uri)
        if document is None:
            return None
        colours, span = colours_of(document), document.span(params.range)
        stretches = colours.colourer.stretches(document.analysis.snapshot, span)
        return lsp.SemanticTokens(data=joined(colours.encoder.parts(document, stretches, span)))
