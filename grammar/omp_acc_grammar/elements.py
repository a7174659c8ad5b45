"""The syntax of an op as a tree. `extract/custom.formats` shows how each element is written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias, get_args


class Literal(NamedTuple):
    """A keyword or a piece of punctuation."""

    text: str


class Word(NamedTuple):
    """Any keyword. LLVM reads it and takes no notice."""


class Operands(NamedTuple):
    """Values that join `group`, with commas between them."""

    group: str
    required: bool
    many: bool


class Types(NamedTuple):
    """The types of a group of operands, results or block arguments."""

    group: str
    required: bool
    many: bool


class FunctionType(NamedTuple):
    """`(inputs) -> results`, which gives two groups their types."""

    inputs: str
    results: str


class InferredType(NamedTuple):
    """Reads nothing: `group` has the types of `source` after `derivation`, or the type `source` itself."""

    group: str
    derivation: str
    source: str


class ImpliedType(NamedTuple):
    """Reads nothing: the next member of `group` has the type `text`."""

    group: str
    text: str


class UnlessType(NamedTuple):
    """Reads nothing, and rules its alternative out if the next type in the text is a `name<...>`."""

    name: str


class Argument(NamedTuple):
    """Defines an entry block argument of the next region. An operand group lends its types."""

    group: str


class AttributeValue(NamedTuple):
    """An attribute, or one more item of it.

    `spelling` is `short` (what the attribute's kind leaves necessary), `full`, `case` (an enum's
    keyword), `number`, `angles` or `dictionary`. An attribute named `_` is read and dropped.
    """

    name: str
    is_item: bool
    spelling: str


class ImpliedAttribute(NamedTuple):
    """Reads nothing: the attribute, or one more item of it, is `value`."""

    name: str
    is_item: bool
    value: str


class AttributeDictionary(NamedTuple):
    """An optional `{...}`, after the keyword `attributes` if `has_keyword`."""

    has_keyword: bool


class PropertyDictionary(NamedTuple):
    """An optional `<{...}>`."""


class Opaque(NamedTuple):
    """Syntax that the extractor does not know, which sets `fields`.

    If `is_enclosed`, it ends at the bracket that closes the one before it. Otherwise nobody can tell where it ends.
    """

    fields: tuple[str, ...]
    is_enclosed: bool


class Region(NamedTuple):
    name: str


class Successor(NamedTuple):
    """A block's name."""


class Location(NamedTuple):
    """An optional `loc(...)`."""


class Choice(NamedTuple):
    """The first alternative that can start here. An empty last one makes the choice optional."""

    alternatives: tuple[Syntax, ...]


class AnyOrder(NamedTuple):
    """Optional clauses in any order, each at most once."""

    alternatives: tuple[Syntax, ...]


class Repeat(NamedTuple):
    """`body` once or more, with a comma or nothing between."""

    body: Syntax
    separator: str = ","


class Counted(NamedTuple):
    """Reads `body`, then appends to the attribute `name` how many operands joined `group`."""

    name: str
    group: str
    body: Syntax


Element: TypeAlias = (
    Literal
    | Word
    | Operands
    | Types
    | FunctionType
    | InferredType
    | ImpliedType
    | UnlessType
    | Argument
    | AttributeValue
    | ImpliedAttribute
    | AttributeDictionary
    | PropertyDictionary
    | Opaque
    | Region
    | Successor
    | Location
    | Choice
    | AnyOrder
    | Repeat
    | Counted
)
Syntax: TypeAlias = tuple[Element, ...]

# Groups that stand for all of an op's operands or results.
ALL_OPERANDS = "*operands"
ALL_RESULTS = "*results"

_BY_NAME = {element.__name__: element for element in get_args(Element)}


def walk(syntax: Syntax) -> Iterator[Element]:
    """Yields every element of the tree, each before those inside it."""
    for element in syntax:
        yield element
        match element:
            case Choice(alternatives) | AnyOrder(alternatives):
                for alternative in alternatives:
                    yield from walk(alternative)
            case Repeat(body) | Counted(_, _, body):
                yield from walk(body)


def to_json(value: Any) -> Any:
    """An element becomes `{"Name": [fields]}`, and a sequence a list."""
    if not isinstance(value, tuple):
        return value
    items = [to_json(item) for item in (value[:1] if isinstance(value, Repeat) and value.separator else value)]
    return {type(value).__name__: items} if isinstance(value, Element) else items


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((name, fields),) = value.items()
        return _BY_NAME[name](*(map(from_json, fields) if list in map(type, fields) else fields))
    return tuple(map(from_json, value)) if isinstance(value, list) else value
