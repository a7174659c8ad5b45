"""Parses the text of an attribute with `attributes.lark`. Only the attributes that are asked for get here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from omp_acc_grammar.lalr import Parser, UnexpectedTokenError
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.parser.brackets import whole_token_end
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.phrases import listed, quoted
from omp_acc_lsp.text.spans import Span

_MAX_NESTED = 64
_PUNCTUATION = {
    "[": "LBRACKET",
    "]": "RBRACKET",
    "{": "LBRACE",
    "}": "RBRACE",
    "(": "LPAREN",
    ")": "RPAREN",
    ",": "_COMMA",
    ":": "_COLON",
    "=": "_EQUALS",
    "->": "_ARROW",
}
_TERMINALS = _PUNCTUATION | {
    "true": "KEYWORD",
    "false": "KEYWORD",
    "unit": "KEYWORD",
    "distinct": "DISTINCT",
    t.STRING: "STRING",
    t.SYMBOL: "SYMBOL",
    t.LOCATION: "LOCATION",
    t.ANGLES: "ANGLES",
    t.DIALECT_ATTRIBUTE: "DIALECT_ATTRIBUTE",
}
_DENSE_ARRAY = re.compile(rf"array{t.TRIVIA}<{t.TRIVIA}(\w+|!{t.SUFFIX}){t.TRIVIA}(?::((?s:.*)))?>")
_DENSE_ITEM = re.compile(rf"{t.TRIVIA}((?:{t.TRIVIA}[^\s,])*+){t.TRIVIA}(,?)")
_DIALECT_ATTRIBUTE = re.compile(rf"#(?:(\w+)<{t.TRIVIA}({t.NAME})((?s:.*))>|([\w$-]*\.[\w.$-]*)((?s:.*)))")
_SIMPLE_VALUE = re.compile(
    r'"(?P<string>[ !#-\[\]-~]*+)"|#(?P<name>[a-z]++\.[a-z_]++)(?P<body><[\w, ]++>)'
    r"|(?P<number>-?[0-9]++(?:\.[0-9]++(?:e[-+][0-9]++)?)?)(?: : (?P<type>i[1-9][0-9]?|index|f32|f64))?"
)
_SIMPLE_ENTRY = re.compile(rf"(?P<key>[a-z]++[_.][a-z_.]++|name) = (?:{_SIMPLE_VALUE.pattern})(?=, |\}}\Z)")


@lru_cache(4096)
def parse_attribute(text: str) -> Attribute:
    """Parses one attribute, or raises `MalformedAttributeError`."""
    if (simple := _simple(text)) is not None:
        return simple
    try:
        attribute: Any = _parser().parse(_tokens(text))
    except UnexpectedTokenError as error:
        expected = _in_words(error.accepted)
        if error.token is None:
            raise MalformedAttributeError(f"expected {expected} after this", Span(len(text) - 1, len(text))) from None
        raise MalformedAttributeError(
            f"expected {expected}, found {quoted(error.token.text)}", error.token.span
        ) from None
    assert isinstance(attribute, Attribute)
    return attribute


def _simple(text: str) -> Attribute | None:
    """Reads what compilers write most often, several times faster than the parser does."""
    if match := _SIMPLE_VALUE.fullmatch(text):
        return _simple_value(match, "")
    items, position = [], 1
    while text.startswith("{") and (match := _SIMPLE_ENTRY.match(text, position)):
        items.append(_simple_value(match, match["key"]))
        position = match.end() + len(", ")
        if match.end() + 1 == len(text) and len({item.key for item in items}) == len(items):
            return Attribute("dictionary", "", "", tuple(items), "", Span(0, len(text)))
    return None


def _simple_value(match: re.Match[str], key: str) -> Attribute:
    span = Span(*match.span())
    if (string := match["string"]) is not None:
        return Attribute("string", string, "", (), key, span)
    if number := match["number"]:
        return Attribute("float" if "." in number else "integer", number, match["type"] or "", (), key, span)
    return Attribute("dialect", match["body"], match["name"], (), key, span)


def _in_words(terminals: set[str]) -> str:
    if "NUMBER" in terminals and "SYMBOL" in terminals:
        return "an attribute"
    nouns = [noun for name, noun in (("NAME", "a name"), ("TYPE", "a type")) if name in terminals][:1]
    marks = [quoted(mark) for mark, name in _PUNCTUATION.items() if name in terminals]
    return listed(nouns + marks) or "nothing more"


@cache
def _parser() -> Parser:
    rules = (_array, _dictionary, _entry, _typed, _single, _distinct, _type_attribute, _type)
    return Parser("attributes", {rule.__name__[1:]: rule for rule in rules})


class _Token(NamedTuple):
    text: str
    span: Span


def _tokens(text: str) -> Iterator[tuple[str, _Token]]:
    position = depth = 0
    while (start := t.skip_trivia(text, position)) < len(text):
        position = start + 1 if text[start] in "{}[],=" else whole_token_end(text, start)
        token = _Token(text[start:position], Span(start, position))
        depth += (token.text in "[{(") - (token.text in "]})")
        if depth > _MAX_NESTED:
            raise MalformedAttributeError(f"attributes nest more than {_MAX_NESTED} deep", token.span)
        yield _TERMINALS.get(token.text) or _terminal(token.text), token


def _terminal(token: str) -> str:
    kind = t.kind_of(token)
    if kind in _TERMINALS:
        return _TERMINALS[kind]
    if t.is_type(kind):
        return "TYPE"
    if t.is_word(kind):
        return "NAME"
    return "NUMBER" if t.is_number(kind) else "ELEMENTS" if len(kind) > 2 and kind.endswith(">") else "OTHER"


# ---- Each rule of the grammar has a builder. Its parts are tokens and attributes, which both have a text and a span.


def _span(parts: list[Any]) -> Span:
    return Span(parts[0].span.start, parts[-1].span.end)


def _array(parts: list[Any]) -> Attribute:
    return Attribute("array", items=tuple(parts[1:-1]), span=_span(parts))


def _dictionary(parts: list[Any]) -> Attribute:
    seen = set()
    for entry in parts[1:-1]:
        if not entry.key:
            raise MalformedAttributeError("a key must not be empty", entry.span)
        if entry.key in seen:
            raise MalformedAttributeError(f"the key {quoted(entry.key)} is given twice", entry.span)
        seen.add(entry.key)
    return Attribute("dictionary", items=tuple(parts[1:-1]), span=_span(parts))


def _entry(parts: list[Any]) -> Attribute:
    value: Attribute = parts[1] if len(parts) > 1 else Attribute("unit")
    return Attribute(value.kind, value.text, value.type, value.items, t.unquoted(parts[0].text), _span(parts))


def _typed(parts: list[Any]) -> Attribute:
    value = _leaf(*parts[0])
    if len(parts) == 1:
        return value
    return value._replace(type=value.type if value.kind in ("dense", "dialect") else parts[1].text, span=_span(parts))


def _single(parts: list[Any]) -> Attribute:
    return _leaf(*parts[0])


def _distinct(parts: list[Any]) -> Attribute:
    return Attribute("other", "".join(part.text for part in parts), span=_span(parts))


def _type_attribute(parts: list[Attribute]) -> Attribute:
    return parts[0]


def _type(parts: list[Any]) -> Attribute:
    pieces = [parts[0].text]
    for before, part in pairwise(parts):
        is_next_in_list = isinstance(before, Attribute) and isinstance(part, Attribute)
        pieces += [", " * is_next_in_list, " -> " * (before.text == ")"), part.text]
    return Attribute("type", "".join(pieces), span=_span(parts))


def _leaf(token: str, span: Span) -> Attribute:
    if t.is_number(token):
        number = t.without_trivia(token) if token[0] == "-" else token
        return Attribute("float" if "." in number else "integer", number, span=span)
    if token[0] == '"':
        return Attribute("string", t.unquoted(token), span=span)
    if token[0] == "#":
        if match := _DIALECT_ATTRIBUTE.fullmatch(token):
            name, body = (f"{match[1]}.{match[2]}", match[3]) if match[1] else (match[4], match[5])
            return Attribute("dialect", body, name, span=span)
        return Attribute("other" if "<" in token else "alias", token, span=span)
    if match := _DENSE_ARRAY.fullmatch(token):
        return Attribute("dense", type=match[1], items=_dense_items(match, span), span=span)
    if token[0] == "@":
        return Attribute("symbol", t.without_trivia(token), span=span)
    kind = {"true": "bool", "false": "bool", "unit": "unit"}.get(token, "other")
    return Attribute(kind, token, span=span)


def _dense_items(array: re.Match[str], span: Span) -> tuple[Attribute, ...]:
    items, may_be_bool = [], parse_type(array[1]).width == 1 or array[1][0] == "!"
    for item in _DENSE_ITEM.finditer(array.string, *array.span(2)) if array[2] is not None else ():
        word, place = item[1], Span(*item.span(1)).shifted(span.start)
        is_bool = word in ("true", "false") and may_be_bool
        if not (is_bool or (array[1] != "i1" and t.is_number(word))):
            wanted = "`true` or `false`" if array[1] == "i1" else "a number"
            raise MalformedAttributeError(f"expected {wanted} in this array", place if word else span)
        items.append(_leaf(word, place))
        if not item[2]:
            break
    return tuple(items)
