"""The commands that list a dump's passes, compare its states, follow an op and extract a function.

They run on the document's worker. docs/dumps.md describes them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lsprotocol import types as lsp

from omp_acc_lsp.ide.dumps import passes
from omp_acc_lsp.ide.dumps.history import Subject
from omp_acc_lsp.ide.dumps.passes import Row
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import document_and_fields, optional
from omp_acc_lsp.lsp.handlers.dumps.document import DumpDocument
from omp_acc_lsp.lsp.handlers.shown_files import ShownFiles, file_name_for
from omp_acc_lsp.lsp.server.messages import DUMP_DIFF, DUMP_HISTORY, DUMP_PASSES, DUMP_STEP, EXTRACT
from omp_acc_lsp.lsp.session import Session
from omp_acc_lsp.lsp.uris import name_of, path_of
from omp_acc_lsp.preview.functions import op_on_line
from omp_acc_lsp.rewrite.extraction import ExtractionError, extracted
from omp_acc_lsp.text.differences import all_lines, changes_between, hunks, lines_of
from omp_acc_lsp.text.phrases import printable


class _RefusalError(Exception):
    """A command cannot be carried out. The message is a sentence for the user."""


class _Answer(NamedTuple):
    result: dict[str, Any]
    # A client that has no view of its own is shown a file with this name and text, or else the result's place.
    file: tuple[str, str] | None = None


def _dump_of(document: Document) -> DumpDocument:
    if not isinstance(document, DumpDocument):
        raise _RefusalError("This file is not a pass dump, such as `--mlir-print-ir-after-all` writes.")
    if not document.dump.sections:
        reason = document.refusal or "the dump is empty"
        raise _RefusalError(f"{reason[0].upper()}{reason[1:]}.")
    return document


def _offset(document: Document, fields: Mapping[str, Any]) -> int:
    line, character = (min(optional(fields, name, int) or 0, 2**31 - 1) for name in ("line", "character"))
    return document.offset(lsp.Position(line, character))


def _subject(document: Document, fields: Mapping[str, Any]) -> Subject:
    subject = Subject.at(_dump_of(document).dump, _offset(document, fields), document.checkpoint)
    if subject is None:
        raise _RefusalError("There is no op or symbol here.")
    return subject


def _row(row: Row, document: Document) -> dict[str, Any]:
    line, character = document.line_and_character(row.offset)
    children = [_row(child, document) for child in row.children]
    texts = {"label": printable(row.label), "description": printable(row.description)}
    return texts | {"line": line, "character": character, "state": row.mark, "children": children}


def _listing(title: str, rows: Sequence[Row], document: Document) -> _Answer:
    def lines(rows: Sequence[dict[str, Any]], indentation: str) -> Iterator[str]:
        for row in rows:
            yield f"{path}:{row['line'] + 1}: {indentation}{row['label']}: {row['description']}\n"
            yield from lines(row["children"], f"{indentation}  ")

    path, converted = path_of(document.uri) or name_of(document.uri), [_row(row, document) for row in rows]
    return _Answer({"title": title, "rows": converted}, ("history.log", "".join([f"{title}\n", *lines(converted, "")])))


def _passes(document: Document, _: Mapping[str, Any]) -> _Answer:
    return _listing(printable(name_of(document.uri)), passes.pass_rows(_dump_of(document).dump), document)


def _history(document: Document, fields: Mapping[str, Any]) -> _Answer:
    subject = _subject(document, fields)
    return _listing(printable(subject.title), subject.history(), document)


def _step(document: Document, fields: Mapping[str, Any]) -> _Answer:
    subject, is_forward = _subject(document, fields), optional(fields, "forward", bool) is not False
    row = subject.following() if is_forward else subject.preceding()
    if row is None:
        raise _RefusalError(
            f"The dump has no {'later' if is_forward else 'earlier'} state of {subject.title} that differs."
        )
    return _Answer(_row(row, document))


def _diff(document: Document, fields: Mapping[str, Any]) -> _Answer:
    dump, offset = _dump_of(document).dump, _offset(document, fields)
    step = dump.step(dump.section_at(offset).index)
    if (found := passes.comparison(step, offset)) is None:
        if step.is_first or not step.printed:
            raise _RefusalError("The dump has no two states to compare here.")
        raise _RefusalError("This section is the same as the previous state, apart from names and locations.")
    old, new = lines_of(found.before), lines_of(found.after)
    changes, whole = changes_between(old, new), all_lines(old, new)
    title, symbol = printable(found.title), printable(found.symbol)
    diff = f"--- {symbol}\tbefore {title}\n+++ {symbol}\tafter {title}\n{hunks(old, new, changes, whole)}"
    focus = min(changes[0].new.start, max(len(new) - 1, 0)) if changes else 0
    result = {"title": title, "symbol": symbol, "before": found.before, "after": found.after}
    return _Answer(result | {"diff": diff, "focus": focus}, (f"{title}.diff", diff))


def _extract(document: Document, fields: Mapping[str, Any]) -> _Answer:
    offset, text = _offset(document, fields), None
    try:
        if document.is_dump:
            dump = _dump_of(document).dump
            state = dump.step(dump.section_at(offset).index).state_at(offset)
            text = state and dump.extracted(state)
        elif op := op_on_line(snapshot := document.analysis.snapshot, offset):
            text = extracted(snapshot, op)
    except ExtractionError as error:
        raise _RefusalError(f"Nothing was extracted: {error}") from None
    if not text:
        raise _RefusalError("There is no function here.")
    return _Answer({"text": text}, ("extracted.mlir", text))


def _show(session: Session, files: ShownFiles, document: Document, answer: _Answer) -> None:
    """Shows an answer without waiting for the client, which only the main thread could do."""
    if answer.file:
        name, text = answer.file
        files.show_without_waiting(file_name_for(name), text)
        return
    row = answer.result
    start = lsp.Position(row["line"], row["character"])
    if files.can_show:
        selection = lsp.Range(start, start)
        session.window_show_document(lsp.ShowDocumentParams(document.uri, take_focus=True, selection=selection))
    session.show_message(lsp.MessageType.Info, f"Line {start.line + 1}, {row['label']}: {row['description']}")


def register(session: Session) -> None:
    files = ShownFiles(session)

    def add(name: str, work: Callable[[Document, Mapping[str, Any]], _Answer]) -> None:
        @session.command(name)
        def command(*arguments: Any) -> dict[str, Any]:
            document, fields = document_and_fields(session, arguments)
            is_shown_by_client = session.supports_extension("dumps")
            try:
                answer = work(document, fields)
            except _RefusalError as refusal:
                if not is_shown_by_client:
                    session.show_message(lsp.MessageType.Warning, printable(str(refusal)))
                return {"refusal": printable(str(refusal))}
            if not is_shown_by_client:
                _show(session, files, document, answer)
            return answer.result

    add(DUMP_PASSES, _passes)
    add(DUMP_HISTORY, _history)
    add(DUMP_STEP, _step)
    add(DUMP_DIFF, _diff)
    add(EXTRACT, _extract)
