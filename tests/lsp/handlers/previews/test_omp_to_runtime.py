"""Previews of `omp-to-runtime`: of one construct or the whole module, and of FIR by way of the user's tco."""

import pytest
from pygls.exceptions import JsonRpcException

from support import flang, running
from support.client import PRODUCT, on_line
from support.fake_tools import fake_tool, notes_of, real_folder
from support.previewing import SHOWS_DOCUMENTS, previewing

WHOLE, ONE, TCO = "omp-to-runtime", {"construct": "omp-to-runtime"}, {"translate": "llvm-dialect"}
LLVM = """\
llvm.func @work()
llvm.func @team() {
  omp.parallel {
    llvm.call @work() : () -> ()
    omp.barrier
    omp.terminator
  }
  omp.taskwait
  llvm.return
}
"""
FIR = """\
omp.private {type = private} @counter : i32
func.func @_QPteam(%n: !fir.ref<i32>) {
  omp.parallel private(@counter %n -> %mine : !fir.ref<i32>) {
    %value = fir.load %mine : !fir.ref<i32>
    omp.terminator
  }
  return
}
"""
FORTRAN = """\
subroutine first(a, b)
  integer :: a(9), b(9)
  !$omp parallel
  !$omp workshare
  a = b
  !$omp end workshare
  !$omp end parallel
  !$omp parallel num_threads(3)
  a(1) = 1
  !$omp end parallel
end
subroutine second
  !$omp taskwait
end
"""


def line_of(text, word):
    return text[: text.index(word)].count("\n")


async def offered_at(editor, line):
    actions = await editor.actions(on_line(line, 0, 0), only=["refactor.rewrite.preview"])
    return {action.title: action.command.arguments[0]["passes"] for action in actions}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_the_construct_at_the_cursor_is_lowered_and_the_rest_stays(line_end):
    async with previewing(environment={"PATH": ""}) as editor:
        editor.open(LLVM.replace("\n", line_end))
        assert await offered_at(editor, 3) == {
            "Preview omp-to-runtime": [WHOLE],
            "Preview omp-to-runtime for this omp.parallel": [ONE],
        }
        assert await offered_at(editor, 8) == {}
        listing = await editor.passes(line=4)
        assert listing["lowerings"] == [{"title": "omp-to-runtime for this omp.barrier", "passes": [ONE]}]

        left = {line: running.omp_ops((await editor.preview(ONE, line=line))["text"]) for line in (3, 4, 7)}
        assert left == {
            3: {"omp.barrier", "omp.taskwait"},
            4: {"omp.parallel", "omp.terminator", "omp.taskwait"},
            7: {"omp.parallel", "omp.terminator", "omp.barrier"},
        }
        result = await editor.preview(ONE, line=2)
        assert (result["backend"], result["canApply"], result["notes"]) == ("bundled", True, [])
        assert "__kmpc_fork_call" in result["diff"]
        assert result["construct"] == {"name": "omp.parallel", "line": 2}
        assert not running.omp_ops((await editor.preview(WHOLE))["text"])


async def test_a_request_must_point_at_a_construct():
    async with previewing(environment={"PATH": ""}) as editor:
        editor.open(LLVM)
        assert await editor.preview(ONE, line=8) == {
            "passes": [ONE],
            "backend": "bundled",
            "refusal": "There is no OpenMP construct on line 9.",
        }
        assert (await editor.preview(TCO, WHOLE))["refusal"] == "The module has no FIR to convert."
        for passes, fields in (([ONE], {}), ([{"construct": "acc-to-scf"}], {"line": 3})):
            with pytest.raises(JsonRpcException):
                await editor.preview(*passes, **fields)


