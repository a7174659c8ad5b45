"""The unit, which is the piece of a module that is linked and checked as a whole, and its link errors."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import ref

from omp_acc_lsp.ir.core import Block, Op, Use, Value
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.symbols import declared_name, symbols_in
from omp_acc_lsp.ir.variants import Variant
from omp_acc_lsp.syntax.tree import Segment


@dataclass(slots=True)
class LinkErrors:
    undefined: dict[str, list[Use]] = field(default_factory=dict)  # by name
    redefined: list[tuple[Value, Value]] = field(default_factory=list)  # the later one first
    missing_results: list[tuple[Use, Value]] = field(default_factory=list)  # `%a#2` of two
    not_dominated: list[Use] = field(default_factory=list)
    across_isolation: list[tuple[Use, Op]] = field(default_factory=list)
    other_type_text: list[Use] = field(default_factory=list)  # the use writes the type in another way
    miscounted_results: list[Op] = field(default_factory=list)
    wrong_signatures: list[Op] = field(default_factory=list)  # the alias for its function type does not fit
    undefined_blocks: list[tuple[Op, int]] = field(default_factory=list)  # with the token
    redefined_blocks: list[tuple[Block, Block]] = field(default_factory=list)
    branches_to_entry: list[tuple[Op, int]] = field(default_factory=list)
    labels_after_arguments: list[Block] = field(default_factory=list)
    # These ops use a name that was not in scope, or define one that was, even if that is not an error.
    scope_misses: list[Op] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(_all_errors(self))

    def ops(self) -> Iterator[Op]:
        """Yields the ops that must be linked again after an edit for these errors to be found again."""
        yield from (*self.scope_misses, *self.miscounted_results, *self.wrong_signatures)
        yield from (
            use.op for use in (*self.not_dominated, *self.other_type_text, *(use for use, _ in self.across_isolation))
        )
        yield from (op for op, _ in (*self.undefined_blocks, *self.branches_to_entry))
        blocks = (*self.labels_after_arguments, *(block for block, _ in self.redefined_blocks))
        yield from filter(None, (block.parent for block in blocks))


_all_errors = attrgetter(*(one.name for one in fields(LinkErrors)))
_variant_of, _is_readable = attrgetter("variant"), attrgetter("family.is_readable")
_stated_types = attrgetter("stated_types")


class Revision(NamedTuple):
    """How a unit differs from its previous version, whose ops it has taken over."""

    earlier: ref[Unit]
    changed: Sequence[Op]  # ops that are new, or have different operands
    lost_dependents: Sequence[Op]  # ops that lost an op from a region, or a use of a result


@dataclass(eq=False)
class Unit:
    """One op of a module with everything inside it, such as a function.

    Ops that share values at module level, as they do in lit tests, form one unit together.
    """

    context: ChunkContext
    roots: Sequence[Op]
    ops: Sequence[Op]  # at any depth, in the order of the text
    link_errors: LinkErrors
    revisions: Sequence[Revision] = ()  # the latest first

    def __post_init__(self) -> None:
        self.facts: dict[object, Any] = {}  # what rules have worked out, by their functions
        self.unknown_ops = [op for op in self.ops if op.definition is None]
        self.checked_ops = [op for op in self.ops if op.definition] if self.unknown_ops else self.ops

    @property
    def omp_acc_ops(self) -> list[Op]:
        return [op for op in self.checked_ops if op.definition and op.definition.is_omp_or_acc]

    @cached_property
    def variants(self) -> Sequence[Variant]:
        """The distinct variants of the checked ops. Reading this gives each of those ops its `variant`."""
        self.context.variants.assign(self.checked_ops)
        return tuple(set(map(_variant_of, self.checked_ops)))

    @cached_property
    def unreadable_ops(self) -> Sequence[Op]:
        """The checked ops that could not be read."""
        are_all_readable = all(map(_is_readable, self.variants))
        return () if are_all_readable else [op for op in self.checked_ops if not op.is_readable]

    @cached_property
    def stated_types(self) -> Collection[str]:
        """The types with a `!` or a body that are written in checked ops, and in the labels of their blocks."""
        regions = chain.from_iterable(op.node.regions for op in self.checked_ops if op.regions)
        labels = [label for region in regions for label, _ in region.blocks if label]
        in_labels = {label.tokens[index] for label in labels for index in label.layout.compound_type_tokens}
        return tuple(in_labels.union(*map(_stated_types, self.variants)))

    @cached_property
    def declared_names(self) -> frozenset[str]:
        return frozenset(filter(None, map(declared_name, self.roots)))

    @cached_property
    def mentioned_symbols(self) -> frozenset[str]:
        """The symbols that this unit refers to. A reference of an op to itself, as in a mapper, does not count."""
        return frozenset().union(*[symbols_in(root.segment.text) - {declared_name(root)} for root in self.roots])

    @cached_property
    def _users(self) -> dict[Value | None, list[Op]]:
        users: dict[Value | None, list[Op]] = defaultdict(list)
        for op in self.ops:
            for value in op.operands:
                users[value].append(op)
        return users

    @cached_property
    def _ops_by_segment(self) -> dict[Segment, list[Op]]:
        return {root.segment: list(root.walk()) for root in self.roots}

    def ops_under(self, root: Op) -> Sequence[Op]:
        """Returns the same ops as `root.walk()` for one of `roots`, without walking them each time."""
        return self.ops if len(self.roots) == 1 else self._ops_by_segment[root.segment]

    def forget_users(self) -> None:
        """Frees the index of users, which takes a tenth of a unit's memory and is quick to build again."""
        vars(self).pop("_users", None)

    def users_of(self, value: Value) -> Sequence[Op]:
        """Returns the users in text order, once for each use."""
        return self._users.get(value, ())

    def uses_of(self, value: Value, inside: Op | None = None) -> Sequence[Use]:
        users = self.users_of(value)
        if inside and len(self.roots) == 1:
            start = bisect_right(users, inside.node.start, key=_start_of)
            users = users[start : bisect_left(users, inside.node.end, start, key=_start_of)]
        elif inside:
            users = [op for op in users if inside in op.ancestors()]
        uses: list[Use] = []
        for op in users:
            uses.append(Use(op, op.operands.index(value, uses[-1].position + 1 if uses and uses[-1].op is op else 0)))
        return uses


def _start_of(op: Op) -> int:
    return op.node.start
