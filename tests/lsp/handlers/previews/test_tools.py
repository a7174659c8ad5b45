"""Previews by the user's tools, and progress and cancellation, for which a tool that waits is the slow step."""

import asyncio
import os
import shutil

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from support import flang
from support.client import URI, on_line, replace
from support.fake_tools import fake_tool
from support.previewing import SHOWS_DOCUMENTS, TAKES_EDITS, previewing
from support.samples import OFFLOAD, PASS, UNDEFINED
from support.tools import llvm_tool

CSE, TO_LLVM_IR = {"pipeline": "cse"}, {"translate": "llvm-ir"}
TWICE = """\
// Reformatting is no change.
llvm.func @other() { llvm.return }
llvm.func @twice(%x: i32) -> i32 {
  %a = llvm.add %x,%x : i32
  %b = llvm.add %x,%x : i32
  omp.parallel {
    omp.barrier
    omp.terminator
  }
  %c = llvm.mul %a, %b : i32
  llvm.return %c : i32
}
"""
FIR = """\
func.func @_QPsolve(%x: !fir.ref<i32>) {
  %a = fir.load %x : !fir.ref<i32>
  return
}
"""


def changed_lines(result):
    return [line[0] + line[1:].strip() for line in result["diff"].splitlines()[2:] if line[0] in "+-"]


def real_tools(*names):
    return {"PATH": os.pathsep.join(str(llvm_tool(name).parent) for name in names)}


async def test_a_pipeline_changes_only_what_its_passes_changed():
    async with previewing(environment=real_tools("mlir-opt")) as editor:
        head, tail = f"{UNDEFINED}// -----\n\n", "\n// -----\n// last\n"
        editor.open((head + TWICE + tail).replace("\n", "\r\n"))
        result = await editor.preview(CSE, line=8)
        assert (result["backend"], result["title"], result["canApply"]) == ("mlir-opt", "cse", True)
        assert changed_lines(result) == [
            "-%b = llvm.add %x,%x : i32",
            "-%c = llvm.mul %a, %b : i32",
            "+%c = llvm.mul %a, %a : i32",
        ]
        after = TWICE.replace("  %b = llvm.add %x,%x : i32\n", "").replace("%b", "%a")
        assert ("before" in result, result["text"]) == (False, (head + after + tail).replace("\n", "\r\n"))
        assert await editor.apply() == {"applied": True}

        narrowed = await editor.preview({"pipeline": "llvm.func(cse)"}, line=8, scope="function")
        assert changed_lines(narrowed) == changed_lines(result)
        assert narrowed["after"].startswith("llvm.func @twice(")

        refusals = [await editor.preview(CSE, **fields) for fields in ({"line": 0}, {})]
        refusals.append(await editor.preview({"pipeline": "csee"}, line=8))
        assert [each["refusal"] for each in refusals] == [
            "cse needs a module without errors. Line 2: `%x` is not defined",
            "A tool takes one chunk of a lit file, and no `line` says which.",
            "mlir-opt has no pass named `csee`; did you mean `cse`?",
        ]

        editor.open(OFFLOAD)
        for chain, backend in (((PASS, CSE), "bundled, mlir-opt"), ((CSE, PASS), "mlir-opt, bundled")):
            result = await editor.preview(*chain)
            removed, added = changed_lines(result)
            assert (result["backend"], removed) == (backend, "-func.func private @callee()")
            assert "omp.declare_target" in added

        listing = await editor.passes(tools=True)
        assert listing["optimizer"] == {"name": "mlir-opt"}
        assert {("cse", "mlir-opt"), (PASS, "bundled")} <= {(one["name"], one["backend"]) for one in listing["passes"]}


COMMENTED = TWICE.replace("%b = llvm.add %x,%x : i32", '%b = llvm.add %x,%x : i32 loc("a.f90":3:1) // again')
LOSS = "Applying cse removes 1 comment and 1 location."


