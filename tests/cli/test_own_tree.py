"""`--llvm toolchain` on real ODS files, as they are installed and as an engineer has changed them."""

import json
import subprocess
from pathlib import Path

import pytest

from support import trees
from support.tools import PRODUCT, ROOT, llvm_tool

NEW_OPS = """
def PaintOp : OpenMP_Op<"paint"> {
  let arguments = (ins I32:$canvas, OpenMP_PointerLikeType:$palette);
  let assemblyFormat = "`on` `(` $canvas `)` `with` $palette `:` type($palette) attr-dict";
}
def HandmadeOp : OpenMP_Op<"handmade"> { let assemblyFormat = ?; let hasCustomAssemblyFormat = 1; }
"""
USES_THE_CHANGES = """\
func.func @f(%n: i32, %m: memref<i32>) {
  omp.paint on(%n) with %m : memref<i32>
  omp.handmade anything at all
  omp.parallel workers(%n : i32) {
    omp.task_yield
    omp.terminator
  }
  return
}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(tree, *arguments, text=""):
        flags = ["--toolchain", tree, "--llvm", "toolchain"] if tree else []
        return subprocess.run([*PRODUCT, *arguments, *flags], input=text, capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.fixture
def tree(tmp_path):
    return trees.copied_tree(tmp_path / "my llvm")


def errors(done):
    return [found["code"] for found in json.loads(done.stdout) if found["severity"] == "error"]


def with_tblgen(tree, before):
    """Puts a script that runs some shell code in front of the tree's `llvm-tblgen`."""
    tblgen = tree / "bin/llvm-tblgen"
    real = tblgen.resolve()
    tblgen.unlink()
    tblgen.write_text(f'#!/bin/sh\n{before}\nexec "{real}" "$@"\n', encoding="utf-8")
    tblgen.chmod(0o755)


@pytest.mark.parametrize("release", [20, 21, 22])
def test_an_install_reports_what_the_bundled_tables_do(run, release):
    check = [
        "check",
        "--format",
        "json",
        "--jobs",
        "2",
        ROOT / "tests/fixtures/llvm-20",
        ROOT / "tests/fixtures/llvm-22",
    ]
    own, bundled = run(llvm_tool("llvm-tblgen", release).parents[1], *check), run(None, *check, "--llvm", str(release))
    places = [[{**found, "message": ""} for found in json.loads(done.stdout)] for done in (own, bundled)]
    assert own.stderr == ""
    assert places[0] == places[1] != []


def test_ops_and_clauses_are_added_removed_and_renamed(run, tree):
    trees.edit(tree / trees.OMP_OPS, "#endif // OPENMP_OPS", NEW_OPS + "#endif")
    trees.edit(tree / trees.OMP_OPS, '<"taskyield"', '<"task_yield"')
    trees.edit(tree / trees.OMP_OPS, "OpenMP_ProcBindClause,", "")
    trees.edit(tree / trees.OMP_CLAUSES, "num_threads", "workers")
    wrong = {
        "omp.taskyield": "unknown-op",
        "omp.paint on(%n) with %n : i32": "operand-type",
        "omp.parallel proc_bind(close) { omp.terminator }": "syntax-error",
        "omp.parallel workers(%n : i32) private(@missing %n -> %p : i32) { omp.terminator }": "unresolved-symbol",
    }
    text = USES_THE_CHANGES + "func.func @g(%n: i32) {\n" + "".join(f"  {op}\n" for op in wrong) + "  return\n}\n"
    assert errors(run(tree, "check", "--format", "json", "-", text=text)) == list(wrong.values())
    rows = [" ".join(line.split()) for line in run(tree, "doctor").stdout.splitlines()]
    assert any(row.startswith("in force those of your LLVM 22.") and row.endswith(str(tree)) for row in rows)
    assert {"opaque omp.handmade: its parser in C++", "removed ops omp.taskyield", "changed ops omp.parallel"} < {*rows}
    assert "acc.copyin" in run(tree, "emit", "data copyin(a)").stdout
    lowered = run(tree, "lower", "-", "--pass", "omp-to-runtime", text=USES_THE_CHANGES)
    assert (lowered.returncode, lowered.stdout) == (1, "")
    assert "cannot handle" in lowered.stderr


