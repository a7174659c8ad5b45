import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from support.fake_tools import real_folder
from support.samples import MINE_HOVER, OFFLOAD_MARKED, PASS
from support.tools import PRODUCT, ROOT, llvm_tool, neovim

INPUTS = ROOT / "tests/editors/inputs"
ON_RUNTIME_PATH = ["--cmd", f"lua vim.opt.runtimepath:append([[{ROOT / 'editors/nvim'}]])"]

# Non-ASCII text comes before the finding, the cursor and the definition.
SOURCE = """\
omp.private {type = private} @counter : i32
func.func @"é𝛑"(%n: !llvm.ptr) { omp.parallel private(@counter %n -> %mine : !llvm.ptr) {
    "test.use"() {note = "é𝛑並列"} : () -> () "test.use"(%mine, %absent) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  return
}
"""


def run(script, folder, *arguments, options=()):
    """Returns what the script has seen."""
    done = subprocess.run(
        [neovim(), "--clean", "--headless", "-n", *options, "-l", Path(__file__).with_name(script), *arguments],
        env=os.environ
        | {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "DATA", "STATE")}
        | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert "stack traceback" not in done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_the_plugin_needs_only_to_be_enabled(tmp_path, line_end):
    file = tmp_path / "é 100%.mlir"
    file.write_bytes((INPUTS / "session.mlir").read_bytes().replace(b"\n", line_end.encode()))
    seen = run("plugin.lua", tmp_path, file, options=ON_RUNTIME_PATH)

    assert "Block argument 0 of `omp.parallel`, defined by its `private` clause" in seen.pop("hover")
    health = seen.pop("health")
    assert "OK omp-acc-lsp 0." in health
    assert "LLVM 21, because the editor's setting" in health
    assert "ERROR" not in health
    marked, refusal = OFFLOAD_MARKED.splitlines()[0], f"{PASS} needs a module without errors"
    assert seen == {
        "commentstring": "// %s",
        "squiggle": "@countr",
        "jump": "@whole : i32 {",
        "refusal": f"{refusal}. Line 12: no privatizer named `@countr`; did you mean `@counter`?",
        "fixed": '    "test.say"() {a = "é𝛑並"} : () -> () omp.parallel private(@counter %there -> %mine : !llvm.ptr) {',
        "preview": {
            "line": marked,
            "is_diff": True,
            "is_modifiable": False,
            "has_as_many_lines": True,
            "source_line": "func.func private @callee()",
        },
        "token": "keyword",
        "is_construct_bold": True,
        "refreshed": marked,
        "notice": f"Out of date: {refusal}. Line 41: `%absent` is not defined",
        "is_diff_after_closing": False,
        "releases": ["LLVM 22", "LLVM 21"],
        "use": "@counter",
    }


def test_a_run_line_and_the_check_on_save(tmp_path):
    file = tmp_path / "a.mlir"
    file.write_text("// RUN: mlir-opt %s | FileCheck %s\n// CHECK: @a\nomp.critical.declare @a\n")
    seen = run("runs.lua", tmp_path, file, real_folder(), options=ON_RUNTIME_PATH)

    passed = seen.pop("passed")
    assert (passed[0], passed[-2]) == ("// Passed: FileCheck's checks hold", "  omp.critical.declare @a")
    assert seen.pop("failed").startswith("// Failed: mlir-opt failed at line 3: custom op 'index.nothing'")
    assert seen.pop("place").endswith("a.mlir:3")
    assert seen.pop("refused").startswith("// Refused: `grep` is not run")
    assert seen == {"windows": 2, "saved": 3, "marker": 3, "miss": "  omp.critical.declare @b"}


def with_real_tools():
    settings = f"{{ ['omp-acc-lsp'] = {{ toolchain = {{ path = [[{real_folder()}]] }} }} }}"
    return [*ON_RUNTIME_PATH, "--cmd", f"lua vim.lsp.config('omp-acc-lsp', {{ settings = {settings} }})"]


