"""What a project's CI needs: settings, strictness, formats for programs, and many files."""

import json
import os
import re
import subprocess

import pytest

from omp_acc_lsp.cli import jobs
from omp_acc_lsp.cli.check import Options, check
from omp_acc_lsp.syntax.suffixes import MLIR_SUFFIXES
from support.samples import PRIVATE, REDEFINED, UNDEFINED
from support.tools import PRODUCT, ROOT

SETTINGS = ".omp-acc-lsp.toml"
SINCE_21 = "%loop = omp.new_cli\n"


def test_settings_change_severities_and_strict_fails_on_a_warning(run):
    files = {"ir/a.mlir": UNDEFINED, SETTINGS: 'rules.undefined-value = "warning"'}
    assert run("check", "ir", files=files)[::2] == (0, "1 file checked: 1 warning\n")
    assert run("check", "--strict", "-", stdin=UNDEFINED).status == 1
    assert run("check", "--strict", "ir", files={f"ir/{SETTINGS}": 'rules.undefined-value = "info"'}).status == 0


def test_the_flag_beats_the_settings(run):
    assert run("check", "a.mlir", files={"a.mlir": SINCE_21, SETTINGS: "llvm = 20"}).status == 1
    assert run("check", "--llvm", "auto", "a.mlir").status == 0
    assert run("--llvm", "main", "check", "a.mlir").status == 0


def test_wrong_settings_are_named_once_and_stop_only_their_files(run, tmp_path):
    files = dict.fromkeys(["a.mlir", "bad/b.mlir", "bad/deep/c.mlir"], PRIVATE) | {f"bad/{SETTINGS}": "rules = 1"}
    status, _, stderr = run("check", ".", files=files)
    reason, summary = stderr.splitlines()
    assert (status, summary) == (2, "1 file checked: nothing found")
    assert reason.startswith(f"omp-acc-lsp: {tmp_path}/bad/{SETTINGS}: `rules` must be a table")


def test_github(run):
    name = "a,b:\n%.mlir"
    assert run("check", "--format", "github", name, files={name: UNDEFINED + REDEFINED})[:2] == (
        1,
        "::error file=a%2Cb%3A%0A%25.mlir,line=2,endLine=2,col=10,endColumn=12,title=undefined-value"
        "::`%25x` is not defined\n"
        "::error file=a%2Cb%3A%0A%25.mlir,line=5,endLine=5,col=11,endColumn=17,title=redefined-symbol"
        "::`@twice` is already declared%0Aline 4: first declared here\n",
    )


def test_sarif(run):
    files = {"a b#.mlir": REDEFINED.replace("@twice", '@"[{0}](x)"')}
    status, output, stderr = run("check", "--format", "sarif", *files, files=files)
    log = json.loads(output)
    [[result]] = [each["results"] for each in log["runs"]]
    assert (status, stderr, log["version"], result["level"]) == (1, "", "2.1.0", "error")
    assert r"\[{{0}}\](x)" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%23.mlir"},
        "region": {"startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 22},
    }
    assert [related["message"] for related in result["relatedLocations"]] == [{"text": "first declared here"}]
    [rule] = [rule for rule in log["runs"][0]["tool"]["driver"]["rules"] if rule["id"] == result["ruleId"]]
    assert (rule["id"], rule["defaultConfiguration"]) == ("redefined-symbol", {"level": "error"})


@pytest.mark.slow
def test_several_processes_print_what_one_does(run):
    files = {f"{number}.mlir": (UNDEFINED, PRIVATE, REDEFINED, b"\xff")[number % 4] for number in range(12)}
    files["0.mlir"] += "".join(f"func.func private @f{number}()\n" for number in range(3000))  # it ends last
    one, several = (run("check", "--jobs", n, ".", "-", "absent", files=files, stdin=UNDEFINED) for n in "13")
    assert several == one
    assert (one.status, one.stderr.splitlines()[-1]) == (2, "10 files checked: 7 errors")


def test_a_small_run_starts_no_process(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / f"{name}.mlir").write_text(PRIVATE)
    monkeypatch.setattr(jobs, "_usable_cores", lambda: 8)
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", None)
    assert check([str(tmp_path)], Options()) == 0


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal_and_wiped(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.mlir").write_text(PRIVATE)
    screen, terminal = os.openpty()
    subprocess.run([*PRODUCT, "check", tmp_path], stderr=terminal, env=os.environ | {"TERM": "xterm"}, timeout=120)
    shown = b""
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert shown == b"0/2 files checked\r\x1b[K1/2 files checked\r\x1b[K2 files checked: nothing found\r\n"


def test_the_pre_commit_hook_names_a_command(run):
    entry = re.search(r"entry: omp-acc-lsp (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert run(*entry[1].split(), "a.mlir", files={"a.mlir": UNDEFINED}).status == 1


def test_the_pre_commit_hook_takes_the_files_that_a_folder_stands_for():
    pattern = re.search(r"files: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))[1]
    assert all(re.search(pattern, f"a{suffix}") for suffix in MLIR_SUFFIXES)
    assert not re.search(pattern, "a.mlir.txt")
