"""`omp-acc-lsp update-checks`."""

import subprocess

from support.fake_tools import fake_tool, real_folder
from support.tools import llvm_tool

TEST = "// RUN: mlir-opt %s | FileCheck %s\nfunc.func @f() { // é\n  omp.barrier\n  return\n}"
CHECKS = "// CHECK-LABEL: func.func @f() {\n// CHECK:         omp.barrier\n"
UPDATED = TEST.replace("func.func", f"{CHECKS}func.func")


def test_files_keep_their_form_and_pass_under_lit(run, tmp_path):
    def saved(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode()

    (tmp_path / "windows.txt").write_bytes(saved(TEST))
    files = {"a.mlir": TEST, "broken.mlir": f"{TEST}}}"}
    arguments = ("update-checks", "--toolchain", str(real_folder()))
    status, output, _ = run(*arguments, "--diff", "a.mlir", files=files)
    assert (status, "+// CHECK:         omp.barrier\n" in output) == (0, True)
    assert (tmp_path / "a.mlir").read_text(encoding="utf-8") == TEST

    status, _, errors = run(*arguments, "broken.mlir", "a.mlir", "windows.txt")
    assert (status, "broken.mlir: not updated: mlir-opt failed at line 5" in errors) == (1, True)
    assert (tmp_path / "a.mlir").read_text(encoding="utf-8") == UPDATED
    assert (tmp_path / "windows.txt").read_bytes() == saved(UPDATED)

    (tmp_path / "lit.cfg").write_text(
        "import lit.formats\nconfig.name, config.test_format, config.suffixes = 'a', lit.formats.ShTest(), ['.mlir']\n"
        f"config.environment['PATH'] = {str(real_folder())!r}\n"
    )
    subprocess.run([llvm_tool("lit"), "-j1", tmp_path / "a.mlir"], capture_output=True, check=True)


def test_nothing_is_written_if_filecheck_fails(run, tmp_path):
    fake_tool(tmp_path / "bin", "mlir-opt", "print('omp.barrier')")
    fake_tool(tmp_path / "bin", "FileCheck", "sys.exit('no')")
    status, _, errors = run("update-checks", "--toolchain", "bin", "a.mlir", files={"a.mlir": TEST})
    assert (status, "FileCheck fails on the result" in errors) == (1, True)
    assert (tmp_path / "a.mlir").read_text(encoding="utf-8") == TEST
    assert run("update-checks", "gone.mlir")[0] == 2
