"""Answers the requests about a test's FileCheck directives. It is imported once a document has a `RUN` line."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from omp_acc_lsp.ide.filecheck import variables
from omp_acc_lsp.ide.filecheck.completion import complete
from omp_acc_lsp.ide.filecheck.hover import hover
from omp_acc_lsp.ide.filecheck.labels import function_at
from omp_acc_lsp.ide.rename import RenameError
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.completion import items_for_client
from omp_acc_lsp.lsp.handlers.editing import RefusalError
from omp_acc_lsp.lsp.handlers.markup import markup
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.text.buffer import Buffer

_read: WeakKeyDictionary[Buffer, Checks] = WeakKeyDictionary()


def checks_of(document: Document) -> Checks:
    if document.buffer not in _read:
        _read[document.buffer] = Checks(document.buffer.text, is_fortran=document.is_fortran)
    return _read[document.buffer]


def answer(session: Session, method: str, document: Document, params: Any, usual: Callable[[], Any]) -> object:
    """Answers a request at a position in a comment. `usual` gives the answer that any document would get."""
    checks, offset = checks_of(document), document.offset(params.position)
    if not checks.run_lines:
        return usual()
    if method == lsp.TEXT_DOCUMENT_HOVER:
        return _hover(session, document, offset, usual())
    if method == lsp.TEXT_DOCUMENT_COMPLETION:
        found = complete(checks, document.analysis.release.registry, offset)
        items = found and items_for_client(found, document, session)
        return lsp.CompletionList(is_incomplete=found.is_incomplete, items=items) if found and items else usual()
    if variable := variables.variable_at(checks, offset):
        return _about_variable(method, document, params, variable)
    if method in (lsp.TEXT_DOCUMENT_DEFINITION, lsp.TEXT_DOCUMENT_DECLARATION):
        function = function_at(checks, document.analysis.snapshot, offset)
        return document.location(function) if function else usual()
    return usual()


def _hover(session: Session, document: Document, offset: int, other: lsp.Hover | None) -> lsp.Hover | None:
    """`other` may say what the line has matched in the last run, which is shown too."""
    found = hover(checks_of(document), document.analysis.release.registry, offset)
    if found is None:
        return other
    contents = markup(found.markdown, session, "text_document.hover.content_format")
    if other and isinstance(other.contents, lsp.MarkupContent):
        contents.value = f"{other.contents.value}\n\n{contents.value}"
    return lsp.Hover(contents=contents, range=document.range(found.span))


def _about_variable(method: str, document: Document, params: Any, variable: variables.Variable) -> object:
    places = variable.places.items()
    match method:
        case lsp.TEXT_DOCUMENT_REFERENCES:
            is_all = params.context.include_declaration
            return [document.location(span) for span, defines in places if is_all or not defines]
        case lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT:
            kinds = {True: lsp.DocumentHighlightKind.Write, False: lsp.DocumentHighlightKind.Read}
            return [lsp.DocumentHighlight(range=document.range(span), kind=kinds[defines]) for span, defines in places]
        case lsp.TEXT_DOCUMENT_PREPARE_RENAME:
            return lsp.PrepareRenamePlaceholder(range=document.range(variable.span), placeholder=variable.name)
        case lsp.TEXT_DOCUMENT_RENAME:
            try:
                return document.workspace_edit(variables.rename(checks_of(document), variable, params.new_name))
            except RenameError as refusal:
                raise RefusalError(str(refusal)) from None
    return list(map(document.location, variable.definitions)) or None
