"""How many columns a text takes in each position encoding, for text that is in no open document's buffer."""

from __future__ import annotations

from collections.abc import Callable

WIDTHS: dict[str, Callable[[str], int]] = {
    "utf-8": lambda text: len(text.encode("utf-8", "replace")),
    "utf-16": lambda text: len(text.encode("utf-16-le", "replace")) // 2,
    "utf-32": len,
}
