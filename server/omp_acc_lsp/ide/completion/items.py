"""Defines completion items, and renders them as snippets or as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from omp_acc_lsp.text.spans import Edit, Span

# With more of the user's names than this, the list is truncated, and the editor requests it again at each keystroke.
MAX_NAMES = 100
MAX_DETAIL_LENGTH = 80

_T = TypeVar("_T")


class Kind(Enum):
    OP = auto()
    CONSTRUCT = auto()
    CLAUSE = auto()
    KEYWORD = auto()
    CASE = auto()
    VALUE = auto()
    TYPE = auto()
    SYMBOL = auto()
    BLOCK = auto()
    ALIAS = auto()
    ATTRIBUTE = auto()


class Placeholder(NamedTuple):
    """A part for the user to fill in. Placeholders that have the same name are filled in together."""

    default: str
    choices: tuple[str, ...] = ()
    name: str = ""


# This marks the final position of the cursor.
END = Placeholder("", name="the end")

Template: TypeAlias = tuple[str | Placeholder, ...]


class Completion(NamedTuple):
    label: str
    kind: Kind
    template: Template = ()  # the text to insert; if it is empty, the label is inserted
    detail: str = ""
    documentation: str = ""  # in Markdown
    filter_text: str = ""  # what the typed word is matched with, if not the label
    other_edits: tuple[Edit, ...] = ()
    source_name: str = ""  # the variable behind a value, shown beside the label

    @property
    def has_placeholders(self) -> bool:
        return any(isinstance(part, Placeholder) for part in self.template)

    def plain_text(self, line_break: str = "\n") -> str:
        """Returns the text with each placeholder's default.

        `line_break` includes the indentation of the current line.
        """
        text = "".join(part if isinstance(part, str) else part.default for part in self.template) or self.label
        return line_break.join(line for line in text.split("\n") if line.strip())

    def snippet(self) -> str:
        """Returns the text in LSP's snippet syntax. The editor indents it."""
        numbers: dict[str | int, int] = {END.name: 0}
        parts = []
        for index, part in enumerate(self.template or (self.label,)):
            if isinstance(part, str):
                parts.append(_escaped(part, r"\\$"))  # outside a placeholder, `}` is only text
                continue
            number = numbers.setdefault(part.name or index, len(numbers))
            if len(part.choices) > 1:
                parts.append(f"${{{number}|" + ",".join(_escaped(one, r"\\,|") for one in part.choices) + "|}")
            else:
                parts.append(f"${{{number}:" + _escaped(part.default, r"\\$}") + "}" if part.default else f"${number}")
        return "".join(parts)


class Completions(NamedTuple):
    span: Span  # the text that each item replaces
    items: list[Completion]  # the most likely first
    is_incomplete: bool = False
    line_break: str = "\n"  # as the file has it, with the indentation of the cursor's line


def _escaped(text: str, special: str) -> str:
    return re.sub(f"[{special}]", r"\\\g<0>", text)


def shortlist(named: Iterable[tuple[str, _T]], typed: str) -> list[tuple[str, _T]]:
    """Returns all names if they are few. Otherwise it returns up to `MAX_NAMES + 1` that have the typed characters."""
    rest = iter(named)
    found = list(islice(rest, MAX_NAMES + 1))
    if len(found) <= MAX_NAMES:
        return found
    has_typed = re.compile("".join(f"[^{char}]*+{char}" for char in map(re.escape, typed)), re.IGNORECASE).match
    matching = [pair for pair in found if has_typed(pair[0])]
    return matching + list(islice((pair for pair in rest if has_typed(pair[0])), MAX_NAMES + 1 - len(matching)))
