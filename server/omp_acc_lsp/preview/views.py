"""Presents a finished chain: both sides, their diff and the notes, for the file or for one function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from omp_acc_lsp.lowering.pipeline import Note
from omp_acc_lsp.preview.chain import Chain
from omp_acc_lsp.preview.functions import Function, function_at, lines_in_llvm_ir, lines_in_mlir
from omp_acc_lsp.preview.merging import losses
from omp_acc_lsp.preview.steps import Request
from omp_acc_lsp.text.differences import LineRanges, all_lines, changes_between, hunks, lines_of
from omp_acc_lsp.text.phrases import quoted


class View(NamedTuple):
    before: str
    after: str
    diff: str
    function: str | None  # None where the whole file is shown
    notes: list[dict[str, Any]]
    focus: int | None  # the line of `after` to open at


def view_of(request: Request, chain: Chain) -> View:
    old, new = lines_of(chain.baseline), lines_of(chain.text)
    shown = whole = all_lines(old, new)
    function = function_at(chain.snapshot, chain.at or 0) if request.scope == "function" else None
    remark = None
    if function is None:
        changes = [whole] if request.is_translation else changes_between(old, new)
        remark = "There is no function at the cursor, so the file is shown" if request.scope == "function" else None
    else:
        shown, changes = _excerpt(request, chain, function, old, new)
        if not request.is_translation and _outside(old, shown.old) != _outside(new, shown.new):
            remark = f"There are changes outside {quoted(f'@{function.name}')}, which applying makes too"

    notes = [_note(note) for note in chain.notes if function is None or _may_be_in(note, function)]
    notes += [{"pass": None, "line": None, "message": each, "text": each} for each in (*chain.remarks, remark) if each]
    name = request.file_name
    header = f"--- {name}\toriginal\n+++ {name}\tafter {request.title}\n"
    return View(
        "".join(old[shown.old.start : shown.old.stop]),
        "".join(new[shown.new.start : shown.new.stop]),
        header + hunks(old, new, changes, shown) if changes else "",
        function and function.name,
        notes,
        _focus(request, chain, changes, shown),
    )


def warning_before_applying(request: Request, chain: Chain) -> str | None:
    """Returns what the user must agree to before a tool's result is applied."""
    if request.is_translation or not chain.uses_tools:
        return None
    effects = []
    if chain.is_reprinted:
        unseen = ", not only the lines that the diff marks" * (chain.baseline != chain.snapshot.text)
        effects.append(f"replaces the whole module with the tool's print{unseen}")
    if lost := losses(chain.snapshot.text, chain.text):
        effects.append(f"removes {' and '.join(lost)}")
    return f"Applying {request.title} {', and '.join(effects)}." if effects else None


def _lines_in(text: str, function: Function, chain: Chain) -> range:
    return lines_in_mlir(function, chain.read(text, chain.snapshot))


def _focus(request: Request, chain: Chain, changes: Sequence[LineRanges], shown: LineRanges) -> int | None:
    """Finds the change nearest the cursor, or nearest its function if the baseline is not the document."""
    if request.line is None or not changes:
        return None
    function, cursor = function_at(chain.snapshot, chain.at or 0), range(request.line, request.line + 1)
    if request.is_translation:
        return max(lines_in_llvm_ir(function, chain.text).start - shown.new.start, 0) if function else 0
    if function and chain.baseline != chain.snapshot.text:
        cursor = _lines_in(chain.baseline, function, chain)
    nearest = min(changes, key=lambda each: max(each.old.start - cursor.stop, cursor.start - each.old.stop, -1))
    return max(min(nearest.new.start, shown.new.stop - 1) - shown.new.start, 0)


def _excerpt(
    request: Request, chain: Chain, function: Function, old: Sequence[str], new: Sequence[str]
) -> tuple[LineRanges, list[LineRanges]]:
    """Returns the lines of the function on both sides, and the changes among them."""
    if not chain.uses_tools:
        return _followed(function.lines, changes_between(old, new))

    if request.is_translation:
        shown = LineRanges(_lines_in(chain.baseline, function, chain), lines_in_llvm_ir(function, chain.text))
        return shown, [shown] if shown.old or shown.new else []
    shown = LineRanges(_lines_in(chain.baseline, function, chain), _lines_in(chain.text, function, chain))
    return shown, changes_between(old, new, shown)


def _followed(lines: range, changes: Sequence[LineRanges]) -> tuple[LineRanges, list[LineRanges]]:
    """Follows lines by position and not by name, to show what a pass puts after the function or in its place."""
    shift, inside = 0, []
    for change in changes:
        if change.old.stop <= lines.start:
            shift = change.new.stop - change.old.stop
        elif change.old.start < lines.stop or (change.old.start == lines.stop and not change.old):
            inside.append(change)
    start = min([lines.start, *(change.old.start for change in inside)])
    stop = max([lines.stop, *(change.old.stop for change in inside)])
    growth = sum(len(change.new) - len(change.old) for change in inside)
    return LineRanges(range(start, stop), range(start + shift, stop + shift + growth)), inside


def _outside(lines: list[str], where: range) -> list[str]:
    return lines[: where.start] + lines[where.stop :]


def _may_be_in(note: Note, function: Function) -> bool:
    return not note.is_in_original or note.line - 1 in function.lines


def _note(note: Note) -> dict[str, Any]:
    where = f"Line {note.line}" if note.is_in_original else f"Line {note.line} of the input of {note.pass_name}"
    line = note.line - 1 if note.is_in_original else None
    return {"pass": note.pass_name, "line": line, "message": note.message, "text": f"{where}: {note.message}"}
