"""Declares the rules that depend only on an op's own types and attributes.

Such a rule is a function of a `TypedOp`. It yields what is wrong, and only the first problem is reported, so each step
may assume that the earlier ones found nothing. It runs once for all the ops that differ only in their values' names.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.constraints import operand_type
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.host.type_lists import has_mistyped_operand, restate_result
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.syntax.types.comparison import Sameness, compare
from omp_acc_lsp.syntax.types.model import Type, parse_type
from omp_acc_lsp.text.phrases import quoted

# Flang 19 has the first two and LLVM 23 has the last. Their rules are not those of the release that we know.
_OF_OTHER_RELEASES = ("!fir.complex", "!fir.real", "!llvm.byte")


class Problem(NamedTuple):
    """A problem with an operand or a result. One with the op as a whole is a plain string."""

    predicate: str  # what is said of the op, such as `needs a shape`
    group: str = ""  # the operand group to underline
    result: tuple[int, str] | None = None  # the position of a result, and the type that it should have


Problems = Iterator[Problem | str]


class TypedOp:
    """An op's parsed types and its attributes. `op[group]` is the type of an operand, or the empty type."""

    def __init__(self, op: Op) -> None:
        self.name = op.name
        self.is_generic = op.is_generic
        self.tokens = op.node.tokens
        self.attributes = op.attributes
        self.items = op.items
        self.parse = op.context.types.parse
        self.operands = [self.parse(use.stated_type) for use in op.uses]
        self.results = list(map(self.parse, op.result_types))
        self.result = self.results[0] if self.results else parse_type("")
        self._op = op

    def __getitem__(self, group: str) -> Type:
        return next(iter(self.group(group)), parse_type(""))

    def group(self, name: str) -> list[Type]:
        return [self.operands[position] for position in self._op.fields.groups.get(name, ())]

    def count(self, group: str) -> int:
        return len(self._op.fields.groups.get(group, ()))

    def text(self, attribute: str) -> str:
        return self.attributes[attribute].text if attribute in self.attributes else ""

    def type_attribute(self, name: str) -> Type:
        """Returns the type that an attribute holds, or the empty type if nothing may be concluded about it."""
        type_ = self.parse(self.text(name))
        return type_ if self.understands(type_) else parse_type("")

    def understands(self, type_: Type) -> bool:
        return _has_known_parts(type_) and not self._op.context.type_error(type_.text)

    def result_must_be(self, expected: Type | str, position: int = 0) -> Iterator[Problem]:
        expected = self.parse(expected) if isinstance(expected, str) else expected
        if differ(stated := self.results[position], expected):
            which = f" as result #{position}" * (len(self.results) > 1)
            yield Problem(f"gives {named(expected)}{which} here, not {named(stated)}", result=(position, expected.text))


Verifier = Callable[[TypedOp], Problems]


def differ(one: Type, other: Type) -> bool:
    return compare(one, other) is Sameness.DIFFERENT


def named(type_: Type) -> str:
    return quoted(type_.text)


def type_rule(code: str, *names: str, needs_all_types: bool = True) -> Callable[[Verifier], Verifier]:
    """Checks the ops of these names. It skips one with an unknown type, or with a type that another rule reports.

    Without `needs_all_types`, a type that the syntax implies may be missing, because it could not be worked out.
    """

    def declare(verify: Verifier) -> Verifier:
        @op_rule(code, *names, is_local=True)
        @wraps(verify)
        def check(op: Op, context: CheckContext) -> Iterator[Finding]:
            typed = TypedOp(op)
            types = [type_ for type_ in typed.operands + typed.results if type_ or needs_all_types]
            if _has_its_parts(op) and all(map(typed.understands, types)):
                problem = next(verify(typed), None)
                if problem and not has_mistyped_operand(op) and not any(operand_type(op, context)):
                    yield _finding(op, Problem(problem) if isinstance(problem, str) else problem)

        return verify

    return declare


def _has_its_parts(op: Op) -> bool:
    """Returns false if an operand or a result is missing, which another rule reports."""
    assert op.definition is not None
    operands = [name for name, group in op.definition.operands.items() if group.arity == "one"]
    results = sum(group.arity == "one" for group in op.definition.results.values())
    return all(len(op.group(name)) == 1 for name in operands) and len(op.result_types) >= results


@lru_cache(2048)
def _has_known_parts(type_: Type) -> bool:
    return all(part.is_known and not _is_unusual(part) for part in type_.walk())


def _is_unusual(type_: Type) -> bool:
    """LLVM reads an array without extents as one of unknown rank, and gives a negative parameter another meaning."""
    is_negative = any(parameter.startswith("-") for parameter in type_.parameters)
    return type_.name in _OF_OTHER_RELEASES or is_negative or (type_.name == "!fir.array" and not type_.dimensions)


def _finding(op: Op, problem: Problem) -> Finding:
    use, message = op.operand(problem.group), f"{quoted(op.name)} {problem.predicate}"
    place = use.place if use else op.place
    return Finding(place, message, fixes=restate_result(op, *problem.result) if problem.result else ())
