"""The optimizer's own diagnostics, beside ours."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.toolchain.checking import Checker, new_diagnostics
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.process import Limits
from support.fake_tools import fake_tool, notes_of, real_folder

SPLIT = "// -----\n"
# We have no table of the affine dialect, so only the tool finds this one.
HOST_ERROR = "func.func @f() {\n  affine.yield\n}\n"
OUR_ERROR = "func.func @f() {\n  omp.section {\n    omp.terminator\n  }\n  return\n}\n"


async def found(text, folder=None, checker=None):
    tool, analysis = Toolchain(folder or real_folder()).require_optimizer(text), Analysis(text)
    return new_diagnostics(await (checker or Checker()).check(tool, text), analysis)


def places(text, diagnostics):
    return [(text.count("\n", 0, span.start) + 1, text[slice(*span)]) for span, *_ in diagnostics]


@pytest.mark.parametrize("release", [20, 21, 22])
async def test_each_chunk_is_checked_and_ours_are_not_repeated(release):
    text = SPLIT.join([HOST_ERROR, OUR_ERROR, "// nothing\n", HOST_ERROR]).replace("\n", "\r\n")
    diagnostics = await found(text, real_folder(release))
    assert places(text, diagnostics) == [(2, "affine.yield"), (15, "affine.yield")]
    assert diagnostics[0].message.startswith("'affine.yield' op")


async def test_a_syntax_error_that_llvm_puts_a_line_earlier_is_not_repeated():
    assert await found("func.func @f() {\n  omp.parallel num_threads(\n\n  ) {\n  }\n  return\n}\n") == []


async def test_columns_are_bytes():
    text = '\ufefffunc.func @f() -> i32 attributes {a = "éééééééé"} { affine.yield }'
    assert places(text, await found(text)) == [(1, "affine.yield")]


async def test_notes_are_related_and_quoted_input_is_no_message(tmp_path):
    said = (
        "<stdin>:2:1: error: e\nerror: quoted\n^\n<stdin>:1:1: note: n\n<stdin>:1:1: remark: r\n<stdin>:2:1: note: m\n"
    )
    fake_tool(tmp_path, "mlir-opt", f"sys.exit({said!r})")
    text = "a.a\na.b\n"
    [diagnostic] = await found(text, tmp_path)
    assert places(text, [diagnostic]) == [(2, "a.b")]
    assert (diagnostic.message, [note.message for note in diagnostic.related]) == ("e", ["n"])


async def test_an_op_with_a_source_location_is_blamed_in_the_text():
    text = '#l = loc("a.f90":9:1)\nfunc.func @f() -> !fir.ref<i32> {\n  affine.yield loc(#l)\n} loc(#l)\n'
    assert places(text, await found(text)) == [(3, "affine.yield")]


async def test_an_expected_error_is_left_out_and_one_on_another_line_is_not():
    expected = HOST_ERROR.replace("  affine", "  // expected-error @below {{only terminates}}\n  affine")
    text = f"{expected}{SPLIT}// expected-error @below {{{{x}}}}\n{HOST_ERROR}"
    assert places(text, await found(text)) == [(8, "affine.yield")]


async def test_a_crash_is_a_warning_on_its_chunk_unless_we_have_an_error_there(tmp_path):
    fake_tool(tmp_path, "mlir-opt", "'omp.' in sys.stdin.read() and os.abort()")
    text = SPLIT.join([HOST_ERROR, OUR_ERROR, "// a\nomp.critical.declare @a\n"])
    [crash] = await found(text, tmp_path)
    assert places(text, [crash]) == [(13, "omp.critical.declare")]
    assert (crash.severity, crash.message) == ("warning", "mlir-opt crashed (SIGABRT)")


async def test_only_a_chunk_that_changed_is_checked_again(tmp_path):
    path, checker = (
        fake_tool(tmp_path, "mlir-opt", "print(sys.stdin.read().split()[0], file=open(NOTES, 'a'))"),
        Checker(),
    )
    await found(f"a.a\n{SPLIT}b.b\n", tmp_path, checker)
    await found(f"c.c\n{SPLIT}b.b\n", tmp_path, checker)
    assert sorted(notes_of(path).read_text().split()) == ["a.a", "b.b", "c.c"]


async def test_a_limit_ends_the_check(tmp_path):
    fake_tool(tmp_path, "mlir-opt", "time.sleep(300)")
    with pytest.raises(ToolError, match="was stopped after"):
        await found(SPLIT.join([HOST_ERROR, OUR_ERROR]), tmp_path, Checker(Limits(seconds=0.2)))
