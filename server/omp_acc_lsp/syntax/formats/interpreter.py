"""Parses tokens by the syntax that a table gives. This is the only parser of ops, in either form."""

from __future__ import annotations

from operator import itemgetter

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.attribute_cursor import AttributeCursor
from omp_acc_lsp.syntax.formats.cursor import END
from omp_acc_lsp.syntax.formats.layout import Argument, AttributePart, Operand, Tokens

_NEXT_REGION = -1  # the region's index is not known yet, since a `{}` before it may turn out to be a dictionary


class OpaqueSyntaxError(Exception):
    """The op uses syntax that the table does not have, so it is neither right nor wrong."""


class Interpreter(AttributeCursor):
    """Fills in `layout` from the tokens after an op's name."""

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
        if type(element) is el.Literal:  # half of all elements are, and a class pattern is slow
            return self.take(element.text)
        layout, start = self._layout, self.position
        match element:
            case el.Choice(alternatives):
                return any(map(self._sequence, alternatives))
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
                while clause := next(filter(self._sequence, left), None):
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
