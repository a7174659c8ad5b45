"""Turns an assembly format into syntax elements, with the help of `custom.formats`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.elements import Element, Syntax
from omp_acc_grammar.extract.opaque import fits, with_enclosures
from omp_acc_grammar.extract.records import UNKNOWN

Format = Tree[Any]

_HERE = Path(__file__).parent
_PARSER = Lark.open(str(_HERE.parent / "formats.lark"), parser="lalr", start=["formats", "sequence"])
_ALL_GROUPS = {"operands": el.ALL_OPERANDS, "results": el.ALL_RESULTS}


class Formats:
    """What `custom.formats` and `host.formats` define for one release."""

    def __init__(self, release: int) -> None:
        self.directives: dict[tuple[str, int], tuple[list[str], Format]] = {}
        self.ops: dict[str, Format] = {}
        self.forms: dict[str, Format] = {}
        self.cases: dict[str, tuple[str, ...]] = {}
        text = "".join((_HERE / name).read_text(encoding="utf-8") for name in ("custom.formats", "host.formats"))
        entries: list[Any] = _PARSER.parse(text, start="formats").children
        for entry in sorted(entries, key=_last_release, reverse=True):
            if release <= _last_release(entry):
                self._add(entry)

    def _add(self, entry: Format) -> None:
        match entry.data, entry.children:
            case "directive", [name, *parameters, _, body]:
                self.directives[str(name), len(parameters)] = [str(p)[1:] for p in parameters], body
            case "op", [names, _, body]:
                self.ops |= {str(name): body for name in names.children}
            case "form", [name, body]:
                self.forms[str(name)] = body
            case "cases", [name, names]:
                self.cases[str(name)] = tuple(map(str, names.children))

    def compile(self, definition: Definition, ods_format: str | None) -> Definition:
        """Gives `definition` its syntax, and adds what is not known of that to its opaque parts."""
        written = self.ops.get(definition.name) or self.forms.get(definition.name)
        if definition.is_omp_or_acc and ods_format is not None:
            written = None  # `custom.formats` describes a C++ parser that this LLVM no longer has
        if written is None and ods_format is None:
            return _without_syntax(definition, "its parser in C++")
        try:
            tree = written or _PARSER.parse(ods_format or "", start="sequence")
        except UnexpectedInput as error:
            line = (ods_format or "").split("\n")[max(error.line, 1) - 1].strip()
            return _without_syntax(definition, f"its assembly format, at: {line}")
        unknown: list[str] = []
        syntax = _Compiler(self, definition, {}, unknown, is_ods=written is None).sequence(tree)
        needed = [
            name for name, group in definition.operands.items() if definition.is_omp_or_acc or group.arity == "one"
        ]
        if written and not fits(syntax, definition, needed):
            return _without_syntax(definition, "its parser in C++, whose fields have changed")
        if unknown and not definition.is_omp_or_acc:
            return definition
        parts = tuple(dict.fromkeys((*definition.opaque_parts, *unknown)))
        return replace(definition, syntax=syntax, opaque_parts=parts)


def _without_syntax(definition: Definition, part: str) -> Definition:
    return (
        replace(definition, opaque_parts=(*definition.opaque_parts, part)) if definition.is_omp_or_acc else definition
    )


def _last_release(entry: Format) -> float:
    limit = next(entry.find_data("releases"), None)
    return int(str(limit.children[0])) if limit else float("inf")


class _Compiler:
    """Compiles a format of `definition`. Inside a directive, `names` maps its parameters to the op's."""

    def __init__(
        self,
        formats: Formats,
        definition: Definition,
        names: Mapping[str, str],
        unknown: list[str],
        *,
        is_ods: bool = False,
    ) -> None:
        self.formats = formats
        self.definition = definition
        self.names = names
        self.unknown = unknown  # collects a phrase for each opaque element
        self.is_ods = is_ods

    def sequence(self, tree: Format) -> Syntax:
        found = [element for child in tree.children for element in self._elements(child)]
        for index, element in enumerate(found):
            match element, found[index + 1 : index + 3]:
                # A list of types is never empty, so neither are the values before it.
                case el.Operands(group), [el.Literal(":"), el.Types(typed, required=True)] if group == typed:
                    found[index] = element._replace(required=True)
        children: list[Any] = tree.children
        for index, child in enumerate(children if self.is_ods and len(found) == len(tree.children) else ()):
            # ODS lets an optional attribute be left out even between its parentheses, as in `simdlen()`.
            is_enclosed = found[max(index - 1, 0) : index + 2 : 2] == [el.Literal("("), el.Literal(")")]
            slot = self.definition.attributes.get(self._name(child.children[0])) if child.data == "variable" else None
            if is_enclosed and slot and not slot.required and slot.kind in ("integer", "flat_symbol"):
                found[index] = el.Choice(((found[index],), ()))
        return with_enclosures(found)

    def _name(self, token: Token) -> str:
        if token.type == "STRING":
            return token[1:-1]
        return _ALL_GROUPS.get(token) or self.names.get(token[1:], token[1:])

    def _elements(self, tree: Format) -> Iterator[Element]:
        children: list[Any] = tree.children
        match tree.data, children:
            case "literal", [text]:
                if text[1:-1].strip() not in ("", r"\n"):  # the others only space the printed form
                    yield el.Literal(text[1:-1])
            case "variable", [name] if self.is_ods:
                yield from self._ods_variable(self._name(name))
            case "qualified", [inner]:
                is_attribute = inner.data == "variable" and self._name(inner.children[0]) in self.definition.attributes
                if is_attribute and self.definition.is_omp_or_acc:
                    yield el.AttributeValue(self._name(inner.children[0]), False, "full")
                else:
                    yield from self._elements(inner)
            case "enum", [name]:
                value = (el.AttributeValue(self._name(name), False, "case"),)
                yield from value if fits(value, self.definition) else self._opaque([name[1:]], f"`enum({name})`")
            case "implied_type", [group, text]:
                yield el.ImpliedType(self._name(group), self._name(text))
            case "unless_type", [name]:
                yield el.UnlessType(self._name(name))
            case "properties", []:
                yield el.PropertyDictionary()
            case "variable" | "item", [name]:
                yield self._variable(self._name(name), is_item=tree.data == "item")
            case "all_operands", []:
                yield el.Operands(el.ALL_OPERANDS, required=False, many=True)
            case "all_regions", []:
                yield el.Repeat((el.Region("regions"),))
            case "types", [group]:
                arity = self._arity(self._name(group))
                yield el.Types(self._name(group), required=arity != "optional", many=arity == "variadic")
            case "item_type", [group]:
                yield el.Types(self._name(group), required=True, many=False)
            case "function_type", [inputs, results]:
                yield el.FunctionType(self._name(inputs), self._name(results))
            case "inferred", [group, derivation, source]:
                yield el.InferredType(self._name(group), str(derivation), self._name(source))
            case "argument", [group]:
                yield el.Argument(self._name(group))
                if self._name(group) in self.definition.operands:
                    yield el.Location()
            case "spelled", [spelling, target]:
                yield el.AttributeValue(self._name(target.children[0]), target.data == "item", str(spelling))
            case "implied", [target, value]:
                yield el.ImpliedAttribute(self._name(target.children[0]), target.data == "item", value[1:-1])
            case "dictionary", [keyword]:
                yield el.AttributeDictionary(has_keyword=keyword.endswith("keyword"))
            case "word", []:
                yield el.Word()
            case "successor", []:
                yield el.Successor()
            case "location", []:
                yield el.Location()
            case "optional", [then, otherwise]:
                yield el.Choice((_anchored(self.sequence(then)), self.sequence(otherwise) if otherwise else ()))
            case "choice", alternatives:
                yield el.Choice(tuple(map(self.sequence, alternatives)))
            case "any_order", alternatives:
                yield el.AnyOrder(tuple(map(self.sequence, alternatives)))
            case "repeat", [keyword, _, body, _]:
                yield el.Repeat(self.sequence(body), "," if keyword == "list" else "")
            case "counted", [sizes, group, body]:
                yield el.Counted(self._name(sizes), self._name(group), self.sequence(body))
            case "struct", listed:
                entries = tuple(
                    (el.Literal(name), el.Literal("="), self._parameter(name))
                    for name in [*map(self._name, listed)] or self.definition.attributes
                )
                yield el.Choice(((el.Repeat((el.Choice(entries),)),), ()))
            case "custom", [name, *parameters]:
                yield from self._directive(str(name), parameters)

    def _arity(self, name: str) -> str:
        group = self.definition.operands.get(name) or self.definition.results.get(name)
        return group.arity if group else "variadic"

    def _variable(self, name: str, *, is_item: bool) -> Element:
        if name in self.definition.operands:
            arity = "one" if is_item else self._arity(name)
            return el.Operands(name, required=arity == "one", many=arity == "variadic")
        if name in self.definition.regions:
            return el.Region(name)
        if name in self.definition.successors:
            return el.Successor()
        return el.AttributeValue(name, is_item, "short")

    def _parameter(self, name: str) -> Element:
        slot = self.definition.attributes.get(name)
        if slot and slot.depth:
            return el.Repeat((el.AttributeValue(name, True, "short"),))
        return el.AttributeValue(name, False, "case" if self.definition.cases else "short")

    def _ods_variable(self, name: str) -> Syntax:
        slot = self.definition.attributes.get(name)
        if slot and slot.kind == "dense" and not slot.depth and slot.detail != "i1":
            items = el.Repeat((el.AttributeValue(name, True, "short"),))
            return el.Literal("["), el.Choice(((items,), ())), el.Literal("]")
        if slot and slot.kind in (UNKNOWN, "dense") and not slot.depth:
            return self._opaque([name], f"the syntax of `{name}`")
        return (self._variable(name, is_item=False),)

    def _directive(self, name: str, parameters: list[Any]) -> Syntax:
        variables = [self._name(p.children[0]) for p in parameters if not isinstance(p, Token)]
        given = list(dict.fromkeys(variables))
        if (name, len(given)) not in self.formats.directives:
            return self._unknown_directive(name, given, f"`custom<{name}>`")
        own, body = self.formats.directives[name, len(given)]
        names = dict(zip(own, given, strict=True))
        syntax = _Compiler(self.formats, self.definition, names, self.unknown).sequence(body)
        if self.is_ods and self.definition.is_omp_or_acc and not fits(syntax, self.definition, given):
            return self._unknown_directive(name, given, f"`custom<{name}>`, whose parameters have changed")
        return syntax

    def _unknown_directive(self, name: str, given: Sequence[str], part: str) -> Syntax:
        """One that ends in the op's region keeps its known clauses, and is opaque only where another one is written."""
        if not (
            name.endswith("Region") and list(self.definition.regions) == given[:1] and self.definition.is_omp_or_acc
        ):
            return self._opaque(given, part)
        clauses: list[Element] = []
        rest = list(given[1:])
        for (directive, _), (fields, body) in self.formats.directives.items():
            prefix = fields[0].removesuffix("vars") if directive.startswith("Known") else None
            if prefix and set(fields) == {field for field in rest if field.startswith(prefix)}:
                syntax = _Compiler(self.formats, self.definition, {}, self.unknown).sequence(body)
                if fits(syntax, self.definition, fields):
                    clauses.append(el.Choice((syntax, ())))
                    rest = [field for field in rest if field not in fields]
        return *clauses, el.Choice(((el.Region(given[0]),), self._opaque(rest, part)))

    def _opaque(self, fields: Sequence[str], part: str) -> Syntax:
        self.unknown.append(part)
        return (el.Opaque(tuple(fields), is_enclosed=False),)


def _anchored(group: Syntax) -> Syntax:
    """An optional group is there only if its first element is."""
    if group and isinstance(group[0], el.Operands | el.Types):
        return (group[0]._replace(required=True), *group[1:])
    return group