async def test_fir_goes_through_tco_and_the_construct_is_found_again(tmp_path):
    (file := tmp_path / "a.f90").write_text(FORTRAN)
    fir = flang.hlfir(file)
    async with previewing(environment={"PATH": str(real_folder())}) as editor:
        editor.open(f"{LLVM}// -----\n{fir}")
        skipped = LLVM.count("\n") + 1
        result = await editor.preview(TCO, ONE, line=skipped + line_of(fir, "num_threads"))
        assert (result["backend"], result["notes"]) == ("tco, bundled", [])
        assert result["text"].startswith(LLVM)
        removed = [line for line in result["diff"].splitlines() if line.startswith("-") and "omp.parallel" in line]
        assert [line.split("(")[0].split()[1:] for line in removed] == [["omp.parallel", "num_threads"]]
        assert "hlfir.declare" not in result["before"]
        assert "not only the lines that the diff marks" in (await editor.apply())["refusal"]

        # tco turns `workshare` into other constructs.
        result = await editor.preview(TCO, ONE, line=skipped + line_of(fir, "omp.workshare"))
        assert [note["text"] for note in result["notes"]] == [
            "This `omp.workshare` could not be found again after the steps before, so all of `@_QPfirst` is lowered"
        ]
        assert running.omp_ops(result["text"].removeprefix(LLVM)) == {"omp.taskwait"}

        result = await editor.preview(TCO, WHOLE, line=skipped)
        assert "__kmpc_omp_taskwait" in running.llvm_ir(result["text"].split("// -----")[1])
        assert not running.omp_ops(result["text"].removeprefix(LLVM))


async def test_tco_runs_only_once_it_is_picked(tmp_path):
    tco = fake_tool(tmp_path, "tco", f"Path(NOTES).write_text(' '.join(sys.argv[1:])); print({LLVM!r})")
    async with previewing(environment={"PATH": str(tmp_path)}) as editor:
        editor.open(FIR)
        offered = await offered_at(editor, 3)
        assert offered == {
            "Preview omp-materialize-privatizers": ["omp-materialize-privatizers"],
            "Preview omp-to-runtime for this omp.parallel, after tco": [TCO, ONE],
            "Preview omp-to-runtime, after tco": [TCO, WHOLE],
        }
        listing = await editor.passes(line=0)
        assert listing["lowerings"] == [{"title": "omp-to-runtime, after tco", "passes": [TCO, WHOLE]}]
        assert "tco --emit-final-mlir" in (await editor.preview(WHOLE))["refusal"]
        assert not notes_of(tco).exists()

        result = await editor.preview(TCO, ONE, line=3)
        assert notes_of(tco).read_text() == "--emit-final-mlir -"
        assert result["notes"][0]["text"].endswith("so the whole module is lowered")
        assert not running.omp_ops(result["text"])


async def test_the_tco_of_a_toolchain_folder_needs_no_step_of_its_own(tmp_path):
    fake_tool(tmp_path, "tco", f"print({LLVM!r})")
    async with previewing(command=[*PRODUCT, "--toolchain", tmp_path]) as editor:
        editor.open(FIR)
        result = await editor.preview(WHOLE)
        assert result["backend"] == "tco, bundled"
        assert [note["text"] for note in result["notes"]] == ["The FIR was first converted to the llvm dialect by tco"]
        assert "@__kmpc_fork_call" in result["text"]


async def test_without_tco_the_passes_that_work_on_fir_are_offered():
    suggestion = "These passes work on the FIR as it is: `omp-materialize-privatizers`."
    async with previewing(environment={"PATH": ""}) as editor:
        editor.open(FIR)
        result = await editor.preview(TCO, ONE, line=3)
        assert result["refusal"].startswith("This needs `tco`, which was not found. Put it on PATH")
        assert result["refusal"].endswith(suggestion)
        assert (result["backend"], result["instead"]) == ("toolchain", ["omp-materialize-privatizers"])
    async with previewing(SHOWS_DOCUMENTS, environment={"PATH": ""}) as editor:
        editor.open(FIR)
        assert await editor.preview(TCO, WHOLE) is None
        assert editor.messages[-1].endswith(suggestion)
