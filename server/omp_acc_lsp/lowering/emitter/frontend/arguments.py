"""Checks the arguments and modifiers between the parentheses of each clause."""

from __future__ import annotations

from collections.abc import Collection

from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.directive import (
    Argument,
    Clause,
    Designator,
    DirectiveError,
    Expression,
    Number,
    word_of,
)
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted, quoted_list

_MAX_LOOPS = 64
_ANY = 1 << 30
# The fewest and the most arguments, where that is not exactly one.
_COUNTS = {
    **dict.fromkeys((*words.MODES, "if_present", "finalize"), (0, 0)),
    **dict.fromkeys(("async", "self", "worker", "vector"), (0, 1)),
    "wait": (0, _ANY),
    "gang": (0, 3),
    "num_gangs": (1, 3),
    "tile": (1, _MAX_LOOPS),
    "device_type": (1, _ANY),
}
_MODIFIERS: dict[str, Collection[str]] = {
    "copyin": ["readonly"],
    "copyout": ["zero"],
    "create": ["zero"],
    "collapse": ["force"],
    "gang": ["num", "dim", "static"],
    "worker": ["num"],
    "vector": ["length"],
    "wait": ["devnum", "queues"],
    "reduction": words.REDUCTIONS,
}
_UNMODIFIED = (("enter data", "copyin"), ("exit data", "copyout"))


def check_arguments(clause: Clause, directive: str) -> None:
    keyword, is_list = clause.keyword, words.lists_variables(clause.keyword, directive)
    fewest, most = (1, _ANY) if is_list else _COUNTS.get(keyword, (1, 1))
    most = 1 if (directive, keyword) == ("set", "device_type") else most
    if len(clause.arguments) < fewest:
        raise DirectiveError(clause.span, f"{quoted(keyword)} needs {'a variable' if is_list else 'an argument'}")
    if len(clause.arguments) > most:
        limit = f"{'at most ' * bool(most)}{counted(most, 'argument')}"
        raise DirectiveError(clause.values[most].span, f"{quoted(keyword)} takes {limit}")
    for position, argument in enumerate(clause.arguments):
        _check_labels(clause, argument, directive, is_first=position == 0)
        if is_list and not isinstance(argument.value, Designator):
            raise DirectiveError(argument.value.span, "expected a variable")
        if keyword == "device_type":
            _check_word(argument.value, words.DEVICE_TYPES)
        elif keyword == "default":
            _check_word(argument.value, ("none", "present"))
        elif keyword == "collapse":
            _check_number(argument.value, "`collapse`", _MAX_LOOPS)
    if keyword == "reduction" and not clause.modifier:
        raise DirectiveError(clause.values[0].span, "`reduction` needs an operator, as in `reduction(+: x)`")
    if keyword == "gang":
        _check_gang(clause)


def gang_role(argument: Argument) -> str:
    return word_of(argument.labels[0]) if argument.labels else "num"


def _check_labels(clause: Clause, argument: Argument, directive: str, *, is_first: bool) -> None:
    labels, keyword = argument.labels, clause.keyword
    if not labels:
        return
    if keyword not in _MODIFIERS or (directive, keyword) in _UNMODIFIED:
        where = f" on {quoted(directive)}" * (keyword in _MODIFIERS)
        raise DirectiveError(labels[0].span, f"{quoted(keyword)} takes no modifier{where}")
    if not is_first and keyword != "gang":
        raise DirectiveError(labels[0].span, "a modifier is written once, before the first argument")
    allowed = _MODIFIERS[keyword]
    if keyword == "wait" and word_of(labels[0]) == "devnum":
        if len(labels) == 1:
            raise DirectiveError(labels[0].span, "`devnum` needs queues after its number, as in `devnum: 0: 1, 2`")
        labels, allowed = labels[2:], ["queues"]
    if labels:
        _check_word(labels[0], allowed)
    if labels[1:]:
        raise DirectiveError(labels[1].span, f"{quoted(keyword)} takes no further modifier")


def _check_word(found: Expression, allowed: Collection[str]) -> None:
    if (word := word_of(found)) not in allowed:
        meant = nearest(word, allowed) if len(allowed) > 1 else None
        raise DirectiveError(found.span, f"expected {quoted_list(allowed)}{did_you_mean(meant)}")


def _check_number(found: Expression, subject: str, most: int) -> None:
    if not isinstance(found, Number) or not 1 <= found.value <= most:
        raise DirectiveError(found.span, f"{subject} takes a number from 1 to {most}")


def _check_gang(clause: Clause) -> None:
    roles: set[str] = set()
    for argument in clause.arguments:
        role, span = gang_role(argument), (*argument.labels, argument.value)[0].span
        if role in roles:
            raise DirectiveError(span, f"{quoted(role)} is given twice")
        roles.add(role)
        if roles >= {"num", "dim"}:
            raise DirectiveError(span, "`gang` cannot have both `num` and `dim`")
        if role == "dim":
            _check_number(argument.value, "`dim`", 3)
