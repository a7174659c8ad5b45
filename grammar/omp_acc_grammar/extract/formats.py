"""Turns an assembly format into syntax elements, with the help of `custom.formats`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.elements import Element, Syntax

Format = Tree[Any]

_HERE = Path(__file__).parent
_PARSER = Lark.open(str(_HERE.parent / "formats.lark"), parser="lalr", start=["formats", "sequence"])
_ALL_GROUPS = {"operands": el.ALL_OPERANDS, "results": el.ALL_RESULTS}


class UnknownDirectiveError(Exception):
    """A format uses a `custom<>` directive that `custom.formats` lacks."""


class Formats:
    """What `custom.formats` defines for one release."""

    def __init__(self, release: int) -> None:
        self.directives: dict[tuple[str, int], tuple[list[str], Format]] = {}
        self.ops: dict[str, Format] = {}
        self.forms: dict[str, Format] = {}
        text = (_HERE / "custom.formats").read_text(encoding="utf-8")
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

    def syntax(self, definition: Definition, ods_format: str | None, successors: list[str]) -> Syntax | None:
        written = self.ops.get(definition.name) or self.forms.get(definition.name)
        if written is None and ods_format is None:
            return None
        tree = written or _PARSER.parse(ods_format or "", start="sequence")
        return _Compiler(self, definition, successors, {}, is_ods=written is None).sequence(tree)


def _last_release(entry: Format) -> float:
    limit = next(entry.find_data("releases"), None)
    return int(str(limit.children[0])) if limit else float("inf")


class _Compiler:
    """Compiles a format of `definition`. Inside a directive, `names` maps its parameters to the op's."""

    def __init__(
        self,
        formats: Formats,
        definition: Definition,
        successors: list[str],
        names: Mapping[str, str],
        *,
        is_ods: bool = False,
    ) -> None:
        self.formats = formats
        self.definition = definition
        self.successors = successors
        self.names = names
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
        return tuple(found)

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
            case "repeat", [body]:
                yield el.Repeat(self.sequence(body))
            case "counted", [sizes, group, body]:
                yield el.Counted(self._name(sizes), self._name(group), self.sequence(body))
            case "struct", []:
                entries = tuple(
                    (el.Literal(name), el.Literal("="), el.AttributeValue(name, False, "short"))
                    for name in self.definition.attributes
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
        if name in self.successors:
            return el.Successor()
        return el.AttributeValue(name, is_item, "short")

    def _directive(self, name: str, parameters: list[Any]) -> Syntax:
        variables = [self._name(p.children[0]) for p in parameters if not isinstance(p, Token)]
        given = list(dict.fromkeys(variables))
        if (name, len(given)) not in self.formats.directives:
            raise UnknownDirectiveError(f"{self.definition.name}: custom<{name}>({', '.join(given)})")
        own, body = self.formats.directives[name, len(given)]
        names = dict(zip(own, given, strict=True))
        return _Compiler(self.formats, self.definition, self.successors, names).sequence(body)


def _anchored(group: Syntax) -> Syntax:
    """An optional group is there only if its first element is."""
    if group and isinstance(group[0], el.Operands | el.Types):
        return (group[0]._replace(required=True), *group[1:])
    return group


def argument_groups(syntax: Syntax) -> Iterator[str]:
    """The groups that define block arguments, in the order of the arguments."""
    for element in syntax:
        match element:
            case el.Argument(group):
                yield group
            case el.Choice(alternatives):
                yield from (group for alternative in alternatives for group in argument_groups(alternative))
            case el.Repeat(body):
                yield from argument_groups(body)


def clause_keywords(syntax: Syntax) -> dict[str, str]:
    """For each operand group, attribute and region, the keyword outside all brackets that introduces it."""
    found: dict[str, str] = {}

    def walk(elements: Syntax, keyword: str, depth: int) -> tuple[str, int]:
        for element in elements:
            match element:
                case el.Literal("(" | "[" | "{"):
                    depth += 1
                case el.Literal(")" | "]" | "}"):
                    depth -= 1
                    keyword = keyword if depth else ""
                case el.Literal(text) if text.isidentifier() and not depth:
                    keyword = text
                case el.Choice(alternatives) | el.AnyOrder(alternatives):
                    ends = [walk(alternative, keyword, depth) for alternative in alternatives]
                    if isinstance(element, el.Choice) and all(alternatives):
                        keyword, depth = ends[0]
                case el.Repeat(body):
                    walk(body, keyword, depth)
                case el.Counted(name, _, body):
                    found.setdefault(name, keyword)
                    walk(body, keyword, depth)
                case el.Operands(name) | el.AttributeValue(name) | el.ImpliedAttribute(name) | el.Region(name):
                    found.setdefault(name, keyword)
        return keyword, depth

    walk(syntax, "", 0)
    return found
