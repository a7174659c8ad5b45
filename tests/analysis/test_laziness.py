"""An answer costs what it needs and an edit what it touched, and both give what a complete analysis gives."""

import itertools
import os
import random
import re
import sys

import pytest

from omp_acc_lsp.analysis import check_results, excerpts, module_updates, parallel
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.parallel import process
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.navigation import definition
from omp_acc_lsp.ir.binding import assembler
from omp_acc_lsp.lsp.document import LARGE_CHARACTERS, Document
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.syntax.parser import chunk_parser
from omp_acc_lsp.syntax.parser.scanner import Scanner
from omp_acc_lsp.text import buffer
from omp_acc_lsp.text.spans import Edit, Span
from support.dumps import everything
from support.generators.edits import RandomEditor, undoing

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets a second process")

KERNEL = """\
  omp.private {{type = private}} @p{0} : !word
  llvm.func @leaf{0}(%x: !llvm.ptr) {{
    llvm.return loc(#loc1)
  }}
  llvm.func @f{0}(%x: !llvm.ptr) {{
    omp.parallel private(@p{0} %x -> %mine : !llvm.ptr) {{
      omp.critical(@lock) {{
        llvm.call @leaf{0}(%mine) : (!llvm.ptr) -> ()
        omp.terminator
      }}
      omp.terminator
    }}
    llvm.return
  }}
"""
MODULE = f"""\
!bits = i32
!word = !bits
!other = f32
#loc1 = loc("a.f90":1:1)
module attributes {{llvm.ident = "flang version 22.1.0"}} {{
  omp.critical.declare @lock
  omp.critical.declare @aliased
{"".join(map(KERNEL.format, range(6)))}\
  llvm.func @main() {{
    %one = llvm.mlir.constant(1 : i64) : i64
    %v = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
    omp.parallel private(@p0 %v -> %mine : !llvm.ptr) {{
      omp.terminator
    }}
    omp.target {{
      %null = llvm.mlir.zero : !llvm.ptr
      llvm.call @f1(%null) : (!llvm.ptr) -> ()
      omp.terminator
    }}
    llvm.return
  }}
}}
#name = @aliased
"""


def replace(analysis, text, old, new):
    """Returns the new text, so that the analysis is never asked for all of it."""
    start = text.index(old)
    analysis.edit(Edit(Span(start, start + len(old)), new))
    return text.replace(old, new, 1)


