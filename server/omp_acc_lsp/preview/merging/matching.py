"""Finds out which of the user's statements each statement of the tool's result has come from."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

from omp_acc_lsp.ir.core import Block
from omp_acc_lsp.preview.merging.statements import LABEL, MODULE, Body, Named, Statement
from omp_acc_lsp.text.differences import changes_between, with_unchanged

Key = Callable[[Statement], str]


class Pairing:
    """Pairs the statements of two trees that are at the same position, and what those define."""

    def __init__(self, old: Body, new: Body, keys: Sequence[Key]) -> None:
        """Each of `keys` pairs some of what the keys before it have left over."""
        self.old_of: dict[Statement, Statement] = {}
        self.new_of: dict[Statement, Statement] = {}
        self.old_name_of: dict[Named, Named] = {}
        self._keys = keys
        self._pair_bodies(old, new)

    def _pair_definitions(self, old: Sequence[Named], new: Sequence[Named]) -> None:
        if len(old) == len(new):
            self.old_name_of.update(zip(new, old, strict=True))

    def _pair_bodies(self, old: Body, new: Body) -> None:
        for one, other in _aligned(old.statements, new.statements, self._keys):
            self.old_of[other], self.new_of[one] = one, other
            self._pair_definitions(one.defines, other.defines)
            self._pair_definitions(one.arguments, other.arguments)
            if len(one.bodies) == len(other.bodies):
                for bodies in zip(one.bodies, other.bodies, strict=True):
                    self._pair_bodies(*bodies)


def _aligned(
    old: Sequence[Statement], new: Sequence[Statement], keys: Sequence[Key]
) -> Iterator[tuple[Statement, Statement]]:
    if not (old and new and keys):
        return
    changes = changes_between([*map(keys[0], old)], [*map(keys[0], new)])
    for unchanged, (left, right) in with_unchanged(changes, old, new):
        yield from ((old[i], new[j]) for i, j in zip(*unchanged, strict=True))
        yield from _aligned(old[left.start : left.stop], new[right.start : right.stop], keys[1:])


def _value_numbers(top: Body) -> dict[Statement, str]:
    """Two ops have the same number if they have the same shape, and operands that are computed alike."""
    numbers: dict[Statement, str] = {}
    of_values: dict[Named, object] = {}
    for statement in (inner for outer in top.statements for inner in outer.walk()):
        operands = (of_values.get(target) for _, target in statement.references if not isinstance(target, Block))
        numbers[statement] = number = str(hash((statement.shape, *operands)))
        of_values |= {value: (number, index) for index, value in enumerate(statement.defines)}
        of_values |= {value: (statement.name, index) for index, value in enumerate(statement.arguments)}
    return numbers


def _name(statement: Statement) -> str:
    """Returns the op's name without its dialect, which the custom form may leave out, as in `return`."""
    return statement.name.rpartition(".")[2]


def _symbol(statement: Statement) -> str:
    """Returns the symbol's name, which identifies a function even after it has become an op of another dialect."""
    _, sigil, rest = statement.shape.partition("@")
    return rest.replace("(", " ").partition(" ")[0] if sigil and statement.bodies else str(id(statement))


class Origins:
    def __init__(self, written: Body, printed: Body, result: Body) -> None:
        numbers = _value_numbers(printed) | _value_numbers(result)
        self.printing = Pairing(written, printed, [_name])
        self.passes = Pairing(printed, result, [numbers.__getitem__, lambda each: each.shape, _symbol, _name])
        self.moved: dict[Statement, Statement] = {}  # from the result to the print
        self._find_moves(result, numbers)

    def _find_moves(self, result: Body, numbers: dict[Statement, str]) -> None:
        """Finds ops without regions that have moved within a function, such as the constants that a pass hoists."""
        for new in result.statements:
            if (old := self.passes.old_of.get(new)) is None:
                continue
            if new.name == MODULE:
                self._find_moves(new.bodies[0], numbers)
                continue
            gone: dict[str, deque[Statement]] = defaultdict(deque)
            for each in old.walk():
                if each not in self.passes.new_of and not each.bodies and each.name != LABEL:
                    gone[numbers[each]].append(each)
            for each in new.walk():
                if each not in self.passes.old_of and gone[numbers[each]]:
                    self.moved[each] = gone[numbers[each]].popleft()

    def printed(self, statement: Statement) -> Statement | None:
        """Returns what a statement of the result was before the passes."""
        return self.passes.old_of.get(statement) or self.moved.get(statement)

    def written(self, statement: Statement) -> Statement | None:
        """Returns the user's statement that a statement of the result has come from."""
        printed = self.printed(statement)
        return printed and self.printing.old_of.get(printed)
