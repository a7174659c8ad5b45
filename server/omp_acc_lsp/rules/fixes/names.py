"""Names for the values that a fix adds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.value_names import VALUE_NAME, module_values, names_inside
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.syntax.separation import substitute


def fresh_names(near: Op, name_hint: str, context: CheckContext) -> Iterator[str]:
    """`%stem`, `%stem_1` and so on, without those that would collide with a value in `near` or beside it."""
    taken = context.ask(module_values).union(VALUE_NAME.findall(near.top_level.segment.text))
    if near.parent is None and declared_name(near) is None:
        taken |= context.ask(names_inside)
    name_hint = name_hint.removeprefix("%").partition("#")[0]
    name_hint = (
        f"%v{name_hint}" if name_hint[:1].isdigit() else f"%{name_hint}"
    )  # a name that starts with a digit has only digits
    return (name for number in count() if (name := f"{name_hint}_{number}" if number else name_hint) not in taken)


def fresh_name(near: Op, name_hint: str, context: CheckContext) -> str:
    return next(fresh_names(near, name_hint, context))


def unshadowed(beside: Op, lines: Sequence[str], context: CheckContext) -> list[str]:
    """New `lines` with other names where they would redefine a value of the module."""
    taken = context.ask(module_values)
    own = set(VALUE_NAME.findall("\n".join(lines)))
    names = {old: next(new for new in fresh_names(beside, old, context) if new not in own) for old in own & taken}
    return [substitute(VALUE_NAME, lambda name: names.get(name[0], name[0]), line) for line in lines]
