"""Decides what braces mean when they do not balance.

Valid text may be indented in any way, so indentation is trusted only once a count of the whole chunk has shown that
braces are missing or left over. The op is then scanned again with a number of repairs to spend.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.text.lines import line_start


class MissingBracesError(Exception):
    """The op ran into the next declaration with regions still open."""

    def __init__(self, count: int) -> None:
        self.count = count


class BraceRepair:
    """Tracks the repairs for one top-level op. A positive `budget` counts missing `}`, and a negative one extra `}`."""

    def __init__(self, balance: Callable[[], int], budget: int = 0) -> None:
        self._balance = balance
        self._budget = budget
        self.is_repairing = budget != 0
        self.asked_for_balance = False
        self.saw_odd_closer = False
        self.saw_chance = False  # whether a `}` would have been assumed somewhere, had one been missing

    def balance(self) -> int:
        self.asked_for_balance = True
        return self._balance()

    def spend_closer(self) -> bool:
        """Assumes a `}` here if any is missing, and returns whether it did."""
        if self._budget <= 0:
            self.saw_chance = True
            return False
        self._budget -= 1
        return True

    @property
    def is_spent(self) -> bool:
        return self._budget == 0

    @property
    def has_surplus(self) -> bool:
        return self._budget < 0

    def spend_surplus(self) -> bool:
        """Skips a `}` or assumes a `{` here if there is an extra `}`, and returns whether it did."""
        if not self.has_surplus:
            return False
        self._budget += 1
        return True


def opens_unbraced_body(text: str, position: int, indent: int) -> bool:
    """Returns whether the lines from `position` on are indented under an op, and end in a `}` level with it."""
    if not (text[position] == "^" or lines.OP_START.match(text, position)):
        return False
    dedented = re.compile(rf"^[^\S\n]{{0,{indent}}}(?![\s^]|//)(.)", re.MULTILINE).search(text, position)
    if dedented is None or dedented[1] != "}" or len(dedented[0]) != indent + 1:
        return False
    return text[position] == "^" or position - line_start(text, position) > indent
