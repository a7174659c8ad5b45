"""Finds the enum of a host dialect whose cases may stand at a place, such as the predicates after `arith.cmpi`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

_INTRODUCTION = re.compile(r'(?<![\w.#%@])(?:([\w.]++)[ \t]++"?|(#?[\w.]++<)([\w, ]*+))\Z')
_MAX_DISTANCE = 200


class HostEnum(NamedTuple):
    noun: str
    after: Sequence[str]
    cases: Mapping[str, str]  # each with its description


@cache
def _enums() -> dict[str, HostEnum]:
    rows = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["enum"]
    return {introduction: HostEnum(**row) for row in rows for introduction in row["after"]}


def enum_at(text: str, start: int) -> HostEnum | None:
    """Returns the enum for a word that begins at `start`, without the cases that its list has before it."""
    found = _INTRODUCTION.search(text, max(start - _MAX_DISTANCE, 0), start)
    enum = _enums().get(found[1] or found[2]) if found else None
    if found is None or enum is None:
        return None
    written = re.findall(r"\w+", found[3] or "")
    return enum._replace(cases={case: about for case, about in enum.cases.items() if case not in written})
