"""A long op is changed in place by an edit, which costs what it touched and gives what a fresh analysis gives."""

import gc

import pytest

from omp_acc_lsp.analysis import check_results
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all
from omp_acc_lsp.analysis.reporting.reference import entries
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.ir.binding import assembler
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.syntax.parser import reparsing
from omp_acc_lsp.syntax.parser.scanner import Scanner
from omp_acc_lsp.text.spans import Edit, Span
from support.dumps import all_ops, everything
from support.fixtures import fixture_chunks
from support.generators.edits import RandomEditor, undoing
from support.tools import ROOT

CONSTRUCT = """\
  %v{0} = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  omp.parallel private(@p %v{0} -> %mine : !llvm.ptr) {{
    %read = llvm.load %mine : !llvm.ptr -> i32
    llvm.store %read, %mine : i32, !llvm.ptr
    omp.terminator
  }}
"""
PRIVATIZER = """\
omp.private {type = firstprivate} @p : i32 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %copied = llvm.load %from : !llvm.ptr -> i32
  llvm.store %copied, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
"""


def function(name, constructs):
    body = "".join(map(CONSTRUCT.format, constructs))
    return f"llvm.func @{name}() {{\n  %one = llvm.mlir.constant(1 : i64) : i64\n{body}  llvm.return\n}}\n"


LONG = PRIVATIZER + function("f", range(50))


def replace(analysis, old, new):
    start = analysis.buffer.text.index(old)
    analysis.edit(Edit(Span(start, start + len(old)), new))


def codes(analysis):
    return [diagnostic.code for diagnostic in analysis.diagnostics]


@pytest.fixture
def reparsed_ranges(monkeypatch):
    made, rebind = [], assembler.rebind
    monkeypatch.setattr(assembler, "rebind", lambda *arguments: made.append(1) or rebind(*arguments))
    return made


@pytest.fixture
def checked(monkeypatch):
    ops, check_op, check_ops = [], check_results._Run.check_op, check_results._Run.check_ops

    def note(op):
        if op not in ops:
            ops.append(op)

    monkeypatch.setattr(check_results._Run, "check_op", lambda run, op, rules: note(op) or check_op(run, op, rules))
    monkeypatch.setattr(check_results._Run, "check_ops", lambda run, some: [*map(note, some), check_ops(run, some)])
    return ops


@pytest.mark.parametrize("seed", range(4))
def test_typing_gives_what_a_fresh_analysis_gives(seed, reparsed_ranges, monkeypatch):
    monkeypatch.setattr(reparsing, "MIN_REPARSED_LENGTH", 0)
    examples = [file.read_text() for file in sorted((ROOT / "examples").rglob("*.mlir"))]
    texts = [text for text in (*fixture_chunks(), *examples) if 500 < len(text) < 6000]
    editor = RandomEditor(seed)
    for text in editor.random.sample(texts, 10):
        analysis, undoings = Analysis(text), []
        everything(analysis)
        for _ in range(10):
            if undoings and editor.random.random() < 0.45:
                analysis.edit(undoings.pop())
            else:
                edit = editor.edit(analysis.buffer.text)
                undoings.append(undoing(edit, analysis.buffer.text))
                analysis.edit(edit)
            if editor.random.random() < 0.2:
                _ = analysis.snapshot  # as for a hover, with no verification before the next edit
            else:
                assert everything(analysis) == everything(Analysis(analysis.buffer.text))
    assert len(reparsed_ranges) > 10


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("@p %v7", "@q %v7", ["unresolved-symbol"]),
        ("%v7 = llvm", "%w7 = llvm", ["undefined-value"]),
        ("%v7 = llvm", "%v30 = llvm", ["undefined-value", "redefined-value"]),
        ("@p %v7", "@p %v30", ["value-not-available"]),
        ("%v7 = llvm.alloca %one x i32", "%v7 = llvm.alloca %one x f64", ["mismatched-privatizer"]),
        ("  %v7 = ", "  %mine = llvm.mlir.zero : !llvm.ptr\n  %v7 = ", ["redefined-value"] * 43),
        ("  %v7 = ", "  omp.terminator\n  %v7 = ", ["misplaced-terminator"]),
        ("%v7 -> %mine : !llvm.ptr) {", "%v7 -> %mine : !llvm.ptr) { {", ["syntax-error"]),
        ("  }\n  %v7 = ", "  \n  %v7 = ", ["syntax-error"]),
        ("  %v7 = ", "  omp.master {\n    omp.flush\n  %v7 = ", ["syntax-error"]),
        ("  %v7 = ", "  llvm.br ^nowhere\n  %v7 = ", ["misplaced-terminator", "undefined-block"]),
    ],
)
def test_an_edit_reaches_the_ops_that_depend_on_it(old, new, found, reparsed_ranges):
    analysis = Analysis(LONG)
    assert codes(analysis) == []
    replace(analysis, old, new)
    assert codes(analysis) == found
    assert everything(analysis) == everything(Analysis(analysis.buffer.text))
    replace(analysis, new, old)
    assert codes(analysis) == []
    assert len(reparsed_ranges) == 2


def test_an_edit_keeps_and_does_not_check_the_ops_that_it_cannot_reach(checked):
    analysis = Analysis(LONG)
    assert codes(analysis) == []
    before = set(all_ops(analysis.snapshot))
    checked.clear()
    replace(analysis, "llvm.load %mine", "llvm.load volatile %mine")
    assert codes(analysis) == []
    assert [op.name for op in all_ops(analysis.snapshot) if op not in before] == ["llvm.load"]
    assert [op.name for op in checked] == ["llvm.func", "omp.parallel", "llvm.load", "llvm.store"]


