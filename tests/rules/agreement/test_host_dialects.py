"""Compares our errors in the host dialects with the real verifier's."""

import pytest

from rules.agreement import host_sweeps
from support.marks import findings


def assert_agrees(tally, caught):
    assert [case[:2] for case in tally.false_errors] == []
    assert min(tally.accepted, tally.refused) > 5
    assert tally.caught >= caught, [case[:2] for case in tally.misses]


@pytest.mark.xdist_group("host_dialects")
@pytest.mark.parametrize("kind", host_sweeps.KINDS)
def test_valid_modules_are_clean_in_both_forms(kind):
    custom = host_sweeps.modules(kind)
    for text in [*custom, *host_sweeps.in_generic_form(host_sweeps.small_modules(kind))]:
        assert [(d.code, d.message) for d in findings(text)] == []


@pytest.mark.slow
@pytest.mark.xdist_group("host_dialects")
@pytest.mark.parametrize("kind", host_sweeps.KINDS)
def test_on_mutants(kind):
    assert_agrees(host_sweeps.on_mutants(kind, count=100, seed=1), caught=0.92)


@pytest.mark.slow
@pytest.mark.xdist_group("host_dialects")
def test_on_retyped_ops():
    assert_agrees(host_sweeps.on_retyped_ops(count=300, seed=1), caught=0.92)
