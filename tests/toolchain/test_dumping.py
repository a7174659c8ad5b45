import asyncio
import re
from pathlib import Path

import pytest

from omp_acc_lsp.toolchain import dumping
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.errors import ToolError
from support.fake_tools import fake_tool, notes_of, real_folder
from support.tools import llvm_tool

HEADER = "// -----// IR Dump After CSE (cse) //----- //"
FIR = "func.func @f() {\n  %0 = fir.alloca i32\n  return\n}\n"


def compiled(folder, path, text, options=""):
    return asyncio.run(dumping.compile_with_dumps(Toolchain(folder, "22"), Path(path), text, options))


def passes_in(dump):
    return re.findall(r"(?m)^// -----// IR Dump After \S+ \((.*?)\)", dump.text)


def test_fortran_finds_what_it_includes_and_leaves_no_file(tmp_path):
    (tmp_path / "body.h").write_text("!$omp barrier\n")
    source = "module m\ncontains\nsubroutine s\n!$omp parallel\ninclude 'body.h'\n!$omp end parallel\nend\nend\n"
    dump = compiled(llvm_tool("flang").parent, tmp_path / "a.f90", source, "-O1")
    assert dump.warning is None
    assert {"omp-map-info-finalization", "fir-to-llvm-ir"} <= set(passes_in(dump))
    assert "omp.barrier" in dump.text
    assert [file.name for file in tmp_path.iterdir()] == ["body.h"]


def test_mlir_starts_with_its_input():
    assert passes_in(compiled(real_folder(), "a.mlir", FIR, "cse,canonicalize")) == ["", "cse", "canonicalize"]
    assert "fir-to-llvm-ir" in passes_in(compiled(real_folder(), "a.fir", FIR))


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("a.f90", "-O2 -load plugin.so", "`-load` is not a flag of flang that is known to be harmless"),
        ("a.F", "@flags", "`@flags` is not a flag"),
        ("a.mlir", "cse,snapshot-op-locations", "`snapshot-op-locations` is not run"),
        ("a.mlir", "", "name the passes to run"),
    ],
)
def test_nothing_runs_with_options_that_are_refused(tmp_path, name, options, reason):
    tools = [fake_tool(tmp_path, tool, "Path(NOTES).touch()") for tool in ("flang", "mlir-opt")]
    with pytest.raises(ToolError, match=reason):
        compiled(tmp_path, name, "", options)
    assert not any(notes_of(tool).exists() for tool in tools)


def test_a_crash_gives_the_dump_so_far(tmp_path):
    fake_tool(tmp_path, "flang", f"print({HEADER!r}, file=sys.stderr, flush=True); os.abort()")
    assert compiled(tmp_path, "a.f90", "end") == (f"{HEADER}\n", "flang crashed (SIGABRT)")


def test_an_error_before_any_pass_is_the_answer(tmp_path):
    fake_tool(tmp_path, "flang", "sys.exit('input.f90:3:1: error: no such thing')")
    with pytest.raises(ToolError, match="flang failed at line 3: no such thing"):
        compiled(tmp_path, "a.f90", "end")


def test_a_dump_past_the_limit_keeps_the_passes_that_change_something(tmp_path, monkeypatch):
    monkeypatch.setattr(dumping, "_LIMITS", dumping._LIMITS._replace(output_bytes=1000))
    copies = "(1 if '--mlir-print-ir-after-change' in sys.argv else 100)"
    fake_tool(tmp_path, "flang", f"sys.stderr.write({HEADER!r} * {copies})")
    dump = compiled(tmp_path, "a.f90", "end")
    assert dump.text == HEADER
    assert "has only the passes" in dump.warning
