"""Consumes the tokens of an attribute's value, in the spelling that its place in an op's syntax asks for."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.cursor import Cursor
from omp_acc_lsp.syntax.formats.layout import OpLayout, Tokens
from omp_acc_lsp.syntax.formats.stated_types import StatedTypes

_ONE_TOKEN_ATTRIBUTES = (t.SYMBOL, t.DICTIONARY, t.LOCATION, t.EMPTY_BRACES, "true", "false", "unit")
_KIND_BY_OPENER = {"<": t.ANGLES, "{": t.DICTIONARY}


def _may_be_alias(slot: AttributeSlot, is_item: bool) -> bool:
    """Returns whether an alias is allowed here.

    LLVM reads a declared name and the numbers in a list as plain tokens.
    """
    if slot.kind == "integer":
        return not is_item
    return slot.kind in ("symbol", "flat_symbol", "symbol_name", "string", "bool", "type") and slot.name != "sym_name"


class AttributeCursor(Cursor):
    """The part of the interpreter that reads attributes. It notes the types that they state in `layout`."""

    def __init__(self, table: Table, definition: Definition, kinds: Sequence[str], layout: OpLayout, start: int):
        super().__init__(kinds, start)
        self._table = table
        self._definition = definition
        self._layout = layout
        self._types = StatedTypes(definition, layout)

    def _attribute(self, slot: AttributeSlot, is_item: bool, spelling: str) -> bool:
        if spelling == "case":
            return self._case(self._table.attributes[slot.detail])
        if spelling == "dictionary":
            if self.next == "{" and self.kinds[self.position + 1] == "}":  # inside brackets these are two tokens
                return self.take("{") and self.take("}")
            is_empty = self.next == t.EMPTY_BRACES
            self._layout.regions += [""] * is_empty
            return self.take_if(is_empty or self.next == t.DICTIONARY, t.DICTIONARY)
        if spelling == "angles":
            return self.take(t.ANGLES)
        if spelling == "number":
            return self.take_if(t.is_number(self.next), "an integer")
        if spelling == "full" or slot.depth > is_item:
            return self._any_attribute(slot.name)
        if self.next == t.DIALECT_ATTRIBUTE and _may_be_alias(slot, is_item):
            if slot.kind == "type":
                self._types.state(slot.name, [itemgetter(self.position)], Tokens(self.position, self.position + 1))
            return self.take(t.DIALECT_ATTRIBUTE)
        match slot.kind:
            case "unit":
                return True
            case "symbol" | "symbol_name" | "flat_symbol":
                return self.take(t.SYMBOL)
            case "string":
                return self.take(t.STRING)
            case "bool":
                return self.take("true") or self.take("false")
            case "integer":
                return self.take_if(t.is_number(self.next), "an integer")
            case "float":
                return self.take_if(t.is_number(self.next), "a number")
            case "dense" if is_item:
                return self.take_if(t.is_number(self.next), "an integer")
            case "type":
                start, source = self.position, self.type()
                self._types.state(slot.name, [source] if source else [], Tokens(start, self.position))
                return source is not None
            case "dialect" if self._definition.has_decoded_attributes:
                return self._dialect_attribute(self._table.attributes[slot.detail])
            case "dialect" | "keyword" | "property":
                return self._host_attribute(slot)
        return self._any_attribute(slot.name)

    def _case(self, enum: Definition, *, may_be_quoted: bool = False) -> bool:
        def one_case() -> bool:
            return self.take_if(self.next in enum.cases or (may_be_quoted and self.next == t.STRING), *enum.cases)

        if not one_case():
            return False
        while enum.separator and self.take(enum.separator):
            self.require(one_case())
        return True

    def _dialect_attribute(self, definition: Definition) -> bool:
        """Consumes an attribute, which may omit its name where its kind is known.

        `dialect_attributes.py` parses the body.
        """
        if self.next == t.DIALECT_ATTRIBUTE:
            return self.take(t.DIALECT_ATTRIBUTE)
        match definition.syntax:
            case (el.Literal("("), *_):
                return self.skip_brackets("(", ")")
            case (el.Literal("["), *_):
                return self.skip_brackets("[", "]")
            case (el.Literal(opener), *rest):
                example = "".join(f"{e.text} " if isinstance(e, el.Literal) else "... " for e in rest)
                return self.take_if(self.next == _KIND_BY_OPENER[opener], f"`{opener}{example[:-3]}{example[-2]}`")
        return self._case(definition, may_be_quoted=True)

    def _host_attribute(self, slot: AttributeSlot) -> bool:
        """Consumes an enum's keywords, or the body of an attribute, which stays text."""
        if not slot.cases:
            definition = self._table.attributes.get(slot.detail)
            if definition and definition.syntax:
                return self._dialect_attribute(definition)
            return self.take_if(self.next in (t.ANGLES, t.DIALECT_ATTRIBUTE), "an attribute")
        if slot.kind == "keyword" and self.next in (t.STRING, t.ANGLES, t.DIALECT_ATTRIBUTE):
            return self.take(self.next)
        if not self._case(Definition(slot.name, cases=tuple(slot.cases), separator="|" * (slot.kind == "property"))):
            return False
        if slot.kind == "property" and len(slot.cases) == 1:  # its name is followed by its flags
            self.require(self.take(t.ANGLES))
        return True

    def _any_attribute(self, name: str) -> bool:
        kind, start = self.next, self.position
        if kind == "[":
            return self.skip_brackets("[", "]")
        if kind == t.EMPTY_BRACES:
            self._layout.regions.append("")
        if self.take_if(kind in _ONE_TOKEN_ATTRIBUTES):
            self._types.state(name, [lambda _: "i1"] * (kind in ("true", "false")), Tokens(start, start + 1))
            return True
        if t.is_type(kind) or kind == "(":
            return self.type() is not None
        may_have_type = t.is_number(kind) or kind in (t.STRING, t.DIALECT_ATTRIBUTE) or kind.endswith(">")
        if not self.take_if(may_have_type and kind not in ("->", ">"), "an attribute"):
            return False
        # In `map #identity : (i32) -> i32`, the type is the op's. No attribute has a function type.
        if self.kinds[self.position : self.position + 2] != (":", "(") and self.take(":"):
            self.require(source := self.type())
            self._types.state(name, [source] if source else [], Tokens(start, self.position))
        return True
