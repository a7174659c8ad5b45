"""Builds the shortest snippet for a piece of syntax, with a placeholder for each part that the user chooses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.dialects.terminators import ending_of
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import END, Placeholder, Template
from omp_acc_lsp.ide.completion.pieces import Piece, joined
from omp_acc_lsp.ide.completion.sample_types import sample_type, usual_pointer
from omp_acc_lsp.ide.descriptions.forms import required_in_dictionary
from omp_acc_lsp.syntax import tokens as t

# The table does not state the kind of the items of these arrays.
_UNSTATED_KINDS = {"alignments": "integer", "linear_var_types": "type"}
# These are the default of their placeholder, although they are not the first case of their enum.
_USUAL_CASES = ("generic",)
# A list of device types is the rare form of a clause, and the modifiers of `dyn_groupprivate` are invalid alone.
_RARE_STARTS = ("[", "cgroup", "fallback")


def _literal(text: str) -> Piece:
    return Piece(text, (text,))


def _placeholder(kind: str, default: str) -> Piece:
    return Piece(kind, (Placeholder(default),))


def _with_commas(pieces: Iterable[Piece]) -> list[Piece]:
    return [one for piece in pieces for one in (_literal(","), piece)][1:]


def _one_of(words: Iterable[str]) -> Piece:
    choices = tuple(dict.fromkeys(words))
    return Piece(choices[0], (Placeholder(choices[0], choices),)) if len(choices) > 1 else _literal(choices[0])


def _words(piece: Piece) -> tuple[str, ...]:
    return piece.template[0].choices if isinstance(piece.template[0], Placeholder) else (piece.kind,)


def attribute_text(definition: Definition, body: Template) -> Template:
    """Wraps a body in the full syntax of its dialect attribute."""
    dialect, _, name = definition.name.partition(".")
    opener = definition.syntax[0] if definition.syntax else None
    if opener == el.Literal("<"):
        return (f"#{definition.name}", *body)
    return (f"#{dialect}<{name}" + " " * (opener != el.Literal("(")), *body, ">")


class SnippetBuilder:
    """Builds the snippets of one op or attribute. `fresh` returns an unused name, and `fits` filters enum cases."""

    def __init__(
        self,
        table: Table,
        definition: Definition,
        fresh: Callable[[str], str] = str,
        fits: Callable[[str, str], bool] = lambda attribute, case: True,
    ) -> None:
        self._table = table
        self._definition = definition
        self._fresh = fresh
        self._fits = fits
        self._has_end = False
        self._written: set[str] = set()  # the operand groups that the snippet has so far

    def build(self, syntax: el.Syntax) -> list[Piece]:
        pieces = []
        for index, element in enumerate(syntax):
            match syntax[max(index - 1, 0) : index + 2]:
                # Even if the parentheses may be empty, a snippet with their content is more useful.
                case (el.Literal("("), el.Choice((inside, ())), el.Literal(")")):
                    pieces += self.build(inside)
                case _:
                    pieces += self._element(element)
        return pieces

    def with_arguments(self, clause: el.Syntax) -> list[Piece] | None:
        """Returns the form with parentheses of a clause, such as `async`, that may also go without them."""
        match clause:
            case (keyword, el.Choice(((el.Literal("("), *_) as arguments, bare))) if not self.build(bare):
                return self.build((keyword, *arguments))
        return None

    def body(self, enum: Definition, cases: Sequence[str]) -> Template:
        """Returns the body of an attribute, with a choice among `cases` if it is an enum."""
        builder = SnippetBuilder(self._table, enum, fits=lambda _, case: case in cases)
        return joined(builder.build(_with_one_parameter(enum)))

    def cases(self, slot: AttributeSlot) -> list[str]:
        cases = sorted(self._table.attributes[slot.detail].cases, key=lambda case: case not in _USUAL_CASES)
        return [case for case in cases if self._fits(slot.name, case)] or list(cases)

    def value(self, slot: AttributeSlot, depth: int) -> Template:
        """Returns an attribute in its full form, nested in `depth` arrays."""
        if depth:
            return ("[", *self.value(slot, depth - 1), "]")
        slot = slot._replace(kind=_UNSTATED_KINDS.get(slot.name, slot.kind))
        match slot.kind:
            case "dialect" if not self._has_body(slot):
                return (Placeholder(slot.name),)
            case "dialect":
                inner = self._table.attributes[slot.detail]
                return attribute_text(inner, self.body(inner, self.cases(slot)))
            case "integer" if slot.detail not in ("", "i64"):
                return (Placeholder(self._number(slot)), f" : {slot.detail}")
            case "dense":
                return (f"array<{slot.detail}: ", Placeholder("false" if slot.detail == "i1" else "1"), ">")
            case "symbol_name" | "string" | "any":
                return ('"', Placeholder("name"), '"')
        return self._short(slot).template

    def _element(self, element: el.Element) -> list[Piece]:
        match element:
            case el.Literal(text):
                return [_literal(text)]
            case el.Operands(group):
                names = self._required(group)
                self._written.update(names)
                return _with_commas(_placeholder(t.VALUE, f"%{_singular(name)}") for name in names)
            case el.Argument(group):
                return [
                    _placeholder(
                        t.VALUE, self._fresh("%i" if group.startswith("counter") else f"%{_name_hint(group)}_arg")
                    )
                ]
            case el.Types(group):
                return self._types(group)
            case el.FunctionType(inputs, results):
                opener, closer, returned = _literal("("), _literal(")"), self._types(results)
                is_bare = len(returned) == 1 and not self._definition.is_omp_or_acc
                returned = returned if is_bare else [opener, *returned, closer]
                return [opener, *self._types(inputs), closer, _literal("->"), *returned]
            case el.Word():
                return [_placeholder("name", "name")]
            case el.Successor():
                return [_placeholder(t.BLOCK, "^block")]
            case el.AttributeValue(name, is_item, spelling):
                return self._attribute(self._definition.attributes.get(name) or AttributeSlot(name), is_item, spelling)
            case el.Repeat(body) | el.Counted(_, _, body):
                return self.build(body)
            case el.Choice(alternatives):
                return self._choice(alternatives)
            case el.Region(name):
                return [self._region(name)]
            case el.AttributeDictionary(has_keyword=False):
                return self._required_dictionary()
        return []

    def _required_dictionary(self) -> list[Piece]:
        parts: list[str | Placeholder] = []
        for slot in required_in_dictionary(self._definition):
            parts += (", ", f"{slot.name} = ", *self.value(slot, slot.depth))
        return [Piece(t.DICTIONARY, ("{", *parts[1:], "}"))] if parts else []

    def _choice(self, alternatives: Sequence[el.Syntax]) -> list[Piece]:
        if () in alternatives:
            return []
        if isinstance(alternatives[-1][0], el.Opaque):
            return self.build(alternatives[0])
        snippets = [self.build(one) for one in alternatives if not isinstance(one[0], el.Word)]
        if all(len(pieces) == 1 and t.is_word(pieces[0].kind) for pieces in snippets):
            return [_one_of(word for (piece,) in snippets for word in _words(piece))]
        return min(snippets, key=lambda pieces: (bool(pieces) and pieces[0].kind in _RARE_STARTS, len(pieces)))

    def _required(self, name: str) -> list[str]:
        """Returns the group itself, or for all the operands or results those groups that are not optional."""
        every = {el.ALL_OPERANDS: self._definition.operands, el.ALL_RESULTS: self._definition.results}
        return [one.name for one in every[name].values() if one.arity != "optional"] if name in every else [name]

    def _types(self, name: str) -> list[Piece]:
        names = self._required(name)
        if name == el.ALL_OPERANDS:
            # If the snippet has left out a list of operands, it leaves out their type too.
            names = [one for one in names if one in self._written or self._definition.operands[one].arity == "one"]
        return _with_commas(_placeholder(t.DIALECT_TYPE, sample_type(self._definition, one)) for one in names)

    def _attribute(self, slot: AttributeSlot, is_item: bool, spelling: str) -> list[Piece]:
        if slot.cases and spelling != "full":
            return [_one_of(slot.cases)]
        if spelling == "full" or slot.depth > is_item:
            # Several kinds of token can be any attribute, and this one is never followed by a type.
            return [Piece(t.DICTIONARY, self.value(slot, max(slot.depth - is_item, 0)))]
        if slot.kind in ("keyword", "property") or (slot.kind == "dialect" and not self._has_body(slot)):
            return [_placeholder(t.DICTIONARY, slot.name)]
        if slot.kind != "dialect":
            return [] if slot.kind == "unit" else [self._short(slot)]
        if spelling == "case":
            return [_one_of(self.cases(slot))]
        inner, cases = self._table.attributes[slot.detail], self.cases(slot)
        return SnippetBuilder(self._table, inner, fits=lambda _, case: case in cases).build(inner.syntax or ())

    def _has_body(self, slot: AttributeSlot) -> bool:
        """Returns whether the table has the syntax of a dialect's attribute. It lacks that of most host attributes."""
        inner = self._table.attributes.get(slot.detail)
        return inner is not None and inner.syntax is not None

    def _short(self, slot: AttributeSlot) -> Piece:
        match slot.kind:
            case "symbol_name":
                return _placeholder(t.SYMBOL, self._fresh("@name"))
            case "symbol" | "flat_symbol":
                kind = legality.symbol_kind(self._definition.name, slot.name)
                return _placeholder(t.SYMBOL, "@" + (kind.noun.replace(" ", "_") if kind else "name"))
            case "string":
                return Piece(t.STRING, ('"', Placeholder("name"), '"'))
            case "any" if self._definition.name == "acc.loop_loc":
                return _placeholder(t.LOCATION, "loc(unknown)")
            case "bool":
                return _one_of(["true", "false"])
            case "type":
                is_recipe = self._definition.name.endswith(".recipe")
                return _placeholder(t.DIALECT_TYPE, usual_pointer(self._definition) if is_recipe else "f32")
        return _placeholder("1", self._number(slot))

    def _number(self, slot: AttributeSlot) -> str:
        return "8" if slot.name.startswith("align") else "0" if slot.name in ("ordered", "members_index") else "1"

    def _region(self, name: str) -> Piece:
        ending, yields, _ = ending_of(self._definition.name, name)
        # The operands of a host op's terminator depend on the body, as do those of one that yields.
        yields = yields or not self._definition.is_omp_or_acc
        needs_none = yields or "NoTerminator" in self._definition.traits or self._definition.implicit_terminator
        inside, self._has_end = Placeholder("") if self._has_end else END, True
        return Piece(t.REGION, ("{\n  ", inside, "\n}" if needs_none else f"\n  {ending}\n}}"))


def _with_one_parameter(attribute: Definition) -> el.Syntax:
    """Keeps one parameter of a struct, a required one if it has any. LLVM refuses the empty struct."""
    required = [el.Literal(name) for name, slot in attribute.attributes.items() if slot.required]
    match body := attribute.syntax or ():
        case (opener, el.Choice(((el.Repeat((el.Choice(parameters),)),), ())), closer):
            return (opener, *min(parameters, key=lambda parameter: parameter[0] not in required), closer)
    return body


def _name_hint(group: str) -> str:
    return re.sub(r"_vars$|(?<=.)(?:Clause)?Operands?$", "", group).lstrip("*")


def _singular(group: str) -> str:
    return re.sub(r"(?<=bound|_step)s$", "", _name_hint(group)).removeprefix("loop_")
