"""The settings and fixtures of the whole suite."""

import logging

import pytest
from hypothesis import HealthCheck, settings

from omp_acc_lsp.analysis import check_results

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_internal_error(caplog):
    """Fails a test in which a rule raised. The verifier only logs that, which could pass for a clean result."""
    check_results.failed_rules.clear()
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not [record.exc_text for record in errors if record.name.startswith("omp_acc_lsp")]
