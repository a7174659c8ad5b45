"""Collects garbage between pieces of work. Python's automatic collection is off.

Measured in CPU time on 100,000 lines of flang's output: with Python's default thresholds, opening takes 4.7 s instead
of 2.4 s, and the slowest of 300 keystrokes 800 ms instead of 56 ms. Higher thresholds make opening as fast, but that
keystroke still takes 150 ms, and closing the file frees nothing.

The IR has cycles, so what an edit replaces needs collecting. Objects that stay alive are frozen with `gc.freeze`, so
that a collection scans only recent ones. A full collection, which scans the frozen objects too, is due when much text
has been closed or replaced, and waits for a pause.
"""

from __future__ import annotations

import asyncio
import gc

# These count new objects. A collection takes about a millisecond for 2,000.
_MIN_TO_COLLECT = 4_000
_MAX_TO_COLLECT = 50_000
_OBJECTS_PER_CHARACTER = 1 / 7  # in compilers' output

_MIN_CLOSED_CHARACTERS = 50_000
_PAUSE_SECONDS = 2


def collect_recent() -> None:
    """Frees what a long piece of work has dropped, which would otherwise pile up and then be frozen."""
    if gc.get_count()[0] > _MAX_TO_COLLECT:
        gc.collect(0)


class Collector:
    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._characters = 0
        self._survivors = 0  # the objects that are taken to be alive, and are not frozen yet
        # Since the last full collection:
        self._first_characters = self._peak_characters = 0
        self._frozen = 0

    def collect(self, characters: int) -> None:
        """Collects if that is due. `characters` is the total size of the open documents."""
        self._characters, self._peak_characters = characters, max(self._peak_characters, characters)
        if self._timer:
            self._timer.cancel()
        if (new := gc.get_count()[0]) > _MAX_TO_COLLECT:  # as after didOpen, whose objects nearly all survive
            self._survivors += new
            self._freeze()
        elif new > _MIN_TO_COLLECT:
            # This is an estimate, because `gc.get_objects` would break a tuple that a worker is still building.
            self._survivors += max(new - gc.collect(), 0)
            if self._survivors > 4 * new:
                self._freeze()
        if self._is_much_closed and not characters:
            self._collect_all()
        elif self._is_much_closed or self._is_replaced(0.25):
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._collect_all)

    @property
    def _is_much_closed(self) -> bool:
        return self._peak_characters - self._characters > max(self._characters // 4, _MIN_CLOSED_CHARACTERS)

    def _is_replaced(self, share: float) -> bool:
        """Estimates whether that share of the IR is garbage, from the frozen objects that new text cannot explain."""
        replaced = self._frozen - max(self._characters - self._first_characters, 0) * _OBJECTS_PER_CHARACTER
        return replaced > share * (self._characters * _OBJECTS_PER_CHARACTER + _MAX_TO_COLLECT)

    def _freeze(self) -> None:
        if self._is_replaced(0.5):  # memory is bounded even if no pause comes
            self._collect_all()
        else:
            gc.freeze()
            self._frozen += self._survivors
            self._survivors = 0

    def _collect_all(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.collect()  # again, for the values of weak dictionaries whose keys the first has freed
        gc.freeze()
        self._first_characters = self._peak_characters = self._characters
        self._frozen = self._survivors = 0
