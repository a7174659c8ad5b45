"""Runs passes over a text, one after the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar.unfamiliar import UnfamiliarError, hand_written
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ir.changed_ops import new_fields_in
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.lowering.catalog import Pass, all_passes
from omp_acc_lsp.lowering.rewriter import Rewriter, UnsupportedError
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax.separation import apply_separated
from omp_acc_lsp.text.differences import hunks_between
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted
from omp_acc_lsp.text.spans import Edit, Span


class UnknownPassError(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no pass named {quoted(name)}{did_you_mean(nearest(name, all_passes()))}")


class RefusedError(Exception):
    """The passes did not run. `diagnostics` say why, and refer to the text of `analysis`."""

    def __init__(self, reason: str, analysis: Analysis, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(reason)
        self.analysis = analysis
        self.diagnostics = diagnostics


class Note(NamedTuple):
    """Says why a pass left an op alone. Its position is in that pass's input, which may differ from the file."""

    pass_name: str
    span: Span  # of the op's name
    line: int  # from 1
    column: int  # from 1
    message: str
    is_in_original: bool  # no earlier pass has changed the text


class Lowered(NamedTuple):
    text: str
    notes: Sequence[Note] = ()


def passes_named(names: Sequence[str]) -> list[Pass]:
    for name in names:
        if name not in all_passes():
            raise UnknownPassError(name)
    return [all_passes()[name] for name in names]


def _rewritten(pass_: Pass, analysis: Analysis, chunks: Sequence[Chunk]) -> Rewriter:
    on_progress = analysis.on_progress
    rewriter = Rewriter(analysis.snapshot, lambda: on_progress(1) if on_progress else None)
    for chunk in chunks:
        for module in chunk.modules:
            rewriter.checkpoint()
            with hand_written():
                pass_.run(module, rewriter)
    if analysis.release.registry.differences or analysis.release.registry.skips_unknown_clauses:
        _refuse_to_drop_new_clauses(rewriter, chunks)
    return rewriter


def _ops_in(chunks: Sequence[Chunk]) -> Iterator[Op]:
    return (op for chunk in chunks for module in chunk.modules for unit in module.units for op in unit.checked_ops)


def _refuse_to_drop_new_clauses(rewriter: Rewriter, chunks: Sequence[Chunk]) -> None:
    """A pass that replaces an op knows nothing of the clauses that the user's LLVM has added to it."""
    for op in _ops_in(chunks):
        added = [(name, op.clause_place(name)) for name in new_fields_in(op)]
        added += [(keyword, op.tokens_place(tokens)) for keyword, tokens in op.node.layout.skipped_clauses]
        for new, place in added[:1]:
            name = rewriter.snapshot.span_of(op.place)
            if any(span.start <= name.start < span.end for span, _ in rewriter.edits):
                raise UnsupportedError(op, f"{quoted(new)} is new in your LLVM", place)


def _rewritten_or_refused(pass_: Pass, analysis: Analysis, chunks: Sequence[Chunk]) -> Rewriter:
    snapshot, message = analysis.snapshot, f"{pass_.name} needs a module without errors"
    if errors := _errors_in(analysis, chunks):
        raise RefusedError(message, analysis, errors)
    try:
        return _rewritten(pass_, analysis, chunks)
    except UnsupportedError as error:
        diagnostic = Diagnostic(snapshot.span_of(error.place), Severity.ERROR, "unsupported", str(error))
        raise RefusedError(f"{pass_.name} cannot handle {quoted(error.op.name)}", analysis, [diagnostic]) from None
    except UnfamiliarError as error:
        spans = [snapshot.span_of(op.place) for op in _ops_in(chunks) if op.name == error.op_name]
        reason = f"{error} is not as in the LLVM that the pass was written for"
        found = [Diagnostic(span, Severity.ERROR, "unsupported", reason) for span in spans[:1]]
        raise RefusedError(
            f"{pass_.name} cannot handle {quoted(error.op_name)} of your LLVM", analysis, found
        ) from None
    except Exception:
        # Errors are withheld for a release without a table. If there is one, the exception is not a bug of the pass.
        strict = analysis.fork()
        strict.choose_release(analysis.release.registry)
        if errors := _errors_in(strict, chunks):
            raise RefusedError(message, strict, errors) from None
        raise


def _errors_in(analysis: Analysis, chunks: Sequence[Chunk]) -> list[Diagnostic]:
    starts = {chunk.start for chunk in chunks}
    return [
        diagnostic
        for diagnostic in analysis.diagnostics
        if diagnostic.severity is Severity.ERROR and analysis.snapshot.chunk_at(diagnostic.span.start).start in starts
    ]


def lowered(analysis: Analysis, passes: Sequence[Pass], *, at: int | None = None) -> Lowered:
    """Runs the passes and returns the new text. With an offset `at`, only the chunk there is lowered.

    This edits `analysis`. Its `on_progress` is also called during the passes, and can stop them by raising.
    """
    original = analysis.buffer.text
    notes: list[Note] = []
    number = None if at is None else analysis.snapshot.chunks.index(analysis.snapshot.chunk_at(at))
    for pass_ in passes:
        snapshot = analysis.snapshot
        chunks = snapshot.chunks if number is None else [snapshot.chunks[number]]
        rewriter = _rewritten_or_refused(pass_, analysis, chunks)
        is_original = snapshot.text == original
        for span, reason in sorted((snapshot.span_of(op.place), reason) for op, reason in rewriter.notes):
            line, column = analysis.buffer.line_and_column(span.start)
            notes.append(Note(pass_.name, span, line + 1, column + 1, reason, is_original))
        analysis.edit(Edit(Span(0, len(snapshot.text)), apply_separated(snapshot.text, rewriter.edits)))
        if analysis.release.registry.differences:
            chunks = analysis.snapshot.chunks
            if errors := _errors_in(analysis, chunks if number is None else [chunks[number]]):
                raise RefusedError(f"{pass_.name} would write what your LLVM does not read", analysis, errors)
    return Lowered(analysis.buffer.text, notes)


def diff(before: str, after: str, name: str, passes: Sequence[Pass]) -> str:
    """Returns a unified diff that `patch` accepts."""
    title = f"after {', '.join(pass_.name for pass_ in passes)}"
    body = hunks_between(before, after)
    return body and f"--- {name}\toriginal\n+++ {name}\t{title}\n{body}"
