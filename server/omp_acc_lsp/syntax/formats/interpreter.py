"""Parses tokens by the syntax that a table gives. This is the only parser of ops, in either form."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.cursor import END, Cursor
from omp_acc_lsp.syntax.formats.layout import Argument, AttributePart, Operand, OpLayout, Tokens
from omp_acc_lsp.syntax.formats.stated_types import StatedTypes

_ONE_TOKEN_ATTRIBUTES = (t.SYMBOL, t.DICTIONARY, t.LOCATION, t.EMPTY_BRACES, "true", "false", "unit")
_NEXT_REGION = -1  # the region's index is not known yet, since a `{}` before it may turn out to be a dictionary
_KIND_BY_OPENER = {"<": t.ANGLES, "{": t.DICTIONARY}


def _may_be_alias(slot: AttributeSlot, is_item: bool) -> bool:
    """Returns whether an alias is allowed here.

    LLVM reads a declared name and the numbers in a list as plain tokens.
    """
    if slot.kind == "integer":
        return not is_item
    return slot.kind in ("symbol", "flat_symbol", "symbol_name", "string", "bool", "type") and slot.name != "sym_name"


class OpaqueSyntaxError(Exception):
    """The op uses syntax that the table does not have, so it is neither right nor wrong."""


class Interpreter(Cursor):
    """Fills in `layout` from the tokens after an op's name."""

    def __init__(self, table: Table, definition: Definition, kinds: Sequence[str], layout: OpLayout, start: int):
        super().__init__(kinds, start)
        self._table = table
        self._definition = definition
        self._layout = layout
        self._types = StatedTypes(definition, layout)

    def read(self, *, allows_type_without_operand: bool = False) -> None:
        """Raises `MismatchError` unless all the tokens follow the syntax."""
        self.require(self._sequence((*(self._definition.syntax or ()), el.Location())))
        self.require(self.take_if(self.next == END, END))
        self._types.assign(allows_type_without_operand=allows_type_without_operand)

    def _sequence(self, syntax: el.Syntax) -> bool:
        start = self.position
        for element in syntax:
            if not self._element(element):
                self.require(self.position == start)
                return False
        return True

    def _element(self, element: el.Element) -> bool:
        layout, start = self._layout, self.position
        match element:
            case el.Literal(text):
                return self.take(text)
            case el.Choice(alternatives):
                return any(self._sequence(alternative) for alternative in alternatives)
            case el.Operands(group, required, many):
                found = self.comma_list(lambda: self._operand(group)) if many else self._operand(group)
                return found or not required
            case el.Types(group) if self.next == t.ANGLES and self._may_omit_type_name(group):
                self._types.state(group, [lambda _: None], Tokens(start, start + 1))
                self.advance()
            case el.Types(group, required, many):
                types = self.types() if many else list(filter(None, [self.type()]))
                self._types.state(group, types, Tokens(start, self.position))
                return bool(types) or not required
            case el.AttributeDictionary(has_keyword):
                self._dictionary(has_keyword)
            case el.AttributeValue(name, is_item, spelling):
                slot = self._definition.attributes.get(name) or AttributeSlot(name)
                if not self._attribute(slot, is_item, spelling):
                    return False
                self._add_attribute(name, AttributePart(Tokens(start, self.position), spelling, is_item))
            case el.ImpliedAttribute(name, is_item, value):
                self._add_attribute(name, AttributePart(Tokens(start - 1, start), "implied", is_item, value))
            case el.Repeat(body, ""):
                while self._sequence(body):
                    pass
                return self.position > start
            case el.Repeat(body):
                return self.comma_list(lambda: self._sequence(body))
            case el.AnyOrder(alternatives):
                left = list(alternatives)
                while clause := next((clause for clause in left if self._sequence(clause)), None):
                    left.remove(clause)
            case el.Argument(group):
                if not self.take(t.VALUE):
                    return False
                layout.arguments.append(Argument(start, _NEXT_REGION, group))
            case el.Region(name):
                if not self.take_if(self.next in (t.REGION, t.EMPTY_BRACES), t.REGION):
                    return False
                layout.arguments = [
                    argument._replace(region=len(layout.regions)) if argument.region == _NEXT_REGION else argument
                    for argument in layout.arguments
                ]
                layout.regions.append(name)
            case el.FunctionType(el.ALL_OPERANDS, el.ALL_RESULTS) if self.next == t.DIALECT_TYPE:
                layout.signature_alias = start
                self._types.state(el.ALL_OPERANDS, [itemgetter(start)] * len(layout.operands), Tokens(start, start + 1))
                self.advance()
            case el.FunctionType() if self.next == t.DIALECT_TYPE and not self._definition.is_omp_or_acc:
                raise OpaqueSyntaxError  # it may be an alias of a function type
            case el.FunctionType(inputs, results):
                if (signature := self.function_type()) is None:
                    return False
                self._types.state(inputs, signature[0], Tokens(start, self.position))
                self._types.state(results, signature[1], Tokens(start, self.position))
            case el.InferredType():
                self._types.inferences.append(element)
            case el.ImpliedType(group, text):
                self._types.state(group, [lambda _: text or None], Tokens(start, start))
            case el.UnlessType(name):
                return next(filter(t.is_type, self.kinds[start:]), None) != f"{name}<>"
            case el.PropertyDictionary():
                if self.take(t.ANGLES):
                    layout.dictionaries.append(start)
            case el.Opaque(_, is_enclosed):
                self._skip_opaque(is_enclosed)
            case el.Counted(name, group, body):
                before = len(layout.groups.get(group, ()))
                if not self._sequence(body):
                    return False
                size = str(len(layout.groups.get(group, ())) - before)
                self._add_attribute(name, AttributePart(Tokens(start, self.position), "implied", True, size))
            case el.Successor():
                if not self.take(t.BLOCK):
                    return False
                layout.successors.append(start)
            case el.Word():
                if not self.take_if(t.is_word(self.next)):
                    return False
                layout.ignored_words.append(start)
            case el.Location():
                if self.next == t.LOCATION:
                    self.advance()
        return True

    def _may_omit_type_name(self, name: str) -> bool:
        """Returns whether ODS allows only one type's name there, so that `<1>` can stand for `!llvm.ptr<1>`."""
        group = self._definition.operands.get(name) or self._definition.results.get(name)
        allowed = group.constraint if group and not self._definition.is_omp_or_acc else ""
        return allowed.startswith("!") and "|" not in allowed

    def _skip_opaque(self, is_enclosed: bool) -> None:
        if not is_enclosed:
            raise OpaqueSyntaxError
        self._layout.has_opaque_part, depth = True, 0
        while self.next != END and (depth or self.next not in (")", "]")):
            depth += (self.next in ("(", "[")) - (self.next in (")", "]"))
            if self.next == t.VALUE:
                self._layout.operands.append(Operand(self.position))
            self.advance()

    def _operand(self, group: str) -> bool:
        if not self.take(t.VALUE):
            return False
        self._layout.groups.setdefault(group, []).append(len(self._layout.operands))
        self._layout.operands.append(Operand(self.position - 1))
        return True

    def _add_attribute(self, name: str, part: AttributePart) -> None:
        if name != "_":
            self._layout.attributes.setdefault(name, []).append(part)

    def _dictionary(self, has_keyword: bool) -> None:
        self._layout.dictionary_gap = self.position, has_keyword
        if has_keyword and not self.take("attributes"):
            return
        if self.next == t.EMPTY_BRACES:
            self._layout.regions.append("")
            self.advance()
        elif self.take(t.DICTIONARY):
            self._layout.dictionaries.append(self.position - 1)
        else:
            self.require(not has_keyword)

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
        if self.take(":"):
            self.require(source := self.type())
            self._types.state(name, [source] if source else [], Tokens(start, self.position))
        return True
