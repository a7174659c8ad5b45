"""Uses a second core for a large text. A fork of this process starts at the end of the text, until the two meet.

Nobody waits for the fork, so if it is slow or fails, the work is done here as usual.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module

# With less to do, starting a second process takes longer than it saves.
MIN_CHARACTERS = 300_000


def is_worthwhile(characters: int) -> bool:
    return sys.platform == "linux" and characters >= MIN_CHARACTERS and len(os.sched_getaffinity(0)) > 1


def preload() -> None:
    """Imports the modules of this package, which are otherwise left until a large text needs them."""
    for name in ("parsing", "preparing", "verifying") if is_worthwhile(MIN_CHARACTERS) else ():
        import_module(f"{__name__}.{name}")
