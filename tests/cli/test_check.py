import errno
import json
import os

from omp_acc_lsp.cli.check import Options, check
from support.samples import PRIVATE, REDEFINED, UNDEFINED

UNDEFINED_REPORT = """\
a.mlir:2:10: error: `%x` is not defined [undefined-value]
    2 |   return %x : i32
      |          ^^

"""


def places(outcome):
    return [(row["file"], row["line"], row["column"], row["end_column"]) for row in json.loads(outcome.output)]


def excerpt(run, line):
    """Returns the source line and the carets that are shown for the one finding in `line`."""
    _, source, carets, _ = run("check", "-", stdin=line).output.splitlines()
    return source.removeprefix("    1 | "), carets.removeprefix("      | ")


def test_a_valid_file(run):
    assert run("check", "a.mlir", files={"a.mlir": PRIVATE}) == (0, "", "1 file checked: nothing found\n")
    assert run("check", "--format", "json", "a.mlir") == (0, "[]\n", "")


def test_text_has_an_excerpt_for_each_finding_and_note(run):
    report = """\
a.mlir:2:11: error: `@twice` is already declared [redefined-symbol]
    2 | func.func @twice() { return }
      |           ^^^^^^
a.mlir:1:11: note: first declared here
    1 | func.func @twice() { return }
      |           ^^^^^^

"""
    assert run("check", "a.mlir", files={"a.mlir": REDEFINED}) == (1, report, "1 file checked: 1 error\n")


def test_a_warning_does_not_fail_the_check(run):
    dangling = PRIVATE.replace("omp.parallel private(@counter", "omp.task private(@missing").partition("\n")[2]
    status, _, summary = run("check", "-", stdin=dangling)
    assert (status, summary) == (0, "1 file checked: 1 warning\n")


def test_colour(run):
    assert run("check", "--color", "always", "a.mlir", files={"a.mlir": UNDEFINED}).output.splitlines() == [
        "a.mlir:2:10: \x1b[1;31merror:\x1b[0m \x1b[1m`%x` is not defined\x1b[0m \x1b[2m[undefined-value]\x1b[0m",
        "\x1b[2m    2 |\x1b[0m   return %x : i32",
        "\x1b[2m      |\x1b[0m          \x1b[1;31m^^\x1b[0m",
        "",
    ]
    assert run("check", "--color", "never", "a.mlir").output == UNDEFINED_REPORT


def test_a_long_line_is_cut_around_the_finding(run):
    source, carets = excerpt(run, f"func.func @{'f' * 500}() -> i32 {{ return %x : i32 }} // {'c' * 500}")
    assert source == f"…{'f' * 51}() -> i32 {{ return %x : i32 }} // {'c' * 46}…"
    assert carets == " " * 71 + "^^"


def test_carets_line_up_after_tabs_and_wide_characters(run):
    source, carets = excerpt(run, '\tfunc.func @"並列e\u0301"() -> i32 { return %x : i32 }')
    assert source == '    func.func @"並列e\u0301"() -> i32 { return %x : i32 }'
    assert carets == " " * 41 + "^^"


def test_json(run):
    status, output, stderr = run("check", "--format", "json", "-", stdin=REDEFINED)
    assert (status, stderr) == (1, "")
    assert json.loads(output) == [
        {
            "file": "-",
            "line": 2,
            "column": 11,
            "end_line": 2,
            "end_column": 17,
            "severity": "error",
            "code": "redefined-symbol",
            "message": "`@twice` is already declared",
            "related": [{"line": 1, "column": 11, "message": "first declared here"}],
        }
    ]


def test_a_folder_stands_for_its_mlir_files_that_are_not_hidden(run):
    names = ["ir/b.fir", "ir/a.mlir", "ir/deep.mlir/c.cir", "ir/notes.txt", "ir/.cache/d.mlir"]
    outcome = run("check", "--format", "json", "ir", "ir/a.mlir", files=dict.fromkeys(names, UNDEFINED))
    assert [file for file, *_ in places(outcome)] == ["ir/a.mlir", "ir/b.fir", "ir/deep.mlir/c.cir"]


def test_only_the_comments_of_a_fortran_test_are_checked(run):
    test = "!RUN: bbc %s | FileCheck %s\n!CHECK: [[UNSET]]\nend\n"
    files = {"ir/test.F90": test, "ir/other.f90": "! CHECK: [[UNSET]]\nend\n"}
    assert [place[:2] for place in places(run("check", "--format", "json", "ir", files=files))] == [("ir/test.F90", 2)]
    assert run("check", "ir/other.f90", files=files)[:2] == (0, "")


def test_a_folder_with_nothing_to_check_does_not_pass(run):
    status, _, stderr = run("check", "ir", "docs", files={"ir/a.mlir": PRIVATE, "docs/a.txt": ""})
    reason = "omp-acc-lsp: docs: no `.mlir`, `.fir` or `.cir` file was found in this folder"
    assert (status, stderr) == (2, f"{reason}\n1 file checked: nothing found\n")


def test_line_endings_and_a_byte_order_mark_change_no_finding(run):
    text = UNDEFINED.replace("@g()", "@g() -> i32 { return %y : i32 }\n// a comment\nfunc.func @h()")
    files = {
        "lf": text,
        "crlf": text.replace("\n", "\r\n"),
        "cr": text.replace("\n", "\r"),
        "bom": f"\ufeff{text}",
        "unended": text.rstrip(),
    }
    assert places(run("check", "--format", "json", *files, files=files)) == [
        (name, *place) for name in files for place in [(1, 32, 34), (4, 10, 12)]
    ]


def test_each_unreadable_file_gets_one_line_and_the_others_are_checked(run, tmp_path):
    (tmp_path / "loop.mlir").symlink_to("loop.mlir")  # unlike a file without permissions, this stops root too
    files = {"code.mlirbc": b"ML\xefR\x0d", "latin.mlir": b"\n// caf\xe9\n", "a.mlir": UNDEFINED}
    too_long = "n" * 300
    status, output, stderr = run("check", "missing.mlir", "loop.mlir", too_long, *files, files=files)
    assert (status, output) == (2, UNDEFINED_REPORT)
    assert stderr.splitlines() == [
        "omp-acc-lsp: missing.mlir: No such file or directory",
        f"omp-acc-lsp: loop.mlir: {os.strerror(errno.ELOOP)}",
        f"omp-acc-lsp: {too_long}: {os.strerror(errno.ENAMETOOLONG)}",
        "omp-acc-lsp: code.mlirbc: this is MLIR bytecode; `mlir-opt` prints it as text",
        "omp-acc-lsp: latin.mlir: line 2 is not UTF-8 text; save the file as UTF-8",
        "1 file checked: 1 error",
    ]


def test_a_folder_that_cannot_be_listed_does_not_pass_for_clean(tmp_path, monkeypatch, capsys):
    def scandir(path, real=os.scandir):
        if os.fspath(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied", os.fspath(path))
        return real(path)

    (tmp_path / "ir/locked").mkdir(parents=True)
    (tmp_path / "ir/a.mlir").write_text(PRIVATE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "scandir", scandir)  # permissions would not stop root
    assert check(["ir"], Options()) == 2
    assert capsys.readouterr().err == "omp-acc-lsp: ir/locked: Permission denied\n1 file checked: nothing found\n"


def test_the_protocol_libraries_are_not_imported(run):
    log = run("check", "-", stdin=UNDEFINED, environment={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert packages & {"omp_acc_lsp", "lsprotocol", "pygls"} == {"omp_acc_lsp"}
