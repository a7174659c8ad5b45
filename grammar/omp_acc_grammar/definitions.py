"""What a table says about one op or one attribute."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from omp_acc_grammar.elements import InferredType, Syntax, from_json

# Raise this when the rows of a table change their form or meaning, so that users' cached tables are made again.
FORMAT_VERSION = 2

# The dialects of directives, which differ from host dialects in kind however well we come to know those.
OMP_AND_ACC = ("omp", "acc")

# The tables define the body of every attribute of these, so it is parsed and not kept as text.
DECODED_DIALECTS = OMP_AND_ACC
# These accept an op of any name in generic form.
OPEN_DIALECTS = ("llvm",)
# This is among the traits of a host op whose custom form is parsed in C++, as a whole or in part.
CPP_PARSER = "HasCppParser"


class Group(NamedTuple):
    """A named run of operands or results."""

    name: str
    arity: str = "one"  # or `optional`, or `variadic`
    type: str = ""  # the only type that it can have, if there is one
    # Otherwise this is a family of types, such as `integer`, or `!omp.iterated` for all of that name. That of a host op
    # may be several, with `|` between them.
    constraint: str = ""
    clause: str = ""  # the keyword that introduces it in custom form


class AttributeSlot(NamedTuple):
    """An attribute that an op defines, or a parameter of a dialect's attribute."""

    name: str
    # One of: any, unit, bool, integer, string, symbol_name, flat_symbol, symbol, type, dense, dialect,
    # and only in a host op float, keyword (an enum) and property.
    kind: str = "any"
    detail: str = ""  # the type of an integer or of a dense array's items; a dialect attribute's name
    depth: int = 0  # how many arrays are around the `kind`
    required: bool = False
    default: str = ""
    minimum: int | None = None
    clause: str = ""
    cases: Sequence[str] = ()  # the words with which a keyword or a property can start


class RegionSlot(NamedTuple):
    name: str
    min_blocks: int = 0
    max_blocks: int | None = None
    clause: str = ""
    is_variadic: bool = False


@dataclass(frozen=True, eq=False)
class Definition:
    """An op, or an attribute of a dialect, whose parameters are then its `attributes`."""

    name: str
    syntax: Syntax | None = None  # None if the custom form is not known
    operands: Mapping[str, Group] = field(default_factory=dict)
    results: Mapping[str, Group] = field(default_factory=dict)
    attributes: Mapping[str, AttributeSlot] = field(default_factory=dict)
    regions: Mapping[str, RegionSlot] = field(default_factory=dict)
    traits: frozenset[str] = frozenset()
    parents: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()  # one of these ops must be around it, at any depth
    implicit_terminator: str = ""
    same_type: tuple[tuple[str, ...], ...] = ()  # sets of groups that share one type
    derived_types: tuple[InferredType, ...] = ()  # the groups whose type follows from that of another
    successors: Mapping[str, str] = field(default_factory=dict)  # each is `one` or `variadic`
    argument_groups: tuple[str, ...] = ()  # the operand groups that define block arguments, in their order
    cases: tuple[str, ...] = ()  # of an enum
    separator: str = ""  # between the cases of an enum whose cases combine
    opaque_parts: tuple[str, ...] = ()  # what the extractor did not know, as phrases for the user
    # Only a table that is made from the user's own ODS files has the remaining fields.
    summary: str = ""
    clause_summaries: Mapping[str, str] = field(default_factory=dict)  # by the clause's keyword
    cpp_clauses: tuple[str, ...] = ()  # the keywords of the clauses that C++ parses, or `*` if it parses the whole op

    @cached_property
    def is_omp_or_acc(self) -> bool:
        return self.name.partition(".")[0] in OMP_AND_ACC

    @cached_property
    def has_decoded_attributes(self) -> bool:
        return self.name.partition(".")[0] in DECODED_DIALECTS

    @property
    def clauses(self) -> set[str]:
        """The keywords that introduce an operand, an attribute or a region."""
        parts = (self.operands, self.attributes, self.regions)
        return {slot.clause for part in parts for slot in part.values()} - {""}

    def group_sizes(self, total: int) -> list[int] | None:
        """Divides `total` operands among the groups without `operandSegmentSizes`. Returns None if it cannot."""
        open_ended = sum(group.arity != "one" for group in self.operands.values())
        if open_ended > 1 and "SameVariadicOperandSize" not in self.traits:
            return None
        spare = total - (len(self.operands) - open_ended)
        share, rest = divmod(spare, open_ended) if open_ended else (0, spare)
        if rest or share < 0:
            return None
        return [1 if group.arity == "one" else share for group in self.operands.values()]

    def grouped(self, sizes: Sequence[int]) -> dict[str, list[int]]:
        """Returns the indices of each group's operands."""
        ends = accumulate(sizes)
        return {name: list(range(end - size, end)) for name, size, end in zip(self.operands, sizes, ends, strict=True)}

    @staticmethod
    def from_row(name: str, row: Mapping[str, Any]) -> Definition:
        def named(key: str, slot: Any) -> dict[str, Any]:
            slots = (one | {"cases": tuple(one["cases"])} if "cases" in one else one for one in row.get(key, ()))
            return {one["name"]: slot(**one) for one in slots}

        return Definition(
            name,
            syntax=from_json(row.get("syntax")),
            operands=named("operands", Group),
            results=named("results", Group),
            attributes=named("attributes", AttributeSlot),
            regions=named("regions", RegionSlot),
            traits=frozenset(row.get("traits", ())),
            parents=tuple(row.get("parents", ())),
            ancestors=tuple(row.get("ancestors", ())),
            implicit_terminator=row.get("implicit_terminator", ""),
            same_type=from_json(row.get("same_type", [])),
            derived_types=from_json(row.get("derived_types", [])),
            successors=row.get("successors", {}),
            argument_groups=tuple(row.get("argument_groups", ())),
            cases=tuple(row.get("cases", ())),
            separator=row.get("separator", ""),
            opaque_parts=tuple(row.get("opaque_parts", ())),
            summary=row.get("summary", ""),
            clause_summaries=row.get("clause_summaries", {}),
            cpp_clauses=tuple(row.get("cpp_clauses", ())),
        )