def test_an_edit_inside_a_privatizer_checks_none_of_its_users(checked):
    analysis = Analysis(PRIVATIZER + "".join(function(f"f{n}", [n]) for n in range(20)))
    assert codes(analysis) == []
    checked.clear()
    replace(analysis, "llvm.store %copied", "llvm.store %copy")
    assert "undefined-value" in codes(analysis)
    assert [op.name for op in checked] == ["omp.private", "llvm.load", "llvm.store", "omp.yield"]
    replace(analysis, "@p : i32", "@p : i16")
    assert codes(analysis).count("mismatched-privatizer") == 20


def test_a_fork_and_its_origin_do_not_see_each_others_edits():
    analysis = Analysis(LONG)
    fork, before = analysis.fork(), everything(analysis)
    replace(analysis, "@p %v7", "@other %v7")
    assert codes(analysis) == ["unresolved-symbol"]
    assert everything(fork) == before


def test_fixing_all_leaves_the_analysis_as_it_is(reparsed_ranges):
    analysis = Analysis(LONG.replace("    omp.terminator\n", "", 1))
    before = everything(analysis)
    assert fix_all(analysis, Settings()).analysis.buffer.text == LONG
    assert everything(analysis) == before
    replace(analysis, "@p %v7", "@other %v7")
    assert (codes(analysis), len(reparsed_ranges)) == (["missing-terminator", "unresolved-symbol"], 1)


@pytest.mark.parametrize("calls", [0, 1])
def test_an_abandoned_analysis_starts_again(calls):
    analysis = Analysis(LONG)
    assert codes(analysis) == []
    replace(analysis, "@p %v7", "@other %v7")
    analysis.on_progress = lambda _, left=iter(range(calls)): [0][next(left, 1)]  # noqa: B008
    with pytest.raises(IndexError):
        codes(analysis)
    analysis.on_progress = None
    assert everything(analysis) == everything(Analysis(analysis.buffer.text))


def test_the_ops_that_edits_replace_are_freed(request):
    gc.freeze()  # so that the collections below do not scan what other tests have left
    request.addfinalizer(gc.unfreeze)

    def ops_alive():
        gc.collect()
        gc.collect()  # what the first took out of weak dictionaries
        return sum(isinstance(one, Op) for one in gc.get_objects())

    analysis, counts = Analysis(LONG), []
    for _ in range(2):
        for number in range(20):
            for old, new in ((f"@p %v{number} ", f"@q %v{number} "), (f"@q %v{number} ", f"@p %v{number} ")):
                replace(analysis, old, new)
                codes(analysis)
            if number in (0, 19):
                counts.append(ops_alive())
    assert len(set(counts)) == 1


def one_line_apart(text):
    lines = text.splitlines(keepends=True)
    return ("".join(lines[:index] + lines[index + 1 :]) for index in range(len(lines)))


@pytest.mark.slow
@pytest.mark.parametrize("entry", [one for one in entries() if one.is_from_verifier], ids=lambda one: one.code)
def test_each_line_brings_a_rules_finding_or_takes_it_away(entry, monkeypatch):
    """The finding may be far from the line, so this shows a rule that reads more than `scope.py` allows."""
    monkeypatch.setattr(reparsing, "MIN_REPARSED_LENGTH", 0)
    wrong = entry.version("-")
    analysis = Analysis(wrong)
    found = analysis.diagnostics
    for other in (entry.version("+"), *one_line_apart(wrong)):
        for text, wanted in ((other, Analysis(other).diagnostics), (wrong, found)):
            analysis.edit(Edit(Span(0, len(analysis.buffer.text)), text))
            assert analysis.diagnostics == wanted


def test_the_users_of_an_unreadable_declaration_depend_only_on_its_tokens():
    analysis = Analysis("""\
llvm.mlir.global external @g() typo {mark} : i32 { // omp.declare_target
  %zero = llvm.mlir.zero : i32
  llvm.return %zero : i32
}
llvm.func @f() {
  omp.target {
    %address = llvm.mlir.addressof @g : !llvm.ptr
    %read = llvm.load %address : !llvm.ptr -> i32
    omp.terminator
  }
  llvm.return
}
""")
    codes(analysis)
    replace(analysis, "// omp.declare_target", "")
    assert "unmarked-global" in codes(analysis)
    replace(analysis, "{mark}", "{omp.declare_target}")
    assert "unmarked-global" not in codes(analysis)


def test_an_edit_that_cannot_be_reparsed_in_place_is_not_scanned_at_each_depth(monkeypatch):
    scanned, scan = [], Scanner.ops_between
    monkeypatch.setattr(
        Scanner, "ops_between", lambda self, span, *rest: scanned.append(span) or scan(self, span, *rest)
    )
    analysis = Analysis("omp.parallel {\n" * 30 + "omp.barrier\n" * 1000 + "omp.terminator\n}\n" * 30)
    assert codes(analysis) == []
    replace(analysis, "omp.barrier\n" * 1000, "omp.flush\n" * 1000 + "omp.terminator\n}\n" * 30 + "omp.barrier\n")
    assert everything(analysis) == everything(Analysis(analysis.buffer.text))
    assert 0 < sum(end - start for start, end in scanned) <= len(analysis.buffer.text)
