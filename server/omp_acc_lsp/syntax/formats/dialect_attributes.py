"""Parses the body of an omp or acc attribute, and the attributes that have their own syntax in an op's custom form."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import or_

from omp_acc_grammar.definitions import DECODED_DIALECTS, AttributeSlot, Definition
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.attribute_parser import parse_attribute
from omp_acc_lsp.syntax.formats.cursor import END, MismatchError, joined
from omp_acc_lsp.syntax.formats.error_messages import expectation
from omp_acc_lsp.syntax.formats.interpreter import Interpreter
from omp_acc_lsp.syntax.formats.layout import AttributePart, OpLayout
from omp_acc_lsp.syntax.parser.brackets import whole_token_end
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted
from omp_acc_lsp.text.spans import Span

_MAX_NESTED_ALIASES = 6  # a cycle doubles the work at each level, so a deeper value is unknown
_MAX_CHAIN_LENGTH = 100
_NOWHERE = Span(0, 0)


class AttributeReader:
    """Parses attributes into one form, whichever way they were written. It raises `MalformedAttributeError`."""

    def __init__(self, registry: Registry, alias: Callable[[str], str | None]) -> None:
        self._registry = registry
        self._alias = alias

    def parse(self, text: str, depth: int = 0) -> Attribute:
        return self._resolved(parse_attribute(text), text, depth)

    def parse_dictionary(self, token: str) -> Attribute:
        # Spaces take the place of the angle brackets around properties, so that offsets stay right.
        return self.parse(f" {token[1:-1]} " if token[0] == "<" else token)

    def followed(self, text: str) -> str:
        """Follows a chain of aliases to its end. The result is still an alias if that is undefined or in a cycle."""
        for _ in range(_MAX_CHAIN_LENGTH):
            if (value := self._alias(text)) is None:
                break
            text = value
        return text

    def _decoded(self, name: str, body: str, depth: int) -> Attribute:
        value = decoded(self._registry, name, body)
        if "#" not in body:
            return value
        return value._replace(items=tuple(self._resolved(item, body, depth) for item in value.items))

    def _resolved(self, attribute: Attribute, text: str, depth: int) -> Attribute:
        if attribute.kind in ("array", "dictionary"):
            return attribute._replace(items=tuple(self._resolved(item, text, depth) for item in attribute.items))
        if attribute.kind != "dialect" and attribute.type.startswith(("!", "i0")):
            type_ = parse_type(self.followed(attribute.type))
            return attribute._replace(type=type_.name if type_.is_integer else type_.text)
        try:
            if attribute.kind == "alias":
                value = self._aliased(attribute, depth)
            elif attribute.kind == "dialect" and attribute.type.partition(".")[0] in DECODED_DIALECTS:
                value = self._decoded(attribute.type, attribute.text, depth)
            else:
                return attribute
        except MalformedAttributeError as error:
            written = text[slice(*attribute.span)]
            replacement = error.corrected(written)
            raise MalformedAttributeError(error.message, attribute.span, replacement) from None
        return value._replace(key=attribute.key, span=attribute.span)

    def _aliased(self, alias: Attribute, depth: int) -> Attribute:
        text = self.followed(alias.text)
        if t.is_alias(text) or depth > _MAX_NESTED_ALIASES:
            return alias
        value = self.parse(text, depth + 1)
        return value._replace(items=tuple(item._replace(span=alias.span) for item in value.items))

    def from_parts(
        self, slot: AttributeSlot, parts: Sequence[AttributePart], tokens: Sequence[str], first: int = 0
    ) -> Attribute:
        """Builds an attribute from pieces of custom syntax. `tokens` holds the op's tokens from index `first` on."""
        values = [self._part(slot, one, tokens[one.tokens.first - first : one.tokens.stop - first]) for one in parts]
        if not parts[0].is_item:
            return values[-1]
        if slot.depth or slot.kind in ("dense", "any"):
            return Attribute(
                "array" if slot.kind != "dense" else "dense",
                "",
                slot.detail * (not slot.depth),
                tuple(values),
            )
        if slot.kind == "integer":
            return Attribute("integer", str(reduce(or_, (value.integer or 0 for value in values))), slot.detail)
        return _enum(self._registry.table.attributes[slot.detail], [value.text for value in values])

    def _part(self, slot: AttributeSlot, part: AttributePart, tokens: Sequence[str]) -> Attribute:
        text = part.implied or (tokens[0] if len(tokens) == 1 else joined(tokens))
        if len(tokens) == 1 and (text.startswith("-") or (text.startswith("@") and ":" in text)):
            text = t.without_trivia(text)
        is_leaf = part.spelling != "full" and slot.depth <= part.is_item
        if part.spelling == "dictionary":  # it holds one string
            return Attribute("string", t.unquoted(text[1:-1].strip()))
        if text[:1] == "@":
            is_name = slot.name == "sym_name" and slot.kind != "flat_symbol"
            return Attribute("string", t.symbol_path(text)[0]) if is_name else Attribute("symbol", text)
        if is_leaf and slot.kind == "dialect" and slot.detail.partition(".")[0] in DECODED_DIALECTS and text[0] != "#":
            if part.spelling == "short":
                return self._decoded(slot.detail, text, 0)
            return _enum(self._registry.table.attributes[slot.detail], re.findall(r"\w+", text))
        if not is_leaf or slot.kind == "any" or text[:1] == "#":
            return self.parse(text)
        if slot.kind in ("integer", "float", "dense", "bool"):
            kind = "bool" if text in ("true", "false") else "float" if "." in text else "integer"
            return Attribute(kind, text, slot.detail * (slot.kind == "integer"))
        if slot.kind in ("unit", "string", "type"):
            return Attribute(slot.kind, t.unquoted(text) if slot.kind == "string" else text)
        return Attribute("other", text)


