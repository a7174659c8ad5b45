"""Compares our errors with the real verifier's, on mutants and on any folder of MLIR."""

import re

import pytest

from omp_acc_grammar.table import RELEASES
from support import differential
from support.fixtures import chunks, required_corpus

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("release", RELEASES)
def test_on_mutants(release):
    tally = differential.on_mutants(release, count=600, seed=release)
    assert [case[:2] for case in tally.false_errors] == []
    assert min(tally.accepted, tally.refused) > 50
    assert tally.caught >= 0.97, [case[:2] for case in tally.misses]


@pytest.mark.parametrize("release", RELEASES)
def test_on_a_corpus(release):
    labelled = {
        re.sub(r"//.*expected-(?:error|warning|note|remark).*", "", chunk): f"{file}, chunk {number}"
        for file in required_corpus()
        for number, chunk in enumerate(chunks(file.read_text(encoding="utf-8")))
    }
    assert labelled
    tally = differential.compare(labelled, release)
    print(f"LLVM {release}: {tally}")
    assert [case[:2] for case in tally.false_errors] == []
    assert tally.caught >= (0.99 if release >= 22 else 0.98), [case[:2] for case in tally.misses]