def counted(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(buffer, "_BLOCK_LENGTH", 100)
    monkeypatch.setattr(chunk_parser, "_MARGIN", 60)


@pytest.mark.parametrize("text", [MODULE, "\ufeff" + MODULE.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_an_excerpt_gives_the_hover_and_the_definition_of_the_whole(text, monkeypatch):
    monkeypatch.setattr(excerpts, "_MAX_SHARE", 1)
    lazy, whole = Analysis(text), Analysis(text).snapshot
    firsts = {name[0]: name.start() + 1 for name in reversed(list(re.finditer(r"[%@!#]?[\w.]+", text)))}
    lasts = {name[0]: name.end() for name in re.finditer(r"[%@!#][\w.]+", text)}
    for word, offset in (*firsts.items(), *lasts.items()):
        excerpt = lazy.excerpt_at(offset)
        assert (excerpt is None) == (word in ("@aliased", "#name")), word
        if excerpt:
            assert hover(excerpt, offset) == hover(whole, offset)
            assert definition(excerpt, offset) == definition(whole, offset)
    assert lazy.was_never_read


def test_an_excerpt_has_only_the_ops_that_are_needed():
    excerpt = Analysis(MODULE).excerpt_at(MODULE.index("@p3 %x") + 1)
    assert list(excerpt.chunks[0].modules[1].table.symbols) == ["lock", "p3", "f3"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    llvm.return\n  }", "    llvm.return\n"),
        ("  omp.critical.declare @lock", "  %top = llvm.mlir.zero : i32"),
        ("module attr", "// -----\nmodule attr"),
        ("@p3 %x ->", "@p3 %x"),
        ("    llvm.return loc", "llvm.return loc"),
    ],
)
def test_there_is_no_excerpt_if_indentation_may_mislead(old, new):
    text = MODULE.replace(old, new, 1)
    assert Analysis(text).excerpt_at(text.index("@p3 %x") + 1) is None


def test_an_interrupted_analysis_does_nothing_twice(monkeypatch):
    work = [
        counted(monkeypatch, *one)
        for one in ((Scanner, "outermost_op"), (assembler, "bind"), (module_updates, "verify"))
    ]
    expected, once = everything(Analysis(MODULE)), list(map(len, work))
    analysis = Analysis(MODULE)
    for allowed in itertools.count(1, 5):
        steps = iter(range(allowed))
        analysis.on_progress = lambda _, steps=steps: steps.__next__()
        try:
            _ = analysis.diagnostics
            break
        except StopIteration:
            pass
    assert allowed > 30
    assert everything(analysis) == expected
    assert list(map(len, work)) == [2 * count for count in once]


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize(("old", "new"), [("@p3 %x", "@q3 %x"), ("%mine : !llvm.ptr) {", "%mine : !llvm.ptr) { {")])
def test_a_keystroke_neither_joins_the_text_nor_visits_other_ops(old, new, monkeypatch):
    analysis = Analysis(MODULE)
    assert shown(analysis, Settings()) == []
    with monkeypatch.context() as patch:
        patch.delattr(buffer.Buffer, "text")
        text = replace(analysis, MODULE, old, new)
        visited = counted(patch, assembler.Assembler, "_member")
        assert shown(analysis, Settings())
    assert len(visited) <= 2
    assert everything(analysis) == everything(Analysis(text))


@pytest.mark.parametrize(
    ("old", "new", "bound", "codes"),
    [
        ("!other = f32", "!other = f64", 0, []),
        ("!bits = i32", "!bits = f64", 6, ["mismatched-privatizer"]),
        ("#name = @aliased", "#name = @lock", 0, ["unused-declaration"]),
    ],
)
def test_an_edit_of_an_alias_binds_only_its_users(old, new, bound, codes, monkeypatch):
    analysis = Analysis(MODULE)
    assert analysis.diagnostics == []
    calls, text = counted(monkeypatch, assembler, "bind"), replace(analysis, MODULE, old, new)
    assert [diagnostic.code for diagnostic in analysis.diagnostics] == codes
    assert sum(segments[0].kind == "op" for segments, _ in calls) == bound
    assert everything(analysis) == everything(Analysis(text))
    replace(analysis, text, new, old)
    assert analysis.diagnostics == []


def test_an_edit_of_an_alias_leaves_a_fork_as_it_was():
    analysis = Analysis(MODULE)
    fork = analysis.fork()
    replace(analysis, MODULE, "!other = f32", "!other = f64")
    assert analysis.diagnostics == []
    assert fork.snapshot.op_at(MODULE.index("omp.target")).context.aliases["!other"] == "f32"


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("seed", range(3))
def test_edits_that_are_parsed_in_a_window_give_a_fresh_analysis(seed):
    editor, text = RandomEditor(seed), MODULE.replace("\n", random.Random(seed).choice(["\n", "\r\n"]))
    analysis = Analysis(text)
    for _ in range(6):
        edit = editor.edit(text)
        for each in (edit, undoing(edit, text)):
            _ = analysis.diagnostics
            analysis.edit(each)
            if each is edit:
                assert everything(analysis) == everything(Analysis(analysis.buffer.text))


def test_an_error_that_the_latest_release_has_too_does_not_make_it_read_the_text(monkeypatch):
    read = "omp.atomic.read %x = %y memory_order(release) : !llvm.ptr, !llvm.ptr, i32"
    text = MODULE.replace("llvm.ident", "x.ident").replace(
        "(%x: !llvm.ptr) {", f"(%x: !llvm.ptr, %y: !llvm.ptr) {{\n{read}", 1
    )
    analysis = Analysis(text.replace("llvm.call @leaf0(%mine) : (!llvm.ptr) -> ()", ""))
    _ = analysis.snapshot
    parsed = counted(monkeypatch, Scanner, "outermost_op")
    assert [diagnostic.code for diagnostic in analysis.diagnostics] == ["memory-order"]
    assert len(parsed) == 3  # the function, and the two ends of the module


def let_the_second_process_finish_first(patch):
    fork = os.fork

    def fork_and_wait():
        if process_id := fork():
            os.waitid(os.P_PID, process_id, os.WEXITED | os.WNOWAIT)
        return process_id

    patch.setattr(os, "fork", fork_and_wait)
    patch.setattr(parallel, "is_worthwhile", lambda _: True)


@ON_LINUX
@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_results_from_a_second_process_are_the_same_and_follow_edits(line_break, monkeypatch):
    text = MODULE.replace("@p4 %x", "@q4 %x").replace("@p5 %x ->", "@p5 %x").replace("\n", line_break)
    expected, analysis = everything(Analysis(text)), Analysis(text)
    with monkeypatch.context() as patch:
        let_the_second_process_finish_first(patch)
        parsed, verified = counted(patch, Scanner, "outermost_op"), counted(patch, module_updates, "verify")
        assert everything(analysis) == expected
    assert len(parsed) == 3  # the function with a syntax error, and the two ends of the module
    assert len(verified) == 3  # the units with a finding
    text = replace(analysis, text, "@p0 : !word", "@p0 : f64")
    assert "mismatched-privatizer" in [diagnostic.code for diagnostic in analysis.diagnostics]
    assert everything(analysis) == everything(Analysis(text))


@ON_LINUX
def test_nothing_is_parsed_that_the_second_process_has_sent_already(monkeypatch):
    let_the_second_process_finish_first(monkeypatch)
    monkeypatch.setattr(process, "_READ_BYTES", 1000)
    text = "".join(f"llvm.func @f{number}()\n" for number in range(50))
    parsed, shares = counted(monkeypatch, Scanner, "outermost_op"), []
    analysis = Analysis(text)
    analysis.on_progress = shares.append
    assert analysis.diagnostics == []
    assert len(parsed) == 1  # the second process does not look at the first line
    assert shares == sorted(shares)


@ON_LINUX
def test_units_that_were_bound_ahead_see_an_alias_that_comes_after_them(monkeypatch):
    monkeypatch.setattr(parallel, "is_worthwhile", lambda _: True)
    declarations = "".join(f"omp.private {{type = private}} @p{number} : !late\n" for number in range(3))
    text = f"{declarations}!late = !llvm.nothing\nllvm.func @f() {{\n  llvm.return\n}}\n"
    codes = [diagnostic.code for diagnostic in Analysis(text).diagnostics]
    assert codes.count("malformed-type") == 3
    assert "undefined-alias" not in codes


def test_the_named_types_of_a_unit_follow_the_first_alias_of_its_chunk():
    function = "func.func @f{0}() {{\n  %0 = fir.undefined !fir.ref<!fir.type <t{{a:i{0}}}>>\n  return\n}}\n"
    analysis = Analysis(text := function.format(32) + function.format(64))
    _ = analysis.diagnostics
    text = replace(analysis, text, "func.func", "!unused = i32\nfunc.func")
    assert [one.code for one in analysis.diagnostics] == ["redefined-type"]
    assert analysis.diagnostics == Analysis(text).diagnostics


def test_a_copy_of_a_declaration_gets_only_the_checks_that_look_outside_it(monkeypatch):
    whole = counted(monkeypatch, check_results._Run, "check_ops")
    [unused] = Analysis(text := MODULE.replace("@p4 %x", "@p3 %x")).diagnostics
    assert (unused.code, text[slice(*unused.span)]) == ("unused-declaration", "@p4")
    assert [ops[0].name for _, ops in whole].count("omp.private") == 1


def test_a_large_document_is_ready_for_a_hover_before_it_is_analysed(monkeypatch):
    document = Document("", 1, f'{MODULE}#pad = "{"." * LARGE_CHARACTERS}"\n', "utf-16")
    requests = [Message(1, f"textDocument/{method}", 1, {}) for method in ("hover", "definition", "references")]
    assert list(map(document.is_ready_for, requests)) == [True, True, False]
    parsed, offset = counted(monkeypatch, Scanner, "outermost_op"), MODULE.index("@p3 %x") + 1
    assert "privatizer" in hover(document.snapshot_at(offset), offset).markdown
    assert len(parsed) == 5  # the function, two declarations, and the two ends of the module


def test_undoing_the_renaming_of_a_declaration_does_not_check_its_users_again(monkeypatch):
    analysis = Analysis(MODULE)
    assert analysis.diagnostics == []
    text = replace(analysis, MODULE, "@p0 :", "@p00 :")
    assert [one.code for one in analysis.diagnostics].count("unresolved-symbol") == 2
    checked = counted(monkeypatch, check_results._Run, "check_op")
    replace(analysis, text, "@p00 :", "@p0 :")
    assert analysis.diagnostics == []
    assert "unresolved-symbol" not in [rule.code for _, _, rules in checked for rule in rules]
