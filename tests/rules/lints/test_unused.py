import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from rules.lints.helpers import SUM, WORD, function, hints, region, text_of
from support import llvm
from support.tools import llvm_is_enabled

USER = function(f"omp.parallel private(@word %x -> %mine : !llvm.ptr) {region()}")


def unused(text):
    return [text[slice(*hint.span)] for hint in hints(text)]


@pytest.mark.also_with_llvm
def test_only_what_nothing_names():
    text = text_of(WORD, SUM, "// @sum\n", USER)
    assert unused(text) == ["@sum"]
    if llvm_is_enabled():
        assert unused(llvm.generic_form(text)) == ['"sum"']


@pytest.mark.also_with_llvm
def test_removal():
    text = text_of(SUM, WORD, USER)
    (hint,) = hints(text)
    result = apply_edits(text, hint.fixes[0].edits)
    assert result == text_of(WORD, USER)
    llvm.assert_verifier("accepts", result)


def test_a_mapper_that_only_names_itself():
    assert unused("""
        omp.declare_mapper @list : i32 {
        ^entry(%x: !llvm.ptr):
          %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@list) -> !llvm.ptr
          omp.declare_mapper.info map_entries(%map : !llvm.ptr)
        }
    """) == ["@list"]


def test_each_module_has_its_own():
    assert unused(f"module {{\n{WORD}}}\nmodule {{\n{WORD}{USER}}}\n") == ["@word"]


def test_a_mention_anywhere_counts():
    assert unused(WORD + '"mine.op"() {wants = @"word"} : () -> ()\n') == []
    assert unused(f"#list = [@word]\n{WORD}") == []
    assert unused(f'module @inner {{\n{WORD}}}\n"mine.op"() {{wants = @inner::@word}} : () -> ()\n') == []


def test_an_edit_elsewhere_is_noticed():
    text = text_of(WORD, WORD.replace("word", "ward"), USER)
    analysis = Analysis(text, 22)
    before = analysis.diagnostics
    letter = text.rindex("@word") + 2
    analysis.edit(Edit(Span(letter, letter + 1), "a"))
    assert before != analysis.diagnostics == Analysis(analysis.buffer.text, 22).diagnostics
