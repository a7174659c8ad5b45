"""Finds the clauses in an op's syntax."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar import elements as el
from omp_acc_grammar.elements import Syntax


def argument_groups(syntax: Syntax) -> Iterator[str]:
    """Yields the groups that define block arguments, in the order of the arguments."""
    for element in syntax:
        match element:
            case el.Argument(group):
                yield group
            case el.Choice(alternatives):
                yield from (group for alternative in alternatives for group in argument_groups(alternative))
            case el.Repeat(body):
                yield from argument_groups(body)


def clause_keywords(syntax: Syntax) -> dict[str, str]:
    """Maps each operand group, attribute and region to the keyword outside all brackets that introduces it."""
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
                case el.Opaque(names):
                    found.update({name: found.get(name, keyword) for name in names})
        return keyword, depth

    walk(syntax, "", 0)
    return found
