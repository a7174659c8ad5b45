"""Compares two texts by line. `difflib` alone takes seconds on IR, where most lines come many times."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from omp_acc_lsp.text.spans import Edit, Span, common_ends, trimmed

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_CONTEXT = 3
# This limits old lines times new lines. A larger range with no unique line in common is replaced as a whole.
_MAX_PAIRS = 250_000


class LineRanges(NamedTuple):
    """Corresponding lines of the old and the new text, counted from 0. Either range may be empty."""

    old: range
    new: range


def all_lines(old: Sized, new: Sized) -> LineRanges:
    return LineRanges(range(len(old)), range(len(new)))


def lines_of(text: str) -> list[str]:
    """Splits a text into lines that keep their line breaks."""
    return _LINE.findall(text)


def changes_between(old: Sequence[str], new: Sequence[str], within: LineRanges | None = None) -> list[LineRanges]:
    """Returns the changed lines in order, by patience diff. An unchanged line lies between any two changes."""
    found: list[LineRanges] = []
    pending = [within or all_lines(old, new)]
    while pending:
        ranges = _trimmed(old, new, pending.pop())
        if not ranges.old and not ranges.new:
            continue
        if anchors := _anchors(old, new, ranges):
            starts = [(ranges.old.start, ranges.new.start), *((i + 1, j + 1) for i, j in anchors)]
            stops = [*anchors, (ranges.old.stop, ranges.new.stop)]
            gaps = zip(reversed(starts), reversed(stops), strict=True)
            pending += (LineRanges(range(i, k), range(j, m)) for (i, j), (k, m) in gaps if i < k or j < m)
        else:
            found += _matched(old, new, ranges)
    return found


def _trimmed(old: Sequence[str], new: Sequence[str], ranges: LineRanges) -> LineRanges:
    head, tail = common_ends(old[ranges.old.start : ranges.old.stop], new[ranges.new.start : ranges.new.stop])
    return LineRanges(*(lines[head : len(lines) - tail] for lines in ranges))


def _unique(lines: Sequence[str], where: range) -> dict[str, int]:
    counts = Counter(lines[where.start : where.stop])
    return {lines[index]: index for index in where if counts[lines[index]] == 1}


def _anchors(old: Sequence[str], new: Sequence[str], ranges: LineRanges) -> list[tuple[int, int]]:
    """Returns the longest sequence of lines that occur once on each side, and in the same order on both."""
    in_new = _unique(new, ranges.new)
    pairs = [(index, in_new[line]) for line, index in _unique(old, ranges.old).items() if line in in_new]
    ends: list[int] = []  # the lowest new line that ends a run of each length
    lengths = []
    for _, line in pairs:
        lengths.append(length := bisect_left(ends, line))
        ends[length : length + 1] = [line]
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _matched(old: Sequence[str], new: Sequence[str], ranges: LineRanges) -> list[LineRanges]:
    if not 1 < len(ranges.old) * len(ranges.new) <= _MAX_PAIRS:
        return [ranges]
    matcher = SequenceMatcher(None, [old[i] for i in ranges.old], [new[j] for j in ranges.new], autojunk=False)
    return [LineRanges(ranges.old[i:k], ranges.new[j:m]) for tag, i, k, j, m in matcher.get_opcodes() if tag != "equal"]


def with_unchanged(changes: Iterable[LineRanges], old: Sized, new: Sized) -> Iterator[tuple[LineRanges, LineRanges]]:
    """Yields each run of unchanged lines with the change after it. The change after the last run is empty."""
    i = j = 0
    for change in (*changes, LineRanges(range(len(old), len(old)), range(len(new), len(new)))):
        yield LineRanges(range(i, change.old.start), range(j, change.new.start)), change
        i, j = change.old.stop, change.new.stop


def hunks_between(before: str, after: str) -> str:
    """Returns the body of a unified diff of two whole texts."""
    old, new = lines_of(before), lines_of(after)
    return hunks(old, new, changes_between(old, new), all_lines(old, new))


def hunks(old: Sequence[str], new: Sequence[str], changes: Sequence[LineRanges], within: LineRanges) -> str:
    """Returns the body of a unified diff. Its context stays `within` the lines that were compared."""
    groups: list[list[LineRanges]] = []
    for change in changes:
        if not groups or change.old.start - groups[-1][-1].old.stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
    lines = (line for group in groups for line in _hunk(old, new, group, within))
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _hunk(old: Sequence[str], new: Sequence[str], changes: Sequence[LineRanges], within: LineRanges) -> Iterator[str]:
    def extent(first: range, last: range) -> str:
        start, length = first.start - above, last.stop + below - first.start + above
        return f"{start + 1}" if length == 1 else f"{start + bool(length)},{length}"

    first, last = changes[0], changes[-1]
    above = min(_CONTEXT, first.old.start - within.old.start)
    below = min(_CONTEXT, within.old.stop - last.old.stop)
    yield f"@@ -{extent(first.old, last.old)} +{extent(first.new, last.new)} @@\n"
    position = first.old.start - above
    for change in changes:
        yield from (f" {line}" for line in old[position : change.old.start])
        yield from (f"-{old[index]}" for index in change.old)
        yield from (f"+{new[index]}" for index in change.new)
        position = change.old.stop
    yield from (f" {line}" for line in old[position : position + below])


def edits_between(before: str, after: str) -> list[Edit]:
    """Returns edits that turn `before` into `after`, without the unchanged start and end of each changed line."""
    old, new = lines_of(before), lines_of(after)
    starts = [0, *accumulate(map(len, old))]
    edits = []
    for change in changes_between(old, new):
        is_line_for_line = len(change.old) == len(change.new)
        parts = [LineRanges(range(i, i + 1), range(j, j + 1)) for i, j in zip(*change, strict=False)]
        for part in parts if is_line_for_line else [change]:
            span = Span(starts[part.old.start], starts[part.old.stop])
            edits.append(trimmed(Edit(span, "".join(new[part.new.start : part.new.stop])), before))
    return [edit for edit in edits if edit.text or edit.span.start < edit.span.end]
