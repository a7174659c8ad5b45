"""Matches the lines of two states of an op. The names of values do not count, but what they are computed from does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from omp_acc_lsp.dumps.contents import NAMES, Content, op_name_on
from omp_acc_lsp.dumps.layout import opens_region
from omp_acc_lsp.dumps.states import State
from omp_acc_lsp.text.differences import LineRanges, changes_between, lines_of, with_unchanged
from omp_acc_lsp.text.spans import Span

_LOOKAHEAD = 100  # lines of both states together


class Name(NamedTuple):
    """A value or a block, identified by where it first appears. Sibling regions use the same spellings for others."""

    line: int
    position: int
    spelling: str


class Lines:
    """The lines of a state, described at several levels of detail."""

    def __init__(self, content: Content) -> None:
        self.texts = content.comparable.split("\n")
        self.names: list[list[Name]] = []
        self.shapes: list[str] = []  # the text without names and indentation
        self.operands: list[str] = []  # the shape, and those of the lines that define its operands
        self.trees: list[str] = []  # the same, all the way down
        self.ops = [op_name_on(text) or text.lstrip()[:1] for text in self.texts]
        visible: dict[str, Name] = {}
        regions: list[list[str]] = [[]]
        for number, text in enumerate(self.texts):
            text = text.lstrip()
            for spelling in regions.pop() if text.startswith("}") and len(regions) > 1 else ():
                del visible[spelling]
            outer = regions[-1]
            regions += [[]] * opens_region(text)
            parts = NAMES.split(text)
            names: list[Name] = []
            results = text.partition(" = ")[0].count("%") if text.startswith("%") else 0
            for index in range(1, len(parts), 2):
                if (spelling := parts[index])[0] != '"':
                    if spelling not in visible:
                        visible[spelling] = Name(number, len(names), spelling)
                        (outer if len(names) < results else regions[-1]).append(spelling)
                    names.append(visible[spelling])
                    parts[index] = "%"
            self.names.append(names)
            self.shapes.append(shape := "".join(parts))
            used = [name for name in names if name.line < number]
            self.operands.append(str(hash((shape, *((self.shapes[one.line], one.position) for one in used)))))
            self.trees.append(str(hash((shape, *((self.trees[one.line], one.position) for one in used)))))


class Alignment:
    """The pairs of lines that are the same op in two states."""

    def __init__(self, old: Content, new: Content) -> None:
        self.old, self.new = Lines(old), Lines(new)
        self.pairs = {0: 0}  # the new line of each old one
        self._taken: frozenset[int] = frozenset({0})  # new lines that are paired, though they may lie in a gap
        levels = [(self.old.trees, self.new.trees), (self.old.operands, self.new.operands)]
        levels += [(self.old.shapes, self.new.shapes), (self.old.ops, self.new.ops)]
        gaps = [LineRanges(range(1, len(self.old.texts)), range(1, len(self.new.texts)))]
        for level, (left, right) in enumerate(levels):
            gaps = [smaller for gap in gaps for smaller in self._pair_in_order(left, right, gap)]
            if level < 2:
                self._pair_moved(left, right)

    def _pair_in_order(self, left: Sequence[str], right: Sequence[str], gap: LineRanges) -> list[LineRanges]:
        """Pairs the equal lines of a gap that are still free, and returns the gaps that remain."""
        if not (gap.old and gap.new):
            return []
        old = [left[line] if line not in self.pairs else f"old {line}" for line in gap.old]
        new = [right[line] if line not in self._taken else f"new {line}" for line in gap.new]
        changes = [part for change in changes_between(old, new) for part in _narrowed(old, new, change)]
        for unchanged, _ in with_unchanged(changes, old, new):
            self.pairs.update((gap.old[i], gap.new[j]) for i, j in zip(*unchanged, strict=True))
        return [LineRanges(gap.old[a.start : a.stop], gap.new[b.start : b.stop]) for a, b in changes]

    def _pair_moved(self, left: Sequence[str], right: Sequence[str]) -> None:
        """Pairs the ops that moved, such as hoisted constants, with the first free one that is equal."""
        paired = set(self.pairs.values())
        free: dict[str, list[int]] = {}
        for line in reversed(range(len(right))):
            if line not in paired and "." in self.new.ops[line] and self.new.names[line]:
                free.setdefault(right[line], []).append(line)
        for line, key in enumerate(left):
            if line not in self.pairs and free.get(key):
                self.pairs[line] = free[key].pop()
        self._taken = frozenset(self.pairs.values())


def _narrowed(old: Sequence[str], new: Sequence[str], change: LineRanges) -> Iterator[LineRanges]:
    """Splits a long change at each nearest pair of equal lines. In repetitive code no line is unique to go by."""
    i, j, old_stop, new_stop = change.old.start, change.new.start, change.old.stop, change.new.stop
    while min(old_stop - i, new_stop - j) > 0 and len(change.old) + len(change.new) > _LOOKAHEAD:
        # Of two equally near pairs, the one that skips more of the longer side comes first.
        step = -1 if old_stop - i > new_stop - j else 1
        near = ((i + a, j + total - a) for total in range(_LOOKAHEAD) for a in range(total + 1)[::step])
        found = next(((k, m) for k, m in near if k < old_stop and m < new_stop and old[k] == new[m]), None)
        if found is None:
            break
        if found != (i, j):
            yield LineRanges(range(i, found[0]), range(j, found[1]))
        i, j = found[0] + 1, found[1] + 1
    yield LineRanges(range(i, old_stop), range(j, new_stop))


@lru_cache(4)
def aligned(old: Content, new: Content) -> Alignment:
    return Alignment(old, new)


class Match(NamedTuple):
    span: Span  # the first line of the op, without its indentation
    is_confident: bool


def counterpart(state: State, offset: int, other: State) -> Match | None:
    """Finds the op on the line at `offset` in another state of its symbol. Returns None if it is not there."""
    line = 0 if state.key.is_module else state.content.text.count("\n", 0, max(offset - state.span.start, 0))
    if line == 0:
        return Match(line_in(other, 0), is_confident=True)
    is_forward = state.section.index <= other.section.index
    alignment = aligned(state.content, other.content) if is_forward else aligned(other.content, state.content)
    here, there = (alignment.old, alignment.new) if is_forward else (alignment.new, alignment.old)
    pairs = alignment.pairs if is_forward else {new: old for old, new in alignment.pairs.items()}
    line = min(line, len(here.texts) - 1)
    if (found := pairs.get(line)) is None:
        # An op may have been merged with its twin, or cloned from it.
        is_twinned = "." in here.ops[line] and here.trees[line] in there.trees
        return Match(line_in(other, there.trees.index(here.trees[line])), False) if is_twinned else None
    # A match is beyond doubt if, at some level of detail, both states have equally many such lines.
    levels = [(here.trees, there.trees), (here.operands, there.operands), (here.shapes, there.shapes)]
    is_confident = any(
        own[line] == others[found] and own.count(own[line]) == others.count(own[line]) for own, others in levels
    )
    is_same_rank = here.ops.count(here.ops[line]) == there.ops.count(here.ops[line]) and (
        here.ops[:line].count(here.ops[line]) == there.ops[:found].count(here.ops[line])
    )
    return Match(line_in(other, found), is_confident or is_same_rank)


def line_in(state: State, line: int) -> Span:
    lines = lines_of(state.content.text)
    start = state.span.start + sum(map(len, lines[:line]))
    return Span(start + len(lines[line]) - len(lines[line].lstrip()), start + len(lines[line].rstrip()))
