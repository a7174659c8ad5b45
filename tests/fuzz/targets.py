"""What can be fuzzed."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from fuzz.analyses import check_analysis, check_edits
from fuzz.directives import any_directive, check_directive, mistyped
from fuzz.requests import check_requests
from fuzz.rewrites import check_actions, check_passes
from fuzz.texts import any_text, damaged, nearly_valid_text, valid_text
from omp_acc_lsp.syntax.parser import reparsing


class Target(NamedTuple):
    generate: Callable[[Random], str]
    mutate: Callable[[str, Random], str]
    check: Callable[[str, Random], None]

    def text(self, seed, number):
        return self.generate(Random(f"{seed} {number}"))

    def run(self, text):
        """The text seeds all that is chosen about it, so a failure can be reproduced from the text alone."""
        random = Random(text)
        # Small modules then take the paths that are meant for long functions.
        with patch.object(reparsing, "MIN_REPARSED_LENGTH", random.choice([0, 0, reparsing.MIN_REPARSED_LENGTH])):
            self.check(text, random)


def _either_text(random):
    return random.choice([any_text, nearly_valid_text])(random)


TARGETS = {
    "analysis": Target(_either_text, damaged, check_analysis),
    "edits": Target(valid_text, damaged, check_edits),
    "requests": Target(_either_text, damaged, check_requests),
    "actions": Target(_either_text, damaged, check_actions),
    "passes": Target(nearly_valid_text, damaged, check_passes),
    "directives": Target(any_directive, mistyped, check_directive),
}