def test_the_cache_serves_until_an_included_file_changes_or_it_is_damaged(run, tree, tmp_path):
    log = tmp_path / "runs"
    with_tblgen(tree, f'echo "$1" >> "{log}"')

    def extractions():
        assert run(tree, "check", "-", text="omp.barrier\n").returncode == 0
        return log.read_text(encoding="utf-8").count("--version")

    assert [extractions(), extractions()] == [1, 1]
    trees.edit(tree / "include/mlir/IR/OpBase.td", "#define OP_BASE", "#define OP_BASE\n")
    assert extractions() == 2
    (file,) = (tmp_path / "cache/omp-acc-lsp/tables").iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert extractions() == 3


def test_a_failing_tblgen_gives_its_message_and_the_nearest_bundled_table_serves(run, tmp_path):
    tree = trees.copied_tree(tmp_path / "llvm", 21)
    trees.edit(tree / trees.OMP_OPS, "#endif // OPENMP_OPS", "def Broken : NoSuchClass;\n#endif")
    done = run(tree, "check", "--format", "json", "-", text="omp.barrier\nomp.workdistribute { omp.terminator }\n")
    assert all(part in done.stderr for part in ("OpenMPOps.td:", "NoSuchClass", "those of LLVM 21 are used"))
    assert errors(done) == ["unknown-op"]


@pytest.mark.parametrize(
    ("script", "message"), [(None, "there is no llvm-tblgen"), ("echo {}; exit", "did not print the records")]
)
def test_without_a_working_tblgen_the_headers_tell_the_release(run, tree, script, message):
    with_tblgen(tree, script) if script else (tree / "bin/llvm-tblgen").unlink()
    header = tree / "include/llvm/Config/llvm-config.h"
    header.parent.mkdir(parents=True)
    header.write_text("#define LLVM_VERSION_MAJOR 20\n", encoding="utf-8")
    done = run(tree, "doctor")
    assert done.returncode == 0
    assert message in done.stdout
    assert "bundled, of LLVM 20" in done.stdout


def test_a_settings_file_cannot_turn_it_on(run, tree, tmp_path):
    with_tblgen(tree, f': > "{tmp_path}/ran"')
    Path(tmp_path, ".omp-acc-lsp.toml").write_text('llvm = "toolchain"\n', encoding="utf-8")
    done = run(None, "check", "-", "--toolchain", tree, text="omp.barrier\n")
    assert (done.returncode, (tmp_path / "ran").exists()) == (2, False)
    assert "runs a program" in done.stderr


def test_it_needs_a_folder(run):
    done = run(None, "check", "-", "--llvm", "toolchain")
    assert done.returncode == 2
    assert "needs --toolchain" in done.stderr


def test_a_host_dialect_comes_from_the_tree(run, tmp_path):
    tree = trees.copied_tree(tmp_path / "with flang", host=["fir"])
    new_op = """def fir_PaintOp : fir_Op<"paint", []> {
      let arguments = (ins AnyReferenceLike:$canvas);
      let assemblyFormat = "`on` $canvas attr-dict `:` type($canvas)";
    }
    def fir_LoadOp """
    trees.edit(tree / "include/flang/Optimizer/Dialect/FIROps.td", "def fir_LoadOp ", new_op)
    body = ["fir.paint on %r : !fir.ref<i32>", "fir.paint on %n : i32", "fir.paint %r : !fir.ref<i32>", "fir.other"]
    text = "\n".join(["func.func @f(%n: i32, %r: !fir.ref<i32>) {", *body, "return", "}"])
    done = run(tree, "check", "--format", "json", "-", text=text)
    assert errors(done) == ["operand-type", "syntax-error", "unknown-op"]
