"""The text of a top-level op, and what remains of it without the things that only the printer decides."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from hashlib import sha1

from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, symbol_path

# In these patterns each alternative starts with a plain character, since `re` then skips other text far faster.
# Splitting at this one puts each string, value and block name at an odd index.
NAMES = re.compile(rf"({QUOTED}|%[\w$.-]++|\^[\w$.-]++)")

_PARENTHESES = rf'\((?:[^()"\n]++|{QUOTED}|' * 24 + "(?!)" + r")*+\)" * 24
_LOCATION = re.compile(rf"({QUOTED}| loc{_PARENTHESES})")
# `--mlir-pretty-debuginfo` prints locations without `loc`. These are the usual ones.
_PLACE = r'(?:[^\s"(),<>\[\]]+:\d+:\d+(?: to \d*:\d+)?|\[unknown\]|#loc\d*)'
_PRETTY_LOCATION = re.compile(
    rf"({QUOTED}| (?:{_PLACE}|{QUOTED}\({_PLACE}\)|\[{_PLACE}(?:, {_PLACE})*\])(?![^,)\r\n]))"
)
_PRETTY_END = re.compile(r"(?::\d+:\d+(?: to \d*:\d+)?|\[unknown\]|#loc\d*)\]*\Z")
_BLOCK_COMMENT = re.compile(r":[ \t]+// (?:pred|\d+ preds|no pred).*")
_COMMENT = re.compile(r' // [^"\n]*+(?!")')
_ALIAS_USE = re.compile(rf"{QUOTED}|#[\w$-]++(?![.<])|![\w$-]++(?![.<])")
_SYMBOL = re.compile(rf"{QUOTED}|{SYMBOL_NAME}")
_DISTINCT = re.compile(r"distinct\[\d+\]")
# Where the name of an attribute is implied, the printer leaves it out, unless the attribute has an alias.
_IMPLIED_NAME = re.compile(r"= #\w+\.[\w.]+(?=<)")
_OP = re.compile(r'\n[ \t]*+(?:%[^=\n]*+= )?+"?([A-Za-z_][\w$.]*+)')
_IN_DEFAULT_DIALECT = {
    **{name: f"func.{name}" for name in ("return", "call", "call_indirect", "constant")},
    **{name: f"builtin.{name}" for name in ("module", "unrealized_conversion_cast")},
}
# Aliases of debug information refer to each other, and would grow exponentially.
_LONGEST_EXPANSION = 20_000


def digest(text: str) -> bytes:
    return sha1(text.encode(errors="replace"), usedforsecurity=False).digest()


def without_locations(text: str) -> str:
    return _replacing_locations(text, "")


def with_blank_locations(text: str) -> str:
    """Replaces each location with spaces, so that no offset changes."""
    return _replacing_locations(text, " ")


def has_pretty_locations(text: str) -> bool:
    """Returns whether an op ends with a location as `--mlir-pretty-debuginfo` prints it."""
    return _PRETTY_END.search(text[-40:]) is not None


def _replacing_locations(text: str, filler: str) -> str:
    is_pretty = has_pretty_locations(text)
    if not is_pretty and " loc(" not in text:
        return text
    parts = (_PRETTY_LOCATION if is_pretty else _LOCATION).split(text)
    parts[1::2] = [part if part[0] == '"' else filler * len(part) for part in parts[1::2]]
    return "".join(parts)


def without_names(text: str) -> str:
    """Replaces the name of each value and block with `%`."""
    parts = NAMES.split(text)
    parts[1::2] = (name if name[0] == '"' else "%" for name in parts[1::2])
    return "".join(parts)


def op_name_on(line: str) -> str | None:
    """Returns the full name of the op that starts on a line, if one does."""
    match = _OP.match(f"\n{line}")
    return _full_name(match[1]) if match else None


def _full_name(written: str) -> str | None:
    return written if "." in written else _IN_DEFAULT_DIALECT.get(written)


def symbols_in(text: str) -> list[str]:
    found = dict.fromkeys(_SYMBOL.findall(text)) if "@" in text else {}
    return [symbol_path(token)[0] for token in found if token[0] == "@"]


class Aliases:
    """The aliases that a section defines."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self._expansions: dict[str, str] = {}

    @cached_property
    def values(self) -> dict[str, str]:
        return {name: value for name, _, value in (line.partition(" = ") for line in self.text.split("\n")) if name}

    def expanded(self, text: str) -> str:
        """Replaces each alias with its value, as in a function that is printed alone."""
        if not self.text:
            return text
        if not self._expansions:
            # An alias is defined before those that use it, so this needs no recursion.
            for name, value in self.values.items():
                whole = "loc(?)" if value.startswith("loc(") else self._substituted(value)
                self._expansions[name] = (
                    whole if len(whole) <= _LONGEST_EXPANSION else f"{name[0]}{digest(whole).hex()}"
                )
        return self._substituted(text)

    def _substituted(self, text: str) -> str:
        return _ALIAS_USE.sub(lambda use: self._expansions.get(use[0], use[0]), text)

    def needed_by(self, text: str) -> str:
        """Returns the lines that define the aliases of a text, each after those that it uses."""
        found: set[str] = set()
        pending = [text] if self.text else []
        while pending:
            names = (self.values.keys() & _ALIAS_USE.findall(pending.pop())) - found
            found |= names
            pending += (self.values[name] for name in names)
        return "".join(f"{name} = {self.values[name]}\n" for name in sorted(found, key=self._order.__getitem__))

    @cached_property
    def _order(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.values)}


