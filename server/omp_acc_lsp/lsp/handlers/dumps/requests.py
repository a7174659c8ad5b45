"""Answers a request about a dump: by the ordinary handler on the sections that it concerns, or for the whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified

from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.ide.dumps import passes
from omp_acc_lsp.ide.dumps.history import declaration_of, name_in, symbol_at
from omp_acc_lsp.ide.navigation import definition
from omp_acc_lsp.lsp.document import DocumentHandler, width
from omp_acc_lsp.lsp.handlers.dumps.lenses import lenses
from omp_acc_lsp.lsp.handlers.queries import outline_for_client
from omp_acc_lsp.lsp.handlers.structure import within_limit
from omp_acc_lsp.lsp.handlers.token_data import COMMENT_CODE
from omp_acc_lsp.lsp.session import Session

if TYPE_CHECKING:
    from omp_acc_lsp.lsp.handlers.dumps.document import DumpDocument, SectionView

# A request about more text than this, such as the hints of a whole dump, gets the sections nearest to the last request.
MAX_CHARACTERS_AT_ONCE = 1_000_000
# In a larger dump, a module's outline has only the symbols that its pass changed or ran on.
_MAX_CHARACTERS_WITH_ALL_SYMBOLS = 10_000_000
_MAX_LINES_OF_SCREEN = 1000


class _Request(NamedTuple):
    session: Session
    document: DumpDocument
    handler: DocumentHandler
    params: Any

    def sections(self) -> list[Section]:
        """Returns the sections in the request's range, or as many of them as one request may analyse."""
        document, sections = self.document, self.document.dump.sections
        if where := getattr(self.params, "range", None):
            sections = sections[document.index_at(where.start.line) : document.index_at(where.end.line) + 1]
            if where.end.line - where.start.line < _MAX_LINES_OF_SCREEN:
                document.focus = (where.start.line + where.end.line) // 2
                return [section for section in sections if section.header]
        focus, size = document.index_at(document.focus), 0
        nearest: list[Section] = []
        for section in sorted(sections, key=lambda section: abs(section.index - focus)):
            size += section.end - section.start
            if nearest and size > MAX_CHARACTERS_AT_ONCE:
                break
            nearest += [section] if section.header else []
        return sorted(nearest, key=lambda section: section.index)

    def answers(self) -> Iterator[tuple[SectionView, Any]]:
        for view in map(self.document.view_of, self.sections()):
            self.document.checkpoint()
            yield view, self.handler(view, self.params)


def _at_place(request: _Request) -> object:
    _, document, handler, params = request
    where = params.item.selection_range if hasattr(params, "item") else getattr(params, "range", None)
    document.focus = line = (where.start if where else params.position).line
    view = document.view_of(document.dump.sections[document.index_at(line)])
    # The actions on a header are those of its section.
    return handler(view, params) if view.has_line(line) or isinstance(params, lsp.CodeActionParams) else None


def _at_declaration(request: _Request) -> object:
    """Like `_at_place`, but a symbol that the section lacks is looked up in the earlier ones."""
    _, document, handler, params = request
    found = _at_place(request)
    view = document.view_of(document.dump.sections[document.index_at(params.position.line)])
    offset = view.offset(params.position)
    symbol = view.has_line(params.position.line) and symbol_at(view.buffer.text, offset)
    if not symbol or definition(view.snapshot_at(offset), offset):
        return found
    state = declaration_of(document.dump.step(view.section.index), view.section.ir_span.start + offset)
    if state is None:
        return found
    other = document.view_of(state.section)
    found = handler(other, attrs.evolve(params, position=other.position(name_in(state) - state.section.ir_span.start)))
    return attrs.evolve(found, range=view.range(symbol[1])) if isinstance(found, lsp.Hover) else found


def _of_each_section(request: _Request) -> list[Any]:
    return [item for _, items in request.answers() for item in items or ()]


def _selections(request: _Request) -> list[lsp.SelectionRange]:
    _, document, handler, params = request
    selections: list[lsp.SelectionRange] = []
    for position in params.positions:
        view = document.view_of(document.dump.sections[document.index_at(position.line)])
        found: Any = view.has_line(position.line) and handler(view, attrs.evolve(params, positions=[position]))
        selections += found or [lsp.SelectionRange(range=lsp.Range(position, position))]
    return selections


def _tokens(request: _Request) -> lsp.SemanticTokens:
    session, document, _, params = request
    is_long = document.buffer.length > MAX_CHARACTERS_AT_ONCE
    if is_long and not hasattr(params, "range") and session.capability("text_document.semantic_tokens.requests.range"):
        # An editor that has any result for the whole document no longer asks for what is on the screen.
        raise JsonRpcContentModified("the tokens of a long dump are given by range")
    data: list[int] = []
    line = 0
    for view, tokens in request.answers():
        section, own = view.section, tokens.data
        data += section.line - line, 0, width(section.text_of(section.header_span), view.encoding), *COMMENT_CODE
        data += [own[0] - section.line, *own[1:]] if own else ()
        line = sum(own[::5]) if own else section.line
    return lsp.SemanticTokens(data=data)


def _outline(request: _Request) -> Sequence[object]:
    session, document, _, _ = request
    is_short = document.buffer.length <= _MAX_CHARACTERS_WITH_ALL_SYMBOLS
    return outline_for_client(passes.outline_of(document.dump, with_unchanged_symbols=is_short), document, session)


def _folds(request: _Request) -> list[lsp.FoldingRange]:
    session, document, _, _ = request
    found, line_of = _of_each_section(request), document.buffer.line_of
    for run in passes.runs_of(document.dump):
        # An editor has room for one fold on a line, so the first section of a run folds with the whole run.
        for first, last in [(run[0], run[-1]), *((step, step) for step in run[1:])]:
            if (end := line_of(passes.end_of(last))) > first.section.line:
                steps = run if first is run[0] else [first]
                text = passes.described(steps) if passes.mark_of(steps) == "unchanged" else None
                kind = lsp.FoldingRangeKind.Region
                found.append(lsp.FoldingRange(first.section.line, end, kind=kind, collapsed_text=text))
    return within_limit(sorted(found, key=lambda fold: fold.start_line), session)


_ANSWERS: dict[str, Callable[[_Request], object]] = {
    lsp.TEXT_DOCUMENT_HOVER: _at_declaration,
    lsp.TEXT_DOCUMENT_DEFINITION: _at_declaration,
    lsp.TEXT_DOCUMENT_DECLARATION: _at_declaration,
    lsp.TEXT_DOCUMENT_INLAY_HINT: _of_each_section,
    lsp.TEXT_DOCUMENT_FORMATTING: _of_each_section,
    lsp.TEXT_DOCUMENT_RANGE_FORMATTING: _of_each_section,
    lsp.TEXT_DOCUMENT_SELECTION_RANGE: _selections,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: _tokens,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA: _tokens,
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: _tokens,
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _outline,
    lsp.TEXT_DOCUMENT_FOLDING_RANGE: _folds,
    lsp.TEXT_DOCUMENT_CODE_LENS: lambda request: lenses(request.document),
}


def answer(session: Session, document: DumpDocument, method: str, handler: DocumentHandler, params: Any) -> object:
    if not document.dump.sections:
        return None
    is_of_place = any(hasattr(params, field) for field in ("position", "range", "item"))
    respond = _ANSWERS.get(method, _at_place if is_of_place else _of_each_section)
    return respond(_Request(session, document, handler, params))
