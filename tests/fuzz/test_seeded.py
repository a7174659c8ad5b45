"""The first texts of each target. `python -m fuzz` goes on from here."""

import pytest

from fuzz.targets import TARGETS

pytestmark = pytest.mark.slow

_TEXTS = {"analysis": 100, "edits": 60, "requests": 50, "actions": 200, "passes": 150, "directives": 500}


@pytest.mark.parametrize("name", TARGETS)
def test_no_error_is_found(name):
    target = TARGETS[name]
    for number in range(_TEXTS[name]):
        text = target.text(0, number)
        try:
            target.run(text)
        except Exception as error:
            error.add_note(f"in text {number}: {text!r}")
            raise
