"""On input that LLVM accepts, no safe fix changes the generic form."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import edits_of
from omp_acc_lsp.analysis.reporting.reference import entries
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.differential import refusals
from support.fixtures import chunks, fixture_chunks, required_corpus
from support.generators.mutants import Mutator
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

RELEASES = pytest.mark.parametrize("release", [20, 21, 22, 23])


def safely_fixed(text, release):
    """Returns the result of each safe fix alone. Neither comments nor settings hold a fix back here."""
    analysis = Analysis(text, release)
    fixes = [(found, fix) for found in analysis.diagnostics for fix in found.fixes if fix.is_safe]
    # A setting can make an error of a warning, so only the rule's own severity says what LLVM does.
    assert [fix.title for found, fix in fixes if found.severity is not Severity.ERROR] == []
    return [apply_edits(text, edits_of(fix, analysis.buffer)) for _, fix in fixes]


def check(texts, release):
    """Returns how many of the texts have a safe fix."""
    # Only 22 comes with flang.
    usable = (text for text in texts if release == 22 or not llvm.uses_fir(text))
    fixed = {text: results for text in usable if (results := safely_fixed(text, release))}
    if fixed and llvm_is_enabled():
        for text, is_refused in zip(fixed, refusals(list(fixed), release), strict=True):
            for result in () if is_refused else fixed[text]:
                assert llvm.generic_form(result, release) == llvm.generic_form(text, release), text
    return len(fixed)


@RELEASES
def test_the_fixtures_of_every_release(release):
    # What is valid for one release is an old spelling for a later one.
    count = check([chunk for own in (20, 21, 22, 23) for chunk in fixture_chunks(own)], release)
    assert count or release == 20


@RELEASES
def test_the_examples_of_the_rules(release):
    assert check([entry.version(sign) for entry in entries() for sign in "-+"], release)


@pytest.mark.slow
@RELEASES
def test_mutants(release):
    assert check(Mutator(fixture_chunks(release), release).mutants(100), release)


@RELEASES
@pytest.mark.only_with_llvm
@pytest.mark.slow
def test_the_corpus(release):
    texts = (chunk for file in required_corpus() for chunk in chunks(file.read_text(errors="replace")))
    check([re.sub(r"(?m)//\s*(?:RUN:|expected-).*", "", text) for text in texts], release)
