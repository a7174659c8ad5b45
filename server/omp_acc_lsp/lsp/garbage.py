"""When garbage is collected. Python's own collector is off, since its pauses grow with the open text.

The model has cycles, so what an edit replaces needs collecting. That is done between two pieces of work, and looks
only at recent objects: whenever many are alive, they are frozen. Those are looked at again only in a *sweep*, when
a good part of the text has been closed, or when there are about twice as many as the text accounts for.
"""

from __future__ import annotations

import gc

# Numbers of objects. A collection takes about a millisecond for 5,000.
_WORTH_COLLECTING = 5_000
_MOST_RECENT = 20_000
_LEAST_SWEPT = 300_000
# Compilers' output has about half as many.
_OBJECTS_PER_CHARACTER = 0.5
_LEAST_CHARACTERS_CLOSED = 50_000


class Collector:
    def __init__(self) -> None:
        self._recent = 0  # that survived the last collection
        self._frozen = 0  # at most: it is not known how many have died
        self._alive = 0  # at the last sweep
        self._most_characters = 0  # since then

    def tidy(self, characters: int) -> None:
        """`characters` are those of all open documents."""
        new = gc.get_count()[0]
        self._most_characters = max(self._most_characters, characters)
        is_much_closed = self._most_characters - characters > max(characters // 4, _LEAST_CHARACTERS_CLOSED)
        if is_much_closed or self._frozen > max(2 * self._alive, characters * _OBJECTS_PER_CHARACTER, _LEAST_SWEPT):
            self._sweep(characters)
        elif new > _MOST_RECENT:  # as after an opening, of which nearly all is alive
            self._freeze(self._recent + new)
        elif new > _WORTH_COLLECTING:
            gc.collect()
            self._recent = len(gc.get_objects())
            if self._recent > _MOST_RECENT:
                self._freeze(self._recent)

    def _freeze(self, objects: int) -> None:
        gc.freeze()
        self._frozen += objects
        self._recent = 0

    def _sweep(self, characters: int) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._frozen = self._alive = gc.get_freeze_count()
        self._recent, self._most_characters = 0, characters
