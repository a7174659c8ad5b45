"""The examples of the rules about comments do what the documentation says."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting import reference
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.lit.rules.catalog import lit_rules
from support import llvm

LIT_CODES = {rule.code for rule in lit_rules()}  # tests/lit gives their examples to FileCheck
EXAMPLES = [
    pytest.param(entry, id=entry.code)
    for entry in reference.entries()
    if entry.example and not entry.is_from_verifier and entry.code not in LIT_CODES
]


@pytest.mark.parametrize("entry", EXAMPLES)
@pytest.mark.also_with_llvm
def test_only_the_wrong_version_breaks_the_rule(entry):
    wrong, right = (shown(Analysis(entry.version(sign)), Settings()) for sign in "-+")
    assert ([(d.code, d.severity) for d in wrong], right) == ([(entry.code, entry.severity)], [])
    assert f"\n## {entry.code}\n" in reference.markdown()
    llvm.assert_verifier("accepts", entry.version("+"), "--verify-diagnostics")
