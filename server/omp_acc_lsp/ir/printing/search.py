"""Prints by walking an op's syntax tree in reverse, from the parts of the op to tokens.

At each choice, the alternative that prints the most parts of the op wins. A tie goes to the shortest.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.ir.printing import attributes
from omp_acc_lsp.ir.printing.data import OpData
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.tree import REGION_TOKEN

# These are placeholders for the attribute dictionary, which gets whatever the clauses do not print.
DICTIONARY = "{attributes}"
KEYWORD_DICTIONARY = "attributes {attributes}"
EMPTY_REGION = "{\n}"

# Flags are printed in the order of the syntax, except these, which modify the others and come first.
_LEADING_FLAGS = ("always", "implicit", "ompx_hold", "close", "present", "cgroup", "fallback")


@dataclass(frozen=True)
class Progress:
    """How much of each part of the op has been printed."""

    used: Mapping[tuple[str, str], int] = field(default_factory=dict)  # by the kind of part and its name
    flags: frozenset[tuple[str, str]] = frozenset()  # an attribute's name with one flag
    arguments: tuple[str, ...] = ()  # the group of each block argument
    regions: tuple[str, ...] = ()
    score: int = 0

    def count(self, kind: str, name: str) -> int:
        return self.used.get((kind, name), 0)

    def after(self, kind: str, name: str, amount: int = 1) -> Progress:
        used = {**self.used, (kind, name): self.count(kind, name) + amount}
        return replace(self, used=used, score=self.score + amount)


Step = tuple[list[str], Progress]


class Search:
    """Prints one op. `values` are the attributes that clauses may hold. `excluded` keywords are not printed."""

    def __init__(
        self, op: OpData, definition: Definition, table: Table, values: Mapping[str, Attribute], excluded: Iterable[str]
    ) -> None:
        self._op = op
        self._definition = definition
        self._table = table
        self._values = values
        self._excluded = frozenset(excluded)
        self._arguments = next(iter(op.regions.values()), ())
        self._ends: dict[str, int] = {}  # where the operands of a group end for now, inside a `Counted`

    def run(self) -> tuple[list[str], Progress, set[str]] | None:
        """Returns the tokens and the attributes that they hold, or None if a part that needs a clause is left out."""
        step = self._sequence(self._definition.syntax or (), Progress())
        if step is None:
            return None
        done = step[1]
        held = {name for kind, name in done.used if kind in ("attribute", "item")} | {name for name, _ in done.flags}
        is_whole = (
            all(done.count("operand", group) == len(values) for group, values in self._op.operands.items())
            and len(done.arguments) in (0, len(self._arguments))
            and set(done.regions) == set(self._op.regions)
            and all(self._is_used_up(name, done) for name in held)
        )
        return (*step, held) if is_whole else None

    def _is_used_up(self, name: str, done: Progress) -> bool:
        value = self._values[name]
        if done.count("attribute", name):
            return True
        if value.kind in ("array", "dense"):
            return done.count("item", name) == len(value.items)
        return all((name, flag) in done.flags for flag in _flags(value))

    # ---- Structure

    def _sequence(self, syntax: el.Syntax, done: Progress) -> Step | None:
        tokens: list[str] = []
        for element in syntax:
            if (step := self._element(element, done)) is None:
                return None
            tokens += step[0]
            done = step[1]
        return tokens, done

    def _element(self, element: el.Element, done: Progress) -> Step | None:
        match element:
            case el.Literal(text):
                return None if text in self._excluded else ([text], done)
            case el.Choice(alternatives):
                steps = filter(None, (self._sequence(alternative, done) for alternative in alternatives))
                return max(steps, key=lambda step: (step[1].score, -len(step[0])), default=None)
            case el.AnyOrder(alternatives):
                return self._sequence(tuple(el.Choice((clause, ())) for clause in alternatives), done)
            case el.Repeat(body):
                return self._repeat(body, done)
            case el.Counted():
                return self._counted(element, done)
            case el.Operands(group, required, many):
                left = self._op.operands.get(group, ())[done.count("operand", group) : self._ends.get(group)]
                return _listed("operand", group, [value.name for value in left[: None if many else 1]], required, done)
            case el.Types(group, required, many):
                types = self._types(group, done)[done.count("type", group) :]
                return _listed("type", group, types[: None if many else 1], required, done)
            case el.FunctionType(el.ALL_OPERANDS, el.ALL_RESULTS):
                inputs = [
                    value.type for group in self._definition.operands for value in self._op.operands.get(group, ())
                ]
                return [function_type(inputs, self._op.result_types)], done
            case el.Argument(group):
                return self._argument(group, done)
            case el.Region(name):
                if name not in self._op.regions:
                    return [EMPTY_REGION], done
                return [REGION_TOKEN], replace(done, regions=(*done.regions, name), score=done.score + 1)
            case el.AttributeValue(name, is_item, spelling):
                if (taken := self._take(name, is_item, done)) is None:
                    return None
                text = attributes.in_clause(taken[0], self._definition.attributes[name], spelling, self._table)
                return [text] if text else [], taken[1]
            case el.ImpliedAttribute():
                return self._implied(element, done)
            case el.AttributeDictionary(has_keyword):
                return [KEYWORD_DICTIONARY if has_keyword else DICTIONARY], done
            case el.Location():
                location = self._arguments[len(done.arguments) - 1].location
                return [location] if location else [], done
            case el.InferredType() | el.UnlessType() | el.PropertyDictionary():
                return [], done
        return None

    def _repeat(self, body: el.Syntax, done: Progress) -> Step | None:
        items: list[list[str]] = []
        while (step := self._sequence(body, done)) and step[1].score > done.score:
            items.append(step[0])
            done = step[1]
        leading = [item for flag in _LEADING_FLAGS for item in items if item[:1] == [flag]]
        items = leading + [item for item in items if item not in leading]
        return ([token for item in items for token in (",", *item)][1:], done) if items else None

    def _counted(self, element: el.Counted, done: Progress) -> Step | None:
        taken = self._take(element.name, True, done)
        if taken is None or taken[0].integer is None:
            return None
        end = self._ends[element.group] = done.count("operand", element.group) + taken[0].integer
        step = self._sequence(element.body, taken[1])
        del self._ends[element.group]
        return step if step and step[1].count("operand", element.group) == end else None

    # ---- Values

    def _types(self, group: str, done: Progress) -> Sequence[str]:
        if group in self._definition.operands:
            return [value.type for value in self._op.operands.get(group, ())[: done.count("operand", group)]]
        if group in self._definition.results or group == el.ALL_RESULTS:
            return self._op.result_types
        return [argument.type for argument, own in zip(self._arguments, done.arguments, strict=False) if own == group]

    def _argument(self, group: str, done: Progress) -> Step | None:
        if len(done.arguments) == len(self._arguments):
            return None
        argument = self._arguments[len(done.arguments)]
        return [argument.name], replace(done, arguments=(*done.arguments, group), score=done.score + 1)

    # ---- Attributes

    def _take(self, name: str, is_item: bool, done: Progress) -> tuple[Attribute, Progress] | None:
        value = self._values.get(name)
        if value is None:
            return None
        kind, parts = ("item", value.items) if is_item else ("attribute", (value,))
        index = done.count(kind, name)
        return (parts[index], done.after(kind, name)) if index < len(parts) else None

    def _implied(self, element: el.ImpliedAttribute, done: Progress) -> Step | None:
        name, is_item, text = element
        value = self._values.get(name)
        if value is not None and is_item and value.kind in ("integer", "enum"):
            flags = {(name, flag) for flag in _flags(value._replace(text=text))}
            if not flags <= {(name, flag) for flag in _flags(value)} - done.flags:
                return None
            return [], replace(done, flags=done.flags | flags, score=done.score + len(flags))
        taken = self._take(name, is_item, done)
        if taken is None:
            return None
        texts = (taken[0].text, str(taken[0].integer), attributes.in_full(taken[0], self._table, is_item=True))
        return ([], taken[1]) if text in texts else None


def function_type(inputs: Sequence[str], results: Sequence[str]) -> str:
    listed = ", ".join(results)
    return f"({', '.join(inputs)}) -> {listed if len(results) == 1 and listed[0] != '(' else f'({listed})'}"


def _listed(kind: str, group: str, texts: Sequence[str], required: bool, done: Progress) -> Step | None:
    if not texts:
        return None if required else ([], done)
    return [", ".join(texts)], done.after(kind, group, len(texts))


def _flags(value: Attribute) -> frozenset[str]:
    """Returns the cases of an enum or the bits of an integer. The value zero counts as a flag of its own."""
    if value.kind == "enum":
        return value.cases
    number = value.integer or 0
    return frozenset(str(1 << bit) for bit in range(number.bit_length()) if number >> bit & 1) or frozenset("0")
