"""Writes out the custom form of a host op for a person to read, with its operands by name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import CPP_PARSER, AttributeSlot, Definition, Group
from omp_acc_grammar.table import Table
from omp_acc_lsp.dialects.type_constraints import family_of
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.text.spans import Span

_MAX_CHOICES = 3
_SPACED_FROM_PARENTHESES = ("to", "step", "and")
_MAX_ALTERNATIVE_LENGTH = 20  # in words
_GENERIC = (
    *(el.Literal("("), el.Operands(el.ALL_OPERANDS, required=False, many=True), el.Literal(")")),
    *(el.AttributeDictionary(has_keyword=False), el.Literal(":"), el.FunctionType(el.ALL_OPERANDS, el.ALL_RESULTS)),
)
_SETTERS = (el.AttributeValue, el.ImpliedAttribute, el.Counted)


class Field(NamedTuple):
    """A part of the form that the user fills in."""

    span: Span
    element: el.Element
    group: Group | None  # for an operand


class Form(NamedTuple):
    text: str
    fields: list[Field]


class _Word(NamedTuple):
    text: str
    element: el.Element | None = None  # None for keywords and punctuation
    group: Group | None = None
    is_mark: bool = False  # it is a bracket around an optional part or a choice, and not the op's own


def form_of(table: Table, definition: Definition) -> Form:
    """Returns the custom form of an op. Optional parts are in brackets, and `…` follows a list."""
    text, fields = spelling_of(definition), []
    previous = _Word(text if definition.syntax is None else "")
    for word in _Writer(table, definition).words(syntax_of(definition)):
        text += " " * _is_spaced(previous, word) + word.text
        if word.element is not None:
            fields.append(Field(Span(len(text) - len(word.text), len(text)), word.element, word.group))
        previous = word
    return Form(text, fields)


def spelling_of(definition: Definition) -> str:
    return f'"{definition.name}"' if definition.syntax is None else definition.name


def syntax_of(definition: Definition) -> el.Syntax:
    """Returns the custom form, or the generic one for an op that has no other, as many intrinsics do."""
    return _GENERIC if definition.syntax is None else definition.syntax


def _is_spaced(previous: _Word, word: _Word) -> bool:
    if previous.text in tuple("([{<|") or word.text in tuple(")]}>,|…") or word.text == "<…>":
        return False
    follows_name = previous.text[:1] in ("%", "@", '"') or t.is_word(previous.text or "(")
    is_attached = word.text in tuple("([<") and not word.is_mark and follows_name
    return not is_attached or previous.text in _SPACED_FROM_PARENTHESES


def expected_type(group: Group) -> str:
    """Says in Markdown which types a group takes. It is empty if the table does not restrict them."""
    family = family_of(group.constraint)
    return md.code(group.type) if group.type else family.title if family else ""


def attributes_in_syntax(definition: Definition) -> set[str]:
    """Returns the attributes that have their own syntax in the custom form."""
    return {element.name for element in el.walk(definition.syntax or ()) if isinstance(element, _SETTERS)}


def required_in_dictionary(definition: Definition) -> list[AttributeSlot]:
    """Returns the attributes that the op must have and that no clause can set."""
    in_syntax = attributes_in_syntax(definition)
    slots = (slot for slot in definition.attributes.values() if slot.required and not slot.default)
    # A host op's own parser works out some attributes, such as the sizes of lists, from the rest of the text.
    computed = ("type", "dense", "symbol", "any") if CPP_PARSER in definition.traits else ("type",)
    return [slot for slot in slots if slot.name not in in_syntax and slot.kind not in computed]


def _marked(opener: str, words: Sequence[_Word], closer: str) -> list[_Word]:
    return [_Word(opener, is_mark=True), *words, _Word(closer, is_mark=True)] if words else []


def _main_options(options: list[list[_Word]]) -> list[list[_Word]]:
    """Leaves out the alternatives that only spell another one differently, and all but the first if they are long."""
    plain = [words for words in options if len(words) == 1 and isinstance(words[0].element, el.FunctionType)]
    if plain or any(len(words) > _MAX_ALTERNATIVE_LENGTH for words in options):
        return (plain or options)[:1]
    distinct: dict[object, list[_Word]] = {}
    for words in options:
        names = frozenset(word.text.rstrip("…") for word in words if word.element or t.is_word(word.text))
        distinct.setdefault(names or tuple(words), words)
    return list(distinct.values())


class _Writer(NamedTuple):
    table: Table
    definition: Definition

    def words(self, syntax: el.Syntax) -> list[_Word]:
        found: list[_Word] = []
        for index, element in enumerate(syntax):
            match syntax[max(index - 1, 0) : index + 2]:
                # That a list in brackets may be empty is not worth more brackets.
                case (el.Literal("(" | "["), el.Choice((inside, ())), el.Literal(")" | "]")):
                    found += self.words(inside)
                case _:
                    found += self._element(element)
        return found

    def _element(self, element: el.Element) -> Iterator[_Word]:
        match element:
            case el.Literal(text):
                yield _Word(text)
            case el.Operands():
                yield from self._operands(element)
            case el.Argument(group):
                yield _Word(f"%{group.lstrip('*')}", element)
            case el.Types(group, _, many):
                yield _Word(f"type({group.lstrip('*')})" + "…" * many, element)
            case el.FunctionType(inputs, results):
                yield _Word(f"(type({inputs.lstrip('*')})) -> type({results.lstrip('*')})", element)
            case el.AttributeValue(name):
                yield from self._attribute(element, self.definition.attributes.get(name) or AttributeSlot(name))
            case el.AttributeDictionary(has_keyword):
                # Nearly every op may have a dictionary, so only one that it must have is shown.
                keys = ", ".join(f"{slot.name} = …" for slot in required_in_dictionary(self.definition))
                yield from [_Word("attributes " * has_keyword + f"{{{keys}}}", element)] if keys else ()
            case el.Region(name):
                yield _Word(f"{{ {name} }}", element)
            case el.Successor():
                yield _Word("^block", element)
            case el.Word() | el.Opaque():
                yield _Word("name" if isinstance(element, el.Word) else "⋯")
            case el.Choice(alternatives):
                yield from self._choice(alternatives)
            case el.AnyOrder(clauses):
                yield from (word for clause in clauses for word in _marked("[", self.words(clause), "]"))
            case el.Repeat(body, separator):
                yield from (*self.words(body), *[_Word(separator)] * bool(separator), _Word("…"))
            case el.Counted(_, _, body):
                yield from self.words(body)

    def _operands(self, element: el.Operands) -> Iterator[_Word]:
        operands = self.definition.operands
        if element.group != el.ALL_OPERANDS:
            yield _Word(f"%{element.group}" + "…" * element.many, element, operands.get(element.group))
            return
        for index, group in enumerate(operands.values()):
            yield from [_Word(",")] * bool(index)
            yield _Word(f"%{group.name}" + "…" * (group.arity == "variadic"), element, group)

    def _attribute(self, element: el.AttributeValue, slot: AttributeSlot) -> Iterator[_Word]:
        if slot.kind in ("symbol", "flat_symbol", "symbol_name"):
            yield _Word(f"@{slot.name}", element)
        elif slot.cases and len(slot.cases) <= _MAX_CHOICES + 1:
            yield _Word("|".join(slot.cases), element)
        elif slot.kind != "unit":
            inner = self.table.attributes.get(slot.detail) if element.spelling == "short" else None
            is_bracketed = inner is not None and (inner.syntax or ())[:1] == (el.Literal("<"),)
            yield _Word("<…>" if is_bracketed else "attribute" if slot.name == "_" else slot.name, element)

    def _choice(self, alternatives: Sequence[el.Syntax]) -> list[_Word]:
        options = [self.words(one) for one in alternatives]
        shown = _main_options([words for words in options if words])
        if not all(options) and [[word.text for word in words] for words in shown] == [["attribute"]]:
            return []  # LLVM reads it and we keep nothing of it, as with the attributes of an argument
        if len(shown) > _MAX_CHOICES + 1 and all(len(words) == 1 for words in shown):
            shown = [*shown[:_MAX_CHOICES], [_Word("…")]]
        words = [word for option in shown for word in (_Word("|"), *option)][1:]
        if not all(options):
            return _marked("[", words, "]")
        return _marked("(", words, ")") if any(len(option) > 1 for option in shown) and len(shown) > 1 else words