def test_previews_are_chained_narrowed_and_applied_and_a_tool_runs_on_request(tmp_path):
    file = shutil.copy(INPUTS / "previews.mlir", tmp_path)
    seen = run("previews.lua", tmp_path, file, options=with_real_tools())

    of_tools = ["Pick a pass (mlir-opt)", "Type a pipeline (mlir-opt)", "Translate to LLVM IR (mlir-translate)"]
    further = ["omp-to-runtime", f"{PASS} (elsewhere in the module)"]
    one_construct = "omp-to-runtime for this omp.parallel"
    assert seen == {
        "menus": [["omp-materialize-privatizers", *further, one_construct, *of_tools], [*further, *of_tools]],
        "narrowed": {"before": "llvm.func @team", "after": "llvm.func @team"},
        "remark": "There are changes outside `@team`, which applying makes too",
        "is_applied": True,
        "is_undone": True,
        "pass_removes": True,
        "notice": "Out of date: write the buffer or use :OmpAccPreviewRefresh to run the tool again",
        "refusal": "The document has changed since this preview was made. Preview it again.",
        "has_run_on_edit": False,
        "language": "llvm",
        "is_llvm_ir_a_diff": False,
        "opens_at": "  omp.parallel {",
    }


def test_one_construct_is_lowered_to_runtime_calls_and_fir_goes_through_tco(tmp_path):
    files = [shutil.copy(INPUTS / name, tmp_path) for name in ("previews.mlir", "fir.mlir")]
    seen = run("runtime.lua", tmp_path, *files, options=with_real_tools())
    gone = "The `omp.parallel` of this preview is gone."
    assert seen == {
        "keeps_target": True,
        "cut": f"Out of date: {gone}",
        "reason": f"This preview cannot be applied: {gone}",
        "is_back": True,
        "is_narrowed_to": "@team",
        "hides_fir": True,
        "waits_for_tco": True,
    }


def test_without_tco_another_pass_can_be_picked(tmp_path):
    no_tools = f"lua vim.env.PATH = [[{sysconfig.get_path('scripts')}]]"
    file = shutil.copy(INPUTS / "fir.mlir", tmp_path)
    seen = run("runtime.lua", tmp_path, file, options=[*ON_RUNTIME_PATH, "--cmd", no_tools])
    assert seen["refusal"].startswith("This needs `tco`, which was not found.")
    assert seen["instead"] == ["omp-materialize-privatizers"]


def test_without_the_plugin_there_are_diagnostics_hover_and_definitions(tmp_path):
    file = tmp_path / "a.mlir"
    file.write_bytes(SOURCE.encode())
    assert run("bare.lua", tmp_path, file, "3", "%mine", *PRODUCT) == {
        "diagnostics": [
            {"line": 3, "text": "%absent", "code": "undefined-value", "message": "`%absent` is not defined"}
        ],
        "hover": MINE_HOVER.splitlines(),
        "jump": {"line": 2, "text": "%mine : !llvm.ptr) {"},
    }


def test_fir_and_cir_files_are_mlir_unless_they_are_firrtl_or_spice(tmp_path):
    mlir = ["mlir", True]
    files = {
        "flang.fir": ('module attributes {fir.kindmap = ""} {\n}\n', mlir),
        "lit.fir": ("\r\n// RUN: fir-opt %s\r\n", mlir),
        "bare.fir": ("\ufefffunc.func private @f()\n", mlir),
        "generic.fir": ('"builtin.module"() ({\n}) : () -> ()\n', mlir),
        "new.fir": ("", mlir),
        "clang.cir": ("!s32i = !cir.int<s, 32>\n", mlir),
        "chisel.fir": ("FIRRTL version 4.0.0\ncircuit Top :\n", ["firrtl", False]),
        "comment.cir": ("* A filter\nR1 in out 1k\n.end\n", ["", False]),
        "title.cir": ("module of a filter\nR1 in out 1k\n.end\n", ["", False]),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_bytes(text.encode())
    seen = run("suffixes.lua", tmp_path, *(tmp_path / name for name in files), options=ON_RUNTIME_PATH)
    assert seen == {name: wanted for name, (_, wanted) in files.items()}


def test_the_status_line_shows_the_tables_of_a_tree(tmp_path):
    seen = run(
        "own_tree.lua", tmp_path, INPUTS / "session.mlir", llvm_tool("llvm-tblgen").parent, options=ON_RUNTIME_PATH
    )
    assert seen == ["LLVM 20", "LLVM 22 (your tree)"]


def test_only_the_comments_of_a_fortran_test_are_ours(tmp_path):
    (other := tmp_path / "other.f90").write_text("end\n")
    assert run("fortran.lua", tmp_path, shutil.copy(INPUTS / "crew.f90", tmp_path), other, options=ON_RUNTIME_PATH) == {
        "codes": ["misspelt-check"],
        "formatters": 0,
        "formatexpr": "",
        "clients_of_other": 0,
        "token": "variable",
        "tokens_of_code": 0,
        "jump": "subroutine crew(n)",
        "once_a_test": "no-checks",
    }
