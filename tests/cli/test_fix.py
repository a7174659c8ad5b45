import errno
import json
import os
import stat

import pytest

from omp_acc_lsp.cli.check import Options, check
from support import llvm
from support.samples import UNDEFINED

BROKEN = """\
func.func @f(%n: i32) {
  omp.wsloop { // shared out
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
    omp.terminator
  }
  return
}
"""
FIXED = BROKEN.replace("    omp.terminator\n", "")


@pytest.mark.parametrize(("mark", "line_break"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_line_endings_and_the_byte_order_mark_stay(run, tmp_path, mark, line_break):
    outcome = run("check", "--fix", "a.mlir", files={"a.mlir": mark + BROKEN.replace("\n", line_break)})
    assert outcome == (0, "", "a.mlir: 1 fixed\n1 file checked: nothing found\n")
    assert (tmp_path / "a.mlir").read_bytes().decode() == mark + FIXED.replace("\n", line_break)


def test_llvm_accepts_the_result():
    assert (llvm.verify(BROKEN).outcome, llvm.verify(FIXED).outcome) == ("rejects", "accepts")


def test_links_and_permissions_stay(run, tmp_path):
    file, link = tmp_path / "real", tmp_path / "a.mlir"
    file.write_text(BROKEN)
    file.chmod(0o640)
    link.symlink_to("real")
    assert run("check", "--fix", ".").status == 0
    assert (link.is_symlink(), file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (True, FIXED, 0o640)
    assert sorted(tmp_path.iterdir()) == [link, file]


def test_standard_input_is_printed_and_what_remains_is_reported_at_its_new_place(run):
    status, output, stderr = run("check", "--fix", "--format", "json", "-", stdin=BROKEN + UNDEFINED)
    assert (status, output) == (1, FIXED + UNDEFINED)
    assert [(row["code"], row["line"]) for row in json.loads(stderr)] == [("undefined-value", 10)]
    assert run("check", "--fix", "-", stdin=FIXED)[:2] == (0, FIXED)


@pytest.mark.parametrize("comment", ["expected-error @+1 {{}}", "omp-acc-lsp: ignore-file {code}"])
def test_an_expected_or_silenced_error_is_left(run, comment):
    [row] = json.loads(run("check", "--format", "json", "-", stdin=BROKEN).output)
    text = BROKEN.replace("  omp.wsloop", f"  // {comment.replace('{code}', row['code'])}\n  omp.wsloop")
    assert run("check", "--fix", "-", stdin=text)[:2] == (0, text)


def test_a_failed_write_leaves_the_file_and_its_errors(tmp_path, monkeypatch, capsys):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left")

    (tmp_path / "a.mlir").write_text(BROKEN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", fsync)
    assert check(["a.mlir"], Options(fixes=True)) == 2
    reason = "omp-acc-lsp: a.mlir: cannot write the fixes: No space left"
    assert capsys.readouterr().err == f"{reason}\n1 file checked: 1 error\n"
    assert [file.read_text() for file in tmp_path.iterdir()] == [BROKEN]


def test_a_fix_that_changes_a_valid_module_must_be_asked_for(run, tmp_path):
    text = "func.func @f() {\n  acc.serial {\n  }\n  return\n}\n"
    assert run("check", "--fix", "a.mlir", files={"a.mlir": text}).status == 0
    assert run("check", "--unsafe-fixes", "a.mlir").status == 2
    assert (tmp_path / "a.mlir").read_text() == text
    assert run("check", "--fix", "--unsafe-fixes", "a.mlir").status == 0
    assert (tmp_path / "a.mlir").read_text() == text.replace("  }\n", "    acc.yield\n  }\n")
