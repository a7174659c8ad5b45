"""When garbage is collected. Python's own collector is off, since its pauses grow with the open text.

The model has cycles, so what an edit replaces needs collecting. That is done after a piece of work, and looks only
at recent objects: those that stay alive are frozen. So it takes time in proportion to that work.

Only a *sweep* looks at frozen objects. It is due when much text has been closed or replaced, and waits for a pause.
"""

from __future__ import annotations

import asyncio
import gc
import sys
from contextlib import suppress
from functools import _lru_cache_wrapper

# Numbers of objects. A collection takes about a millisecond for 2,000.
_FEW = 4_000
_MANY = 50_000
_OBJECTS_PER_CHARACTER = 1 / 7  # in compilers' output

_FEW_CHARACTERS = 50_000
_PAUSE_SECONDS = 2


class Collector:
    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._characters = 0
        # Since the last sweep:
        self._first_characters = self._most_characters = 0
        self._frozen = 0

    def collect(self, characters: int) -> None:
        """`characters` are those of all open documents."""
        self._characters, self._most_characters = characters, max(self._most_characters, characters)
        if self._timer:
            self._timer.cancel()
        if (new := gc.get_count()[0]) > _MANY:  # as after an opening, of which nearly all is alive
            self._freeze(new)
        elif new > _FEW:
            gc.collect()
            if (alive := len(gc.get_objects())) > 4 * new:
                self._freeze(alive)
        if self._is_much_closed and not characters:
            self._sweep()
        elif self._is_much_closed or self._is_replaced(0.25):
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._sweep)

    @property
    def _is_much_closed(self) -> bool:
        return self._most_characters - self._characters > max(self._characters // 4, _FEW_CHARACTERS)

    def _is_replaced(self, share: float) -> bool:
        """Of the model. What was frozen, and is not accounted for by more text, has taken the place of something."""
        replaced = self._frozen - max(self._characters - self._first_characters, 0) * _OBJECTS_PER_CHARACTER
        return replaced > share * (self._characters * _OBJECTS_PER_CHARACTER + _MANY)

    def _freeze(self, objects: int) -> None:
        if self._is_replaced(0.5):  # memory is bounded even if no pause comes
            self._sweep()
        else:
            gc.freeze()
            self._frozen += objects

    def _sweep(self) -> None:
        gc.unfreeze()
        gc.collect()
        is_mostly_closed = self._most_characters > 2 * self._characters
        if is_mostly_closed:
            _clear_caches()
        gc.collect()  # again, for the values of weak dictionaries whose keys the first has freed
        if is_mostly_closed:
            _trim_heap()
        gc.freeze()
        self._first_characters = self._most_characters = self._characters
        self._frozen = 0


def _clear_caches() -> None:
    """Python returns memory only by the megabyte, and their entries are strewn over all of it."""
    for each in gc.get_objects():
        if type(each) is _lru_cache_wrapper and each.cache_info().maxsize:  # one without a bound may be a registry
            each.cache_clear()


def _trim_heap() -> None:
    """glibc keeps what is freed until it is asked."""
    if sys.platform == "linux":
        with suppress(ImportError, AttributeError):
            import ctypes

            ctypes.CDLL(None).malloc_trim(0)
