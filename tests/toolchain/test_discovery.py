"""Where tools are looked for, and which one a text needs."""

from pathlib import Path

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.toolchain.discovery import Toolchain, is_fir
from omp_acc_lsp.toolchain.errors import ToolError
from support.fake_tools import fake_tool, notes_of


@pytest.mark.parametrize(
    ("present", "found"),
    [
        ("a/mlir-opt b/mlir-opt-21 b/mlir-opt-22", "b/mlir-opt-21"),
        ("a/mlir-opt-22 b/mlir-opt", "b/mlir-opt"),
        ("a/mlir-opt-9 a/mlir-opt-20 b/mlir-opt-22", "b/mlir-opt-22"),
        ("a/mlir-opt b/mlir-opt", "a/mlir-opt"),
        ("own/mlir-opt-20 a/mlir-opt-21", "own/mlir-opt-20"),
        ("own/bin/mlir-opt a/mlir-opt-21", "own/bin/mlir-opt"),
        ("own/tco a/mlir-opt", "a/mlir-opt"),
        ("a/mlir-opt-new a/my-mlir-opt", None),
    ],
)
def test_the_order_of_the_search(tmp_path, monkeypatch, present, found):
    tools = [fake_tool((tmp_path / name).parent, Path(name).name, "Path(NOTES).touch()") for name in present.split()]
    monkeypatch.setenv("PATH", f"{tmp_path}/a:{tmp_path}/b")
    tool = Toolchain(tmp_path / "own", "21").find("mlir-opt")
    assert (tool and tool.path) == (found and tmp_path / found)
    assert not any(notes_of(path).exists() for path in tools)


@pytest.mark.parametrize("entries", ["", ".", ":", "bin", "./bin:"])
def test_the_current_folder_is_never_searched(tmp_path, monkeypatch, entries):
    fake_tool(tmp_path, "mlir-opt")
    fake_tool(tmp_path / "bin", "mlir-opt")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", entries)
    assert [Toolchain(folder).find("mlir-opt") for folder in (None, Path(), Path("bin"))] == [None] * 3


def test_only_a_program_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{tmp_path}/gone")
    (tmp_path / "tco").mkdir()
    (tmp_path / "tco-22").write_text("")
    with pytest.raises(ToolError, match="`tco` was not found on PATH"):
        Toolchain().require("tco")
    (tmp_path / "tco-22").chmod(0o755)
    assert str(Toolchain().require("tco")) == "tco-22"


def test_fir_opt_stands_in_for_mlir_opt_and_not_the_reverse(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    fake_tool(tmp_path / "fir", "fir-opt")
    fake_tool(tmp_path / "mlir", "mlir-opt")
    assert Toolchain(tmp_path / "fir").optimizer_for("omp.barrier").name == "fir-opt"
    assert Toolchain(tmp_path / "mlir").optimizer_for("%0 = fir.alloca i32") is None


@pytest.mark.parametrize(
    ("text", "choice", "preferred"),
    [
        ('module attributes {llvm.ident = "flang version 23.0.0git"} {}', "auto", "23"),
        ("", "21", "21"),
        ("", "main", None),
        ('module attributes {llvm.ident = "flang version 19.1"} {}', "auto", "19"),
    ],
)
def test_the_release_that_is_preferred(text, choice, preferred):
    assert Toolchain.for_release(None, Analysis(text, choice).release).release == preferred


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%0 = fir.alloca i32", True),
        ('  "hlfir.assign"(%a, %b) : (i32, i32) -> ()', True),
        ("func.func private @f(!fir.ref<i32>)", True),
        ("// CHECK: %0 = fir.alloca i32\nomp.barrier", False),
        ('module attributes {\n  fir.kindmap = ""} {}', False),
        ("llvm.func @f() attributes {fir.target, in_type = !fir.array<2x!fir.logical<4>>}", False),
    ],
)
def test_what_is_fir(text, expected):
    assert is_fir(text) is expected
