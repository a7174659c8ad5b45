"""LLVM accepts what is offered."""

import re

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES, load_table
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.completion.items import Kind, Placeholder
from omp_acc_lsp.ide.completion.ops import _constructs
from omp_acc_lsp.ide.completion.pieces import joined
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import Edit, apply_edits
from support import llvm
from support.differential import refusals
from support.fixtures import fixture_chunks
from support.marks import CURSOR, findings
from support.tools import llvm_is_enabled

FUNCTION = """\
func.func @f(%x: !llvm.ptr, %v: !llvm.ptr, %a: memref<f32>, %b: memref<f32>, %value: f32,
    %n: i32, %lb: i32, %ub: i32, %step: i32, %expected: i32, %desired: i32) {
  ‸
  return
}
"""
_LAST_OP = "parsed.all"


def outcomes(source, release, kinds, *, with_choices=False):
    """Yields each item with the text after accepting it. `with_choices` also tries each choice of its placeholders."""
    text = source.replace(CURSOR, "")
    found = complete(Snapshot(text, bundled(release)), source.index(CURSOR))
    for completion in (completion for completion in found.items if completion.kind in kinds):
        placeholders = {part for part in completion.template if isinstance(part, Placeholder) and with_choices}
        chosen = [(placeholder, choice) for placeholder in sorted(placeholders) for choice in placeholder.choices[1:]]
        for placeholder, choice in [(None, ""), *chosen]:
            filled = completion._replace(
                template=tuple(choice if part == placeholder else part for part in completion.template)
            )
            edit = Edit(found.span, filled.plain_text(found.line_break))
            yield completion, apply_edits(text, [edit, *completion.other_edits])


def unparsed(texts, release):
    """An unknown op ends each text, so the parser stops there, before it misses any value or the verifier runs."""
    joined_texts = "\n// -----\n".join(f"{text}\n{_LAST_OP} // {index}." for index, text in enumerate(texts))
    result = llvm.verify(joined_texts, "--split-input-file", release=release)
    reached = set(map(int, re.findall(rf"(?m)error: .*'{_LAST_OP}'.*\n{_LAST_OP} // (\d+)\.", result.stderr)))
    assert result.outcome == "rejects", result.stderr[-2000:]
    return [text for index, text in enumerate(texts) if index not in reached]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.also_with_llvm
def test_every_construct_is_valid(release):
    found = [
        one for source in (FUNCTION, CURSOR) for one in outcomes(source, release, [Kind.CONSTRUCT], with_choices=True)
    ]
    names = {one.name for one in _constructs() if one.is_for(bundled(release))}
    assert ("omp declare mapper" in names) == (release >= 21)
    assert {completion.label for completion, _ in found} == names
    texts = [text for _, text in found]
    if llvm_is_enabled():
        assert [text for text, is_refused in zip(texts, refusals(texts, release), strict=True) if is_refused] == []
    assert [d.message for text in texts for d in findings(text, release) if d.severity == "error"] == []


def _bare_ops(release):
    """Yields each op with only the syntax that it needs, cut in two at each token."""
    table = load_table(release)
    for name in sorted(table.omp_acc_ops):
        pieces = SnippetBuilder(table, table.ops[name]).build(table.ops[name].syntax)
        for index in range(len(pieces) + 1):
            yield name, _text(pieces[:index]), _text(pieces[index:])


def _text(pieces):
    return "".join(part.default if isinstance(part, Placeholder) else part for part in joined(pieces))


@pytest.mark.parametrize("release", RELEASES)
def test_every_op_and_every_clause_is_parsed(release):
    texts = set()
    for name, before, after in _bare_ops(release):
        texts |= set() if after else {f"{name} {before}"}
        if before.count("(") == before.count(")") and before.count("{") == before.count("}"):
            source = f"{name} {before} ‸ {after}"
            texts |= {text for _, text in outcomes(source, release, [Kind.CLAUSE], with_choices=True)}
    assert len(texts) > 400
    # A last op may take the next word for its own, and an unknown op in generic form ends it.
    assert unparsed([f'{text}\n"some.op"() : () -> ()' for text in sorted(texts)], release) == []


@pytest.mark.parametrize("release", RELEASES)
def test_every_attribute_of_the_generic_form_is_parsed(release):
    sources = [f'"{name}"() {{‸}} : () -> ()' for name in sorted(load_table(release).omp_acc_ops)]
    entries = {
        text[text.index("{") :]
        for source in sources
        for _, text in outcomes(source, release, [Kind.ATTRIBUTE], with_choices=True)
    }
    others = outcomes('"some.op"() {key = #‸} : () -> ()', release, [Kind.ATTRIBUTE], with_choices=True)
    assert (
        unparsed([*(f'"some.op"() {entry}' for entry in sorted(entries)), *(text for _, text in others)], release) == []
    )


def test_what_replaces_a_name_or_a_case_in_the_fixtures_is_parsed():
    texts, seen = [], set()
    for text in fixture_chunks():
        snapshot = Snapshot(text, bundled(22))
        for match in re.finditer(r"(\w+)\(([%@]?\w+)(?=[ )])", text):
            op = snapshot.op_at(match.start(2))
            if op and op.dialect in ("omp", "acc") and match[1] not in seen and not llvm.uses_fir(text):
                seen.add(match[1])
                source = f"{text[: match.start(2)]}‸{text[match.start(2) :]}"
                kind = {"%": Kind.VALUE, "@": Kind.SYMBOL}.get(match[2][0], Kind.CASE)
                # A modifier wants more after it.
                texts += [
                    new for completion, new in outcomes(source, 22, [kind]) if not completion.plain_text().endswith(" ")
                ][:5]
    assert len(texts) > 150
    assert unparsed(texts, 22) == []
