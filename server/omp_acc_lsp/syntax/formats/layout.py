"""Describes what the tokens of one shape mean. A layout holds only token indices, so all ops of that shape share it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.text.spans import Span

# Gives a type's text from the tokens of an op, or None if it cannot be known.
TypeSource: TypeAlias = Callable[[Sequence[str]], str | None]


class Tokens(NamedTuple):
    """A range of token indices, from `first` up to but not including `stop`."""

    first: int
    stop: int


class ResultName(NamedTuple):
    """`%name` or `%name:size`, before the `=`."""

    token: int
    size: int


class Result(NamedTuple):
    position: int  # among all the op's results
    token: int
    type: TypeSource | None
    size: int  # the number of results that share the name
    number: int  # its index among them


class Operand(NamedTuple):
    token: int
    type: TypeSource | None = None


class Argument(NamedTuple):
    token: int
    region: int  # the index among the regions as they are written
    group: str
    type: TypeSource | None = None


class AttributePart(NamedTuple):
    """An attribute, or one item of it. If the syntax implies its value, `tokens` are the tokens that imply it."""

    tokens: Tokens
    spelling: str  # the same as in `AttributeValue`, or `implied`
    is_item: bool
    implied: str = ""


class Clause(NamedTuple):
    """A keyword outside all brackets, with the parentheses after it."""

    keyword: str
    tokens: Tokens


class Failure(NamedTuple):
    """A syntax error that is placed by token indices, so that ops with the same shape can share it.

    It has either the tokens that were `expected` there or a `message`. A `ParseError` is placed in one op's text.
    """

    tokens: Tokens
    expected: tuple[str, ...] = ()
    message: str = ""
    within: Span | None = None  # the part of the first token that is wrong, if that is known
    replacement: str | None = None  # a guess at what should be written there


@dataclass(eq=False, slots=True, weakref_slot=True)
class OpLayout:
    name_token: int = 0
    is_generic: bool = False
    definition: Definition | None = None  # set only for an op in custom form
    # An op is opaque if its syntax is unknown or was not followed. Each value in it is then listed as an
    # operand, though it may really be a block argument.
    is_opaque: bool = False
    has_opaque_part: bool = False  # a clause was skipped, so the groups and attributes may lack something
    failure: Failure | None = None

    result_names: list[ResultName] = field(default_factory=list)
    result_types: list[TypeSource | None] | None = None  # None if not even their number is known
    operands: list[Operand] = field(default_factory=list)
    groups: dict[str, list[int]] = field(default_factory=dict)  # indices into `operands`
    types: dict[str, list[TypeSource]] = field(default_factory=dict)  # by group
    arguments: list[Argument] = field(default_factory=list)
    attributes: dict[str, list[AttributePart]] = field(default_factory=dict)
    dictionaries: list[int] = field(default_factory=list)
    # This holds the token before which the op's dictionary goes, and whether the keyword `attributes` precedes it.
    dictionary_gap: tuple[int, bool] | None = None
    regions: list[str] = field(default_factory=list)  # the name of each pair of braces, which is empty for a dictionary
    successors: list[int] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    newer_clauses: list[Clause] = field(default_factory=list)  # those that only an LLVM after the table can have
    ignored_words: list[int] = field(default_factory=list)
    # This token is an alias for the op's whole function type. Only the aliases of the chunk tell what it means.
    signature_alias: int | None = None

    # The remaining fields follow from those above, and are computed once for all the ops of the shape.
    results: Sequence[Result] = ()
    miscounts_results: bool = False  # whether the numbers of named results and of result types differ
    compound_type_tokens: Sequence[int] = ()  # the tokens that are a type with a sigil or a body
    attribute_tokens: Callable[[Sequence[str]], Hashable] = len  # picks the tokens that determine the attributes

    @property
    def skipped_clauses(self) -> list[Clause]:
        """The newer clauses that could not be read as an attribute."""
        return [clause for clause in self.newer_clauses if clause.keyword not in self.attributes]
