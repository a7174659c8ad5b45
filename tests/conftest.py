import logging

import pytest
from hypothesis import HealthCheck, settings

from omp_acc_lsp.analysis import check_results

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def no_rule_fails(caplog):
    """The verifier logs a fault of its own and goes on, which must not pass for silence."""
    check_results._failed_rules.clear()
    yield
    faults = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not [record.exc_text for record in faults if record.name.startswith("omp_acc_lsp")]
