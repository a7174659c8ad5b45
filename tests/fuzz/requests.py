"""Each feature of `ide` answers anywhere in any text, and answers the same after edits as on a fresh analysis."""

from contextlib import suppress

from fuzz.analyses import any_release, check_spans
from fuzz.texts import edit_of, offset_in
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide import calls, navigation, rename, symbol_index, symbol_search
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.conversion import conversion_at
from omp_acc_lsp.ide.folding import folds
from omp_acc_lsp.ide.formatting import Style, formatting_edits
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.inlay_hints import KINDS, inlay_hints
from omp_acc_lsp.ide.outline import outline
from omp_acc_lsp.ide.selection import selection_spans
from omp_acc_lsp.ide.semantic_tokens.highlighter import Highlighter
from omp_acc_lsp.ide.signature import signature
from omp_acc_lsp.ide.source_locations import source_locations
from omp_acc_lsp.text.spans import Edit, Span, apply_edits

_CURSORS = 12
_LONGEST_HOVER = 20_000
_SCREEN = 4_000  # characters


def _hover(snapshot, offset):
    if found := hover(snapshot, offset):
        assert found.span.touches(Span(offset, offset)), "the hover is beside the cursor"
        assert 0 < len(found.markdown) <= _LONGEST_HOVER, f"a hover of {len(found.markdown)} characters"
    return found


def _completion(snapshot, offset):
    found = complete(snapshot, offset)
    replaced = snapshot.text[slice(*found.span)]
    assert found.span.touches(Span(offset, offset)), "the completion is beside the cursor"
    assert not {"\r", "\n"} & set(replaced), "the completion replaces a line break"
    for item in found.items:
        assert item.label
        assert item.snippet()
        if item.other_edits:
            apply_edits(snapshot.text, [Edit(found.span, item.plain_text()), *item.other_edits])
    return found


def _signature(snapshot, offset):
    if found := signature(snapshot, offset):
        check_spans(found.parameters, found.label)
        assert found.active in (None, *range(len(found.parameters)))
    return found and (found.label, found.active)


def _renamed(snapshot, offset):
    with suppress(rename.RenameError):
        edits = rename.rename(snapshot, offset, "renamed")
        apply_edits(snapshot.text, edits)
        return edits


def _conversion(snapshot, offset):
    if found := conversion_at(snapshot, offset):
        apply_edits(snapshot.text, found.edits)
    return found


def _calls(snapshot, offset):
    item = calls.hierarchy_item(snapshot, offset)
    found = [*calls.incoming_calls(snapshot, item.op), *calls.outgoing_calls(snapshot, item.op)] if item else []
    return [(call.other.name, call.sites) for call in found]


def _screen(snapshot, offset):
    return Span(offset, min(offset + _SCREEN, len(snapshot.text)))


def _hints(snapshot, offset):
    return inlay_hints(snapshot, _screen(snapshot, offset), KINDS)


def _formatted(snapshot, within=None):
    edits = formatting_edits(snapshot, Style(), within)
    if edits:
        assert apply_edits(snapshot.text, edits).split() == snapshot.text.split(), (
            "formatting changes more than spacing"
        )
    return edits


def _outline(snapshot):
    pending = list(items := outline(snapshot))
    while pending:
        item = pending.pop()
        # VS Code drops the whole outline for either.
        assert item.name.strip(), "an item of the outline has no name"
        assert item.span.start <= item.name_span.start <= item.name_span.end <= item.span.end, "a name is outside"
        pending += item.children
    return items


def tokens_in(snapshot, highlighter):
    found, end = [], 0
    for offset, token_range in highlighter.token_ranges(snapshot, Span(0, len(snapshot.text))):
        numbers = iter(token_range.pieces)
        for start, stop, role in zip(numbers, numbers, numbers, strict=True):
            assert end <= offset + start < offset + stop, "tokens overlap, or one is empty"
            assert not {"\r", "\n"} & set(snapshot.text[offset + start : offset + stop]), "a token has a line break"
            found.append((Span(offset + start, end := offset + stop), role))
    return found


AT_CURSOR = {
    "hover": _hover,
    "definition": navigation.definition,
    "source": source_locations,
    "declaration": navigation.clause_operand,
    "completion": _completion,
    "signature": _signature,
    "highlights": navigation.highlights,
    "references": lambda snapshot, offset: navigation.references(snapshot, offset, with_definition=True),
    "prepare rename": rename.name_at,
    "rename": _renamed,
    "conversion": _conversion,
    "calls": _calls,
    "lens": symbol_index.uses_at,
    "selection": selection_spans,
    "hints": _hints,
    "range formatting": lambda snapshot, offset: _formatted(snapshot, _screen(snapshot, offset)),
}
OF_DOCUMENT = {
    "outline": _outline,
    "folds": folds,
    "lenses": symbol_index.use_counts,
    "formatting": _formatted,
    "symbols": symbol_search.entries_of,
    "skimmed symbols": lambda snapshot: list(symbol_search.skimmed_entries(snapshot.text)),
}


def _answers(snapshot, offsets, highlighter):
    answers = {name: request(snapshot) for name, request in OF_DOCUMENT.items()}
    answers |= {(name, at): request(snapshot, at) for name, request in AT_CURSOR.items() for at in offsets}
    answers["tokens"] = tokens_in(snapshot, highlighter)
    check_spans(list(answers.values()), snapshot.text)
    return answers


def check_requests(text, random):
    release, highlighter = any_release(random), Highlighter()
    analysis = Analysis(text, release)
    _answers(analysis.snapshot, [0, len(text), *(offset_in(text, random) for _ in range(_CURSORS))], highlighter)

    analysis.edit(edit := edit_of(text, random))
    text = analysis.buffer.text
    offsets = [edit.span.start + len(edit.text), *(offset_in(text, random) for _ in range(3))]
    later = _answers(analysis.snapshot, offsets, highlighter)
    fresh = _answers(Analysis(text, release).snapshot, offsets, Highlighter())
    assert not (stale := [key for key in fresh if later[key] != fresh[key]]), f"{stale} differ after an edit"
