"""The built extension, in a real VS Code."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from editors.vscode.code_server import serving
from omp_acc_lsp.analysis.document import RELEASE_CHOICES
from omp_acc_lsp.analysis.reporting.settings import TOOLCHAIN
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES
from support.samples import PASS
from support.tools import PRODUCT, ROOT, chromium, llvm_tool, node

pytestmark = pytest.mark.xdist_group("vscode")

HERE = Path(__file__).parent
INPUTS = HERE.with_name("inputs")
CONTRIBUTED = json.loads((ROOT / "editors/vscode/package.json").read_text())["contributes"]


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def project_with_programs(folder, trace):
    """Each of its programs and modules would leave `trace`, and its settings name them."""
    (folder / ".vscode").mkdir(parents=True)
    program = script(folder / "python3", f": > {shlex.quote(str(trace))}")
    for module in ("omp_acc_lsp", "lark", "runpy", "sitecustomize"):
        (folder / f"{module}.py").write_text(f"open({str(trace)!r}, 'w')")
    settings = {f"omp-acc-lsp.server.{key}": str(program) for key in ("path", "python")}
    (folder / ".vscode/settings.json").write_text(json.dumps(settings))
    shutil.copy(INPUTS / "fir.mlir", folder)
    second = "llvm.func @second() {\n  omp.barrier\n  omp.taskwait\n  llvm.return\n}\n"
    (folder / "constructs.mlir").write_text("llvm.func @first()\n" + "// far apart\n" * 200 + second, encoding="utf-8")
    return Path(shutil.copy(INPUTS / "session.mlir", folder))


@pytest.mark.slow
def test_a_session_in_an_untrusted_folder_with_only_python_on_path(vsix, tmp_path):
    trace, programs, home = tmp_path / "trace", tmp_path / "bin", tmp_path / "home"
    file = project_with_programs(tmp_path / "project", trace)
    programs.mkdir()
    old_python = script(programs / "python3", "echo 3.9")
    (programs / "python3.99").symlink_to(Path(sys.executable).resolve())
    (utilities := tmp_path / "utilities").mkdir()
    for name in ("sh", "dirname", "readlink", "uname"):  # for code-server's own script
        (utilities / name).symlink_to(shutil.which(name))
    server = script(tmp_path / "other-server", f"unset PYTHONPATH; exec {shlex.join(PRODUCT)} --llvm 20")
    environment = {"PATH": f".::{file.parent}:{programs}:{utilities}", "PYTHONPATH": str(file.parent)}

    with serving(vsix, file, home, environment) as address:
        arguments = [chromium(), address, home / "data/Machine/settings.json", old_python, server]
        arguments += [llvm_tool("mlir-opt").parent, tmp_path / "end.png"]
        done = subprocess.run(
            [node(), HERE / "session.mjs", *arguments], capture_output=True, encoding="utf-8", timeout=1200
        )
    assert done.returncode == 0, done.stderr
    assert not trace.exists()

    seen = json.loads(done.stdout)
    assert "no privatizer named `@countr`; did you mean `@counter`?" in seen.pop("finding")
    assert "Block argument 0 of omp.parallel, defined by its private clause" in seen.pop("hover")
    assert "declare_target" in seen.pop("preview")
    assert "but there is none on PATH. Install it" in seen.pop("noPython")
    assert seen.pop("notice").startswith(f"// Out of date: {PASS}")
    assert seen.pop("reason").startswith(f"This preview cannot be applied: {PASS} needs a module without errors")
    assert seen.pop("llvmIr").startswith("define void @second(")
    assert seen.pop("oldPython").startswith(f"omp-acc-lsp needs Python 3.11 or later, but {old_python} is Python 3.9. ")
    assert seen.pop("applied").startswith("func.func private @callee() attributes {omp.declare_target")
    assert seen.pop("noTool").startswith("This needs `mlir-translate`, which was not found.")
    assert seen.pop("toolNotice").startswith("// Out of date: save the file or refresh the preview")
    assert seen.pop("noTco").startswith("This needs `tco`, which was not found.")
    assert seen.pop("instead").endswith("= fir.alloca i32 {pinned}")
    assert seen == {
        "lowered": "fir.mlir after conversion to the llvm dialect, omp-to-runtime of one construct (tco, bundled)",
        "narrowed": "// There are changes outside `@kernel`, which applying makes too",
        "chained": f"session.mlir after {PASS}, func.func(cse) (bundled, mlir-opt)",
        "trust": "Restricted Mode",
        "jump": "Ln 2, Col 20",
        "fixed": '"test.say"() {a = "é𝛑並"} : () -> () omp.parallel private(@counter %there -> %mine : !llvm.ptr) {',
        "use": "@counter",
        "releases": ["LLVM 22", "LLVM 21", "LLVM 20"],
        "groups": 2,
        "nextConstruct": "omp.taskwait",
        "diffs": 0,
        "refreshed": "// %broken =",
        "typing": "Cannot edit in read-only editor",
        "missingPython": "The program that omp-acc-lsp.server.python names was not found. Correct or clear that setting.",
    }


@pytest.mark.slow
def test_runs_that_pass_are_refused_and_fail(vsix, tmp_path):
    file, home = tmp_path / "project/test.mlir", tmp_path / "home"
    file.parent.mkdir()
    shutil.copy(INPUTS / "passes.log", file.parent)
    commands = ["mlir-opt %s", "grep a %s", "mlir-opt %s | FileCheck %s"]
    file.write_text("".join(f"// RUN: {command}\n" for command in commands) + "// CHECK: absent\n")
    with serving(vsix, file, home, {"PATH": f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin"}) as address:
        arguments = [chromium(), address, home / "data/Machine/settings.json", llvm_tool("FileCheck").parent]
        command = [node(), HERE / "runs.mjs", *arguments, tmp_path / "end.png"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1200)
    assert done.returncode == 0, done.stderr

    seen = json.loads(done.stdout)
    assert seen.pop("dump") == {
        "unchanged": "2 passesno change",
        "diff": "cse on @sum",
        "removed": "canonicalizeremoved `arith.addi`",
        "previous": "Ln 11, Col 7",
    }
    assert seen.pop("refused").startswith("// Refused: `grep` is not run")
    assert seen.pop("failed").startswith("// Failed: FileCheck failed at line 4")
    assert (seen.pop("gutter"), seen.pop("listed").startswith("test.mlir")) == (3, True)
    assert seen.pop("jump").startswith("Ln 4,")
    assert seen == {"passed": "// Passed: mlir-opt ended as expected", "stale": 0, "link": "test.mlir:4"}


@pytest.mark.slow
def test_the_package_is_for_any_machine(vsix):
    with ZipFile(vsix) as package:
        names = package.namelist()
        assert not [name for name in names if name.endswith((".so", ".pyd", ".pyc", ".node"))]
        assert not [name for name in names if f"{ROOT}/".encode() in package.read(name)]
        wheels = [package.read(name) for name in names if name.endswith(".dist-info/WHEEL")]
    assert wheels
    assert all(b"Tag: py3-none-any" in wheel for wheel in wheels)


@pytest.mark.parametrize("setting", ["server.path", "server.python", "toolchain.path"])
def test_not_even_a_trusted_folder_can_name_a_program(setting):
    assert CONTRIBUTED["configuration"]["properties"][f"omp-acc-lsp.{setting}"]["scope"] == "machine"


def test_no_name_can_clash_with_another_extension():
    names = [*CONTRIBUTED["configuration"]["properties"], *(each["command"] for each in CONTRIBUTED["commands"])]
    assert all(name.startswith("omp-acc-lsp.") for name in names)


def test_the_editors_offer_the_releases_that_the_server_has():
    choices = [*RELEASE_CHOICES, TOOLCHAIN]
    assert CONTRIBUTED["configuration"]["properties"]["omp-acc-lsp.llvm"]["enum"] == choices
    assert json.dumps(choices)[1:-1] in (ROOT / "editors/nvim/lua/omp-acc-lsp/init.lua").read_text()


def test_the_extension_has_the_suffixes_that_the_server_searches():
    assert tuple(CONTRIBUTED["languages"][0]["extensions"]) == MLIR_SUFFIXES


@pytest.mark.slow
def test_only_the_user_can_choose_the_tables_of_a_tree(vsix, tmp_path):
    file, home = tmp_path / "project/a.mlir", tmp_path / "home"
    (file.parent / ".vscode").mkdir(parents=True)
    file.write_text('module attributes {llvm.ident = "flang version 20.1.0"} {\n}\n')
    settings = {"omp-acc-lsp.llvm": "toolchain", "omp-acc-lsp.toolchain": {"path": str(file.parent)}}
    (file.parent / ".vscode/settings.json").write_text(json.dumps(settings))
    with serving(vsix, file, home, {"PATH": f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin"}) as address:
        arguments = [chromium(), address, home / "data/Machine/settings.json", llvm_tool("llvm-tblgen").parent]
        command = [node(), HERE / "own_tree.mjs", *arguments, tmp_path / "end.png"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1200)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"byWorkspace": "LLVM 20", "byUser": "LLVM 22 (your tree)"}