async def test_apply_asks_before_it_removes_a_comment_or_a_location():
    async with previewing(environment=real_tools("mlir-opt")) as editor:
        editor.answers("Cancel", None, "Apply")
        editor.open(COMMENTED)
        assert changed_lines(await editor.preview(CSE))[0].endswith('loc("a.f90":3:1) // again')
        for _ in range(2):
            assert await editor.apply() == {"applied": False, "refusal": "It was cancelled.", "cancelled": True}
        assert editor.edits == []
        assert await editor.apply() == {"applied": True}
        assert editor.questions == [LOSS] * 3


async def test_a_client_that_can_neither_ask_nor_show_is_told(tmp_path):
    async with previewing(TAKES_EDITS, environment=real_tools("mlir-opt") | {"TMPDIR": str(tmp_path)}) as editor:
        editor.open(COMMENTED)
        await editor.preview(CSE)
        assert [(await editor.apply())["applied"] for _ in range(2)] == [False, True]
        await editor.preview(TO_LLVM_IR)
        [diff], [llvm_ir] = tmp_path.rglob("*.diff"), tmp_path.rglob("*.ll")
        assert editor.messages == [
            f"The preview is in {diff}",
            f"{LOSS} Apply it once more to go ahead.",
            f"The preview is in {llvm_ir}",
        ]
        assert "\ndefine i32 @twice(" in llvm_ir.read_text()


async def test_a_merge_that_the_tool_reads_differently_gives_way_to_its_print(tmp_path):
    printed = "module {\n  llvm.func @b()\n}"
    fake_tool(tmp_path, "mlir-opt", f"print({printed!r} if '--cse' in sys.argv else sys.stdin.read())")
    async with previewing(environment={"PATH": str(tmp_path)}) as editor:
        editor.answers("Cancel")
        editor.open("// RUN: true\nmodule {\n  // about a\n  llvm.func @a()\n}\n")
        result = await editor.preview(CSE)
        assert ("before" in result, result["text"]) == (False, f"// RUN: true\n{printed}\n")
        assert result["notes"][0]["text"].startswith("Your text could not be matched")
        await editor.apply()
        assert editor.questions == [
            "Applying cse replaces the whole module with the tool's print, and removes 1 comment."
        ]


async def test_an_assumed_shape_array_in_a_target_region(tmp_path):
    (file := tmp_path / "a.f90").write_text(
        "subroutine clear(v)\nreal :: v(:)\n!$omp target map(from: v)\nv(2) = v(2) + 1\n!$omp end target\nend\n"
    )
    async with previewing(environment=real_tools("fir-opt", "tco")) as editor:
        editor.open(flang.hlfir(file))
        result = await editor.preview(CSE, {"pipeline": "canonicalize"})
        assert (result["backend"], result["notes"], result["canApply"]) == ("fir-opt", [], True)
        assert "omp.target map_entries(" in result["text"]
        assert "define void @" in (await editor.preview(CSE, TO_LLVM_IR))["text"]
        assert "llvm.func" in (await editor.preview({"translate": "llvm-dialect"}))["text"]


async def test_the_translation_to_llvm_ir_is_shown_and_never_applied():
    async with previewing(environment=real_tools("mlir-translate", "tco")) as editor:
        editor.open(TWICE)
        result = await editor.preview(CSE, TO_LLVM_IR, line=3, scope="function")
        assert (result["backend"], result["language"]) == ("mlir-opt, mlir-translate", "llvm")
        assert result["before"].count("llvm.add") == 1
        assert result["after"].startswith("define i32 @twice(")
        assert "define internal void @twice..omp_par(" in result["after"]
        assert ("@other" in result["after"], "@other" in result["text"]) == (False, True)
        whole = await editor.preview(TO_LLVM_IR, line=3)
        assert whole["text"].splitlines()[whole["focus"]].startswith("define i32 @twice(")
        assert (await editor.apply())["refusal"] == "LLVM IR cannot take the place of an MLIR module."

        editor.open(FIR)
        result = await editor.preview(TO_LLVM_IR, line=0, scope="function")
        assert result["backend"] == "tco"
        assert result["after"].startswith("define void @")

        editor.open(OFFLOAD)
        assert (await editor.preview(TO_LLVM_IR))["refusal"].startswith("mlir-translate failed")


