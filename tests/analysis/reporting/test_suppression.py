import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown

IGNORE = "// omp-acc-lsp: ignore"


def seen(text):
    return [(d.code, text[slice(*d.span)]) for d in shown(Analysis(text), Settings())]


@pytest.mark.parametrize(
    "start",
    [
        f"omp.first {IGNORE} unknown-op\n",
        f"{IGNORE} unknown-op\r\nomp.first\r\n",
        f"{IGNORE} syntax-error, unknown-op -- it is new\n\n// CHECK: omp.first\nomp.first\n",
        f"omp.first // it is new {IGNORE} unknown-op\n",
    ],
)
def test_a_comment_silences_one_line(start):
    assert seen(f"{start}omp.second\n") == [("unknown-op", "omp.second")]


def test_a_comment_silences_only_its_rules_in_the_whole_file():
    text = f'omp.first\n// -----\n{IGNORE}-file unknown-op\nomp.second\n"a.b"(%x) : (i32) -> ()\n'
    assert seen(text) == [("undefined-value", "%x")]


def test_a_comment_on_an_op_covers_its_clauses_but_not_its_regions():
    text = f'{IGNORE} undefined-value\nomp.parallel\n  if(%a) {{\n  "a.b"(%x) : (i32) -> ()\n  omp.terminator\n}}\n'
    assert seen(text) == [("undefined-value", "%x")]


def test_a_string_is_no_comment():
    assert seen(f'"a.b"(%x) {{c = "{IGNORE} undefined-value "}} : (i32) -> ()') == [("undefined-value", "%x")]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("ignore unknwn-op", "there is no rule named `unknwn-op`; did you mean `unknown-op`?"),
        ("ignore", "`ignore` needs the code of a rule"),
        ("ignor unknown-op", "expected `ignore` or `ignore-file` after `omp-acc-lsp:`; did you mean `ignore`?"),
        ("", "expected `ignore` or `ignore-file` after `omp-acc-lsp:`"),
    ],
)
def test_a_wrong_comment_is_reported_and_silences_nothing(request_, message):
    wrong, error = shown(Analysis(f"// omp-acc-lsp: {request_}\nomp.first\n"), Settings())
    assert (wrong.code, wrong.message, error.code) == ("invalid-ignore", message, "unknown-op")
