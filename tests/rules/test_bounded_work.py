"""Texts on which a rule would take time in the square of their size, or fail."""

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.rules.core import aliases
from omp_acc_lsp.rules.fixes.budget import MAX_EXPLAINED


def messages(text):
    return [diagnostic.message for diagnostic in Analysis(text).diagnostics]


def test_only_the_first_undefined_blocks_get_a_suggestion():
    branches = "".join(f"cf.br ^blokc{n}\n^block{n}:\n" for n in range(50))
    found = messages(f"func.func @f() {{\n{branches}return\n}}")
    assert ["did you mean" in message for message in found] == [n < MAX_EXPLAINED for n in range(50)]


def test_an_undefined_alias_is_compared_with_few_others(monkeypatch):
    compared, nearest = [], aliases.nearest
    monkeypatch.setattr(aliases, "nearest", lambda word, names: compared.extend(names) or nearest(word, names))
    others = "".join(f"!a{n} = i32\n#loc{n} = loc(unknown)\n" for n in range(500))
    text = f"{others}!pointer = !llvm.ptr\nfunc.func @f(%x: !pointer) {{\nomp.flush(%x : !poniter)\nreturn\n}}"
    assert messages(text) == ["there is no alias named `!poniter`; did you mean `!pointer`?"]
    assert len(compared) <= 50


def test_an_exit_op_in_a_function_whose_first_region_is_empty(caplog):
    text = """\
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({}, {
^entry(%x: memref<f32>):
  %d = acc.create varPtr(%x : memref<f32>) -> memref<f32>
  acc.copyout accPtr(%d : memref<f32>) to varPtr(%x : memref<f32>)
  func.return
}) : () -> ()
"""
    assert "`func.func` has 1 region, not 2" in messages(text)
    assert caplog.messages == []
