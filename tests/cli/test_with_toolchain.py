"""`check --with-toolchain`."""

import json

from support.fake_tools import fake_tool, real_folder

# We have no table of the tensor dialect, so only the tool can see this.
WRONG = "func.func @f() {\n  %t = tensor.empty() : tensor<?xf32>\n  return\n}\n"
UNDEFINED = "func.func @g() -> i32 {\n  return %nothing : i32\n}\n"
REJECTS = "sys.stdin.read(); sys.exit('<stdin>:2:8: error: too few sizes')"


def findings(outcome):
    return [(row["file"], row["line"], row["code"]) for row in json.loads(outcome.output) if row["severity"] == "error"]


def test_the_real_tool_adds_only_what_is_new_and_not_expected(run):
    expected = WRONG.replace("  %t", "  // expected-error @below {{dynamic sizes}}\n  %t")
    script = "// RUN: mlir-opt %s -split-input-file -verify-diagnostics\n"
    files = {
        "lit.mlir": script + f"{expected}// -----\n{WRONG}",
        "ours.mlir": UNDEFINED,
        "windows.mlir": "\ufeff" + WRONG.replace("\n", "\r\n"),
    }
    flags = ("--toolchain", real_folder(), "--format", "json", "--jobs", "2")
    outcome = run("check", "--with-toolchain", *flags, *files, "-", files=files, stdin=WRONG)
    assert outcome.status == 1
    assert findings(outcome) == [
        ("lit.mlir", 9, "toolchain"),
        ("ours.mlir", 2, "undefined-value"),
        ("windows.mlir", 2, "toolchain"),
        ("-", 2, "toolchain"),
    ]


def test_each_format_has_the_report_of_the_tool(run, tmp_path):
    folder = fake_tool(tmp_path / "bin", "mlir-opt", REJECTS).parent

    def printed(format_name):
        return run("check", "-", "--with-toolchain", "--toolchain", folder, "--format", format_name, stdin=WRONG).output

    assert printed("text").startswith("-:2:8: error: mlir-opt: too few sizes [toolchain]\n")
    assert printed("github").endswith("title=toolchain::mlir-opt: too few sizes\n")
    (log,) = json.loads(printed("sarif"))["runs"]
    assert [result["ruleId"] for result in log["results"]] == ["toolchain"]
    assert "toolchain" in [rule["id"] for rule in log["tool"]["driver"]["rules"]]


def test_no_tool_runs_without_the_flag(run, tmp_path):
    folder = fake_tool(tmp_path / "bin", "mlir-opt", REJECTS).parent
    assert run("check", "-", "--toolchain", folder, stdin=WRONG).status == 0


def test_a_missing_tool_is_reported_once_beside_our_own_findings(run):
    files = {"a.mlir": UNDEFINED, "b.mlir": WRONG}
    outcome = run("check", "--with-toolchain", "--format", "json", *files, files=files, environment={"PATH": ""})
    assert (outcome.status, findings(outcome)) == (2, [("a.mlir", 2, "undefined-value")])
    assert outcome.stderr.count("`mlir-opt` was not found on PATH") == 1


def test_a_tool_that_fails_does_not_pass_the_file(run, tmp_path):
    folder = fake_tool(tmp_path / "bin", "mlir-opt", "sys.exit('no such library')").parent
    outcome = run("check", "-", "--with-toolchain", "--toolchain", folder, stdin=WRONG)
    assert outcome.status == 2
    assert "-: not verified by the toolchain: mlir-opt failed: no such library" in outcome.stderr
