"""Each rule's example does what the documentation says, for us and for LLVM."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting import reference
from omp_acc_lsp.analysis.reporting.catalog import all_rules
from support import llvm
from support.marks import findings
from support.tools import ROOT

EXAMPLES = [
    pytest.param(entry, id=entry.code) for entry in reference.entries() if entry.example and entry.is_from_verifier
]


def release_of(entry):
    """An example is for the default release, unless it has the syntax of another."""
    return Analysis(entry.version("+")).release.number


def test_the_page_is_up_to_date():
    assert (ROOT / "docs/rules.md").read_text() == reference.markdown()


def test_every_rule_of_the_verifier_has_an_example():
    assert [entry.code for entry in reference.entries() if entry.is_from_verifier and not entry.example] == [
        "limit-exceeded"
    ]


def test_every_code_is_documented_once():
    assert sorted(rule.code for rule in all_rules() if rule.documentation) == sorted(
        {rule.code for rule in all_rules()}
    )


@pytest.mark.parametrize("entry", EXAMPLES)
def test_the_wrong_version_breaks_this_rule_alone(entry):
    found = [d for d in Analysis(entry.version("-")).diagnostics if d.severity != "hint" or d.code == entry.code]
    assert {(d.code, d.severity) for d in found} == {(entry.code, entry.severity)}, [d.message for d in found]


@pytest.mark.parametrize("entry", EXAMPLES)
def test_the_right_version_is_clean(entry):
    assert findings(entry.version("+"), release_of(entry)) == []
    assert entry.code not in [d.code for d in Analysis(entry.version("+")).diagnostics]


@pytest.mark.parametrize("entry", EXAMPLES)
def test_llvm_refuses_exactly_the_errors(entry):
    right = llvm.verify(entry.version("+"), release=release_of(entry))
    assert right.outcome == "accepts", right.stderr
    assert (llvm.verify(entry.version("-"), release=release_of(entry)).outcome != "accepts") == (
        entry.severity == "error"
    )