def _enum(definition: Definition, cases: Sequence[str]) -> Attribute:
    if definition.separator:
        cases = [case for case in definition.cases if case in cases and case != "none"] or ["none"]
    return Attribute("enum", "|".join(cases), definition.name)


@lru_cache(1024)
def decoded(registry: Registry, name: str, body: str) -> Attribute:
    """Parses the body of the attribute `name`, or raises `MalformedAttributeError`."""
    table = registry.table
    definition = table.attributes.get(name)
    if definition is None:
        suggestion = nearest(name, table.attributes)
        message = f"there is no attribute {quoted('#' + name)}{did_you_mean(suggestion and '#' + suggestion)}"
        correction = (name.partition(".")[2], suggestion.partition(".")[2]) if suggestion else None
        raise MalformedAttributeError(message, _NOWHERE, correction=correction)
    if definition.syntax is None and (definition.opaque_parts or not definition.is_omp_or_acc):
        return Attribute("other", body, name)
    tokens = _body_tokens(body)
    if definition.cases:
        tokens = [case if (case := t.unquoted(token)) in definition.cases else token for token in tokens]
    layout = OpLayout()
    try:
        Interpreter(table, definition, t.kinds_of(tokens), layout, 0).read()
    except MismatchError as mismatch:
        index = mismatch.failure.tokens.first
        if END in mismatch.failure.expected and index:  # LLVM reads no further than it must
            return decoded(registry, name, " ".join(tokens[:index]))
        found = tokens[index] if index < len(tokens) else None
        message, suggestion = expectation(mismatch.failure.expected, found)
        correction = (found, suggestion) if found and suggestion else None
        raise MalformedAttributeError(f"in {quoted('#' + name)}: {message}", _NOWHERE, correction=correction) from None
    if not definition.has_decoded_attributes:
        return Attribute("other", body, name)
    reader = AttributeReader(registry, lambda _: None)
    items = []
    for key, slot in definition.attributes.items():
        parts = layout.attributes.get(key, [])
        if (len(parts) > 1 and not parts[0].is_item) or (slot.required and not parts):
            problem = "is given twice" if parts else "is missing"
            raise MalformedAttributeError(f"in {quoted('#' + name)}: {quoted(key)} {problem}", _NOWHERE)
        items += [reader.from_parts(slot, parts, tokens)._replace(key=key)] if parts else []
    return items[0]._replace(key="") if definition.cases else Attribute("struct", "", name, tuple(items))


def _body_tokens(body: str) -> list[str]:
    """Splits a body into tokens.

    Its outermost brackets are syntax, though the tokenizer would take them as one token.
    """
    tokens: list[str] = []
    position = 0
    while (start := t.skip_trivia(body, position)) < len(body):
        position = start + 1 if not tokens and body[start] in "<{" else whole_token_end(body, start)
        tokens.append(body[start:position])
    return tokens
