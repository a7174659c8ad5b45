"""Input that nobody means, each in a process with a cap on its memory and its processor time."""

import json
import resource
import subprocess
from random import Random

import pytest

from benchmarks.bad_inputs import bad_inputs
from benchmarks.measuring import Effort
from omp_acc_lsp.analysis import verifier
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN, shown
from omp_acc_lsp.syntax import limits
from omp_acc_lsp.text.spans import Edit, Span
from support.tools import PRODUCT

BAD_INPUTS = {one.name: one.text for one in bad_inputs(Effort())}
# A step that is quadratic or exponential at these sizes takes hours.
CAPS = {resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CPU: 90}


def checked_under_caps(file):
    def cap():
        for kind, most in CAPS.items():
            resource.setrlimit(kind, (most, most))

    return subprocess.run([*PRODUCT, "check", "--format=json", file], capture_output=True, text=True, preexec_fn=cap)


def messages(analysis):
    return [(one.code, one.message) for one in shown(analysis, Settings())]


@pytest.mark.parametrize("name", BAD_INPUTS)
@pytest.mark.slow
def test_bad_input_gets_few_and_short_diagnostics(name, tmp_path):
    (file := tmp_path / "bad.mlir").write_text(BAD_INPUTS[name])
    done = checked_under_caps(file)
    found = json.loads(done.stdout)
    is_valid = "valid" in name or name.endswith(("nested modules", "10,000 aliases"))
    assert (done.returncode, done.stderr, bool(found)) == (int(not is_valid), "", not is_valid)
    assert len(found) <= MAX_SHOWN
    assert all(len(one["message"]) < 300 and len(one["related"]) < 20 for one in found)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (file := tmp_path / "huge.mlir").open("wb") as stream:
        stream.truncate(4 << 30)
    done = checked_under_caps(file)
    assert (done.returncode, done.stderr) == (
        2,
        f"omp-acc-lsp: {file}: it is larger than 200 MB, which is the most that is read\n",
    )


@pytest.mark.parametrize(
    ("limit", "addition", "message"),
    [
        ("MAX_CHARACTERS", " " * 100, "the file has more than 100 characters, so it is not checked"),
        ("MAX_LINES", "\n" * 100, "the file has more than 100 lines, so it is not checked"),
        ("MAX_TOKENS_ON_LINE", "," * 101, "this line has more than 100 tokens, so the file is not checked"),
    ],
)
def test_an_edit_past_a_limit_is_refused_until_it_is_undone(limit, addition, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 100)
    analysis = Analysis("omp.barier\n")
    before = messages(analysis)
    analysis.edit(Edit(Span(11, 11), addition))
    assert messages(analysis) == [("limit-exceeded", message)]
    analysis.edit(Edit(Span(0, 0), "\n"))
    assert messages(analysis) == [("limit-exceeded", message)]
    analysis.edit(Edit(Span(12, 12 + len(addition)), ""))
    assert messages(analysis) == before != []


def test_errors_are_shown_before_hints_and_a_note_says_that_there_are_more():
    unused = "".join(f"omp.critical.declare @lock{number}\n" for number in range(MAX_SHOWN + 10))
    codes = [code for code, _ in messages(Analysis(unused + "omp.barier\n"))]
    assert codes == ["unused-declaration"] * (MAX_SHOWN - 2) + ["limit-exceeded", "unknown-op"]


def functions_with_errors(count):
    return "".join(f"func.func @f{number}() {{ omp.flush(%v : i32) return }}\n" for number in range(count))


@pytest.mark.slow
@pytest.mark.parametrize("separator", ["\n", "\n// -----\n"])
def test_verification_stops_soon_after_the_errors_that_are_shown(separator):
    analysis = Analysis(functions_with_errors(verifier.MAX_ERRORS + 100).replace("\n", separator))
    codes = [code for code, _ in messages(analysis)]
    assert codes == ["undefined-value"] * (MAX_SHOWN - 1) + ["limit-exceeded"]
    assert len(analysis.diagnostics) == verifier.MAX_ERRORS


def test_errors_that_are_turned_off_hide_no_others(monkeypatch):
    monkeypatch.setattr(verifier, "MAX_ERRORS", 5)
    analysis = Analysis(functions_with_errors(10) + "omp.barier\n")
    assert [one.code for one in shown(analysis, Settings(severities={"undefined-value": None}))] == ["unknown-op"]


@pytest.mark.slow
def test_the_limit_of_errors_falls_after_edits_where_it_would_in_a_fresh_analysis(monkeypatch):
    monkeypatch.setattr(verifier, "MAX_ERRORS", 3)
    random, analysis, lines, cut_short = Random(0), Analysis(""), [], 0
    choices = ["// -----", "omp.oops", "module { omp.oops }", "omp.critical.declare @lock", "func.func private @g()"]
    choices += ["func.func @user() { omp.critical(@lock) { omp.terminator } return }"]
    for _ in range(300):
        index = random.randint(0, len(lines))
        added = [] if len(lines) > random.randint(4, 14) else [f"{random.choice(choices)}\n"]
        start, removed = len("".join(lines[:index])), slice(index, index + (not added))
        analysis.edit(Edit(Span(start, start + len("".join(lines[removed]))), "".join(added)))
        lines[removed] = added
        assert analysis.diagnostics == Analysis("".join(lines)).diagnostics
        cut_short += analysis.trial().lift_error_limit()
    assert 30 < cut_short < 270


@pytest.mark.slow
@pytest.mark.parametrize("frame", ["{}", "func.func @f() {{\n{}return\n}}\n"], ids=["top", "function"])
@pytest.mark.parametrize("op", ["omp.oops", '"acc.oops"() : () -> ()'])
def test_unknown_ops_count_towards_the_limit_of_syntax_errors(frame, op):
    text = frame.format(f"  {op}\n" * (limits.MAX_SYNTAX_ERRORS + 100))
    analysis = Analysis(text)
    stop = [one for one in shown(analysis, Settings()) if one.code == "limit-exceeded"][-1]
    assert text.count(op, 0, stop.span.start) == limits.MAX_SYNTAX_ERRORS


def test_results_that_are_too_many_to_model_are_unknown_and_not_wrong():
    text = "func.func @f() {\n  %many:500 = test.many\n  omp.flush(%many#499, %many#500 : !llvm.ptr, !llvm.ptr)\n  return\n}"
    assert messages(Analysis(text)) == [("undefined-value", "there is no `%many#500`: `%many` stands for 500 values")]