class Content:
    """A top-level op as it is printed. It has no position, so the sections that repeat it share one object."""

    def __init__(self, text: str, aliases: Aliases) -> None:
        self.text = text  # from the start of its first line
        self.aliases = aliases

    @property
    def unindented(self) -> str:
        """The text as if it were printed alone, and with LF."""
        text = self.text.replace("\r\n", "\n") if "\r" in self.text else self.text
        stripped = text.lstrip(" \t")
        return stripped.replace(f"\n{text[: len(text) - len(stripped)]}", "\n") if stripped != text else text

    @property
    def readable(self) -> str:
        """The same without locations and comments, which list a block's predecessors or a value's users."""
        return without_locations(_COMMENT.sub("", _BLOCK_COMMENT.sub(":", self.unindented)))

    @property
    def comparable(self) -> str:
        """The same without aliases. Only the names of its values and blocks still depend on the printer."""
        return _IMPLIED_NAME.sub("= ", _DISTINCT.sub("distinct[]", self.aliases.expanded(self.readable)))

    @cached_property
    def fingerprint(self) -> bytes:
        """This is equal for two texts of the same IR, however they are numbered and wherever they came from."""
        return digest(renumbered(self.comparable))

    @cached_property
    def op_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for written, count in Counter(_OP.findall(f"\n{self.text}")).items():
            if name := _full_name(written):
                counts[name] += count
        return counts

    @property
    def shapes(self) -> Counter[str]:
        return Counter(map(str.strip, without_names(self.comparable).split("\n")))

    @cached_property
    def mentions(self) -> list[str]:
        """The symbols that it names, also its own."""
        return symbols_in(self.text)

    @property
    def is_generic(self) -> bool:
        return self.text[:200].lstrip().startswith('"')

    @property
    def is_only_for_reading(self) -> bool:
        """Whether a flag has made the printer write what no parser reads: pretty locations, or `{...}` for a region."""
        return "{...}" in self.text or has_pretty_locations(self.text)

    @cached_property
    def outline(self) -> Content:
        """The first and the last line, which is the op with nothing in its region."""
        first, _, rest = self.text.partition("\n")
        return Content(first + "\n" + rest[rest.rfind("\n") + 1 :] if rest else first, self.aliases)

    @property
    def self_contained(self) -> str:
        """The text for use beside that of another section, whose aliases differ. It has no locations."""
        return self.aliases.expanded(without_locations(self.text))


def renumbered(text: str) -> str:
    """Numbers the values and blocks in the order in which they first appear."""
    parts = NAMES.split(text)
    names = parts[1::2]
    numbers = {name: name if name[0] == '"' else f"%{index}" for index, name in enumerate(dict.fromkeys(names))}
    parts[1::2] = map(numbers.__getitem__, names)
    return "".join(parts)
