"""With made-up rules, so that fixes can overlap, follow from each other and never end."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting import fixing
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity, safe_if
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span, apply_edits


@pytest.fixture
def fixed(monkeypatch):
    def fixed(text, replacements, is_safe=True):
        def shown(analysis, _):
            edits = sorted(
                Edit(Span(*match.span()), new)
                for old, new in replacements.items()
                for match in re.finditer(old, analysis.buffer.text)
            )
            return [
                Diagnostic(e.span, Severity.ERROR, "", "", fixes=(QuickFix("", (e,), safe_if(is_safe)),)) for e in edits
            ]

        monkeypatch.setattr(fixing, "shown", shown)
        analysis = Analysis(text)
        result = fixing.fix_all(analysis, Settings())
        assert analysis.buffer.text == text
        if result:
            assert apply_edits(text, [result.edit]) == result.analysis.buffer.text
        return result and result.analysis.buffer.text

    return fixed


def test_fixes_that_follow_from_others_make_one_edit(fixed):
    assert fixed("- x a - b -", {"a": "cc", "b": "", "x(?= cc)": "y"}) == "- y cc -  -"


def test_of_overlapping_fixes_the_first_wins(fixed):
    assert fixed("abc", {"ab": "x", "bc": "y"}) == "xc"


def test_fixes_that_never_end_are_cut_off(fixed):
    assert fixed("a", {"a": "b", "b": "a"}) in ("a", "b")


def test_a_guess_is_not_applied(fixed):
    assert fixed("a", {"a": "b"}, is_safe=False) is None


def test_a_fix_that_would_lose_a_comment_is_not_applied(fixed):
    assert fixed("a // why\nb", {"a.*\n": ""}) is None
    assert fixed('a "//"\nb', {"a.*\n": ""}) == "b"


@pytest.mark.parametrize(
    ("text", "edit", "result"),
    [
        ("a\r\nb", Edit(Span(2, 2), "\nx"), "a\r\nx\r\nb"),
        ("a\r\nb", Edit(Span(4, 4), " \nx\n"), "a\r\nb\r\nx\r\n"),
        ("a\r\nb\r\nc", Edit(Span(2, 5), ""), "a\r\nc"),
        ("a\rb", Edit(Span(2, 2), "x\n"), "a\rx\rb"),
        ("a", Edit(Span(1, 1), "\nx"), "a\nx"),
        ("\ufeffa\n", Edit(Span(0, 0), "x\n"), "\ufeffx\na\n"),
    ],
)
def test_an_edit_takes_the_line_breaks_of_its_document(text, edit, result):
    assert apply_edits(text, fixing.edits_of(QuickFix("", (edit,)), Buffer(text))) == result