async def test_without_a_tool_the_refusal_says_which_is_needed(tmp_path):
    async with previewing(environment={"PATH": str(tmp_path)}) as editor:
        for text, optimizer, translator in ((TWICE, "mlir-opt", "mlir-translate"), (FIR, "fir-opt", "tco")):
            editor.open(text)
            listing = await editor.passes(tools=True)
            for step, role, tool in ((CSE, "optimizer", optimizer), (TO_LLVM_IR, "translator", translator)):
                refusal = (await editor.preview(step))["refusal"]
                assert refusal.startswith(f"This needs `{tool}`, which was not found. Put it on PATH")
                assert listing[role] == {"refusal": refusal}


class WaitingTool:
    """An mlir-opt that notes its process, and never finishes."""

    def __init__(self, folder):
        self._log = folder / "processes"
        self._log.touch()
        (folder / "mlir-opt").write_text(f"#!/bin/sh\necho $$ >> '{self._log}'\nexec {shutil.which('sleep')} 100\n")
        (folder / "mlir-opt").chmod(0o755)
        self.environment = {"PATH": str(folder), "TMPDIR": str(folder)}

    @property
    def processes(self):
        return list(map(int, self._log.read_text().split()))

    def is_running(self):
        try:
            return bool(self.processes) and os.kill(self.processes[-1], 0) is None
        except ProcessLookupError:
            return False


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["request", "own token", "server's token", "later preview"])
async def test_a_cancelled_preview_stops_and_shows_nothing(tmp_path, way):
    tool = WaitingTool(tmp_path)
    able = {"window": SHOWS_DOCUMENTS["window"] | {"workDoneProgress": way == "server's token"}}
    async with previewing(able, environment=tool.environment) as editor:
        client, reports = editor.client, editor.client.progress_reports
        editor.open(OFFLOAD)
        await editor.actions(on_line(2, 3, 3))
        assert (await editor.passes())["optimizer"] == {"name": "mlir-opt"}
        assert tool.processes == []

        params = lsp.ExecuteCommandParams(
            command="omp-acc-lsp.preview",
            arguments=[{"uri": URI, "passes": [PASS, CSE, CSE]}],
            work_done_token="mine" if way == "own token" else None,
        )
        if params.work_done_token:
            reports[params.work_done_token] = []
        answer = asyncio.create_task(client.protocol.send_request_async(lsp.WORKSPACE_EXECUTE_COMMAND, params, "slow"))
        await until(tool.is_running)
        editor.change(replace(on_line(0, 0, 0), UNDEFINED))
        assert [diagnostic.code for diagnostic in await editor.pulled()] == ["undefined-value"]

        if way == "request":
            client.cancel_request(lsp.CancelParams(id="slow"))
        elif way == "later preview":
            await editor.preview()
        else:
            await until(lambda: any(reports.values()))
            [(token, [begin, *_])] = reports.items()
            assert (begin.title, begin.cancellable) == ("Preview", True)
            client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(token=token))
            await until(lambda: reports[token][-1].kind == "end")
            assert (reports[token][-2].message, reports[token][-2].percentage) == ("cse", 33)

        with pytest.raises(JsonRpcException) as cancelled:
            await answer
        assert cancelled.value.code == lsp.LSPErrorCodes.RequestCancelled
        await until(lambda: not tool.is_running())
        assert (len(tool.processes), client.shown_documents) == (1, [])
        assert len(editor.messages) == (way == "later preview")
