"""Defines a directive and its clauses, and renders them as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op

# Two of these clauses mean the same as one clause with both lists.
_LIST_KEYWORDS = """affinity aligned allocate attach copy copyin copyout copyprivate create delete depend detach
    device_resident deviceptr firstprivate from has_device_addr host in_reduction is_device_ptr lastprivate linear link
    map no_create present private reduction task_reduction to uniform use_device use_device_addr use_device_ptr"""
_LISTS = frozenset(_LIST_KEYWORDS.split())
_ACC_LISTS = frozenset({"device", "self"})  # these are lists on `update`; elsewhere each appears only once


class Clause(NamedTuple):
    """`keyword(modifier: arguments: tail)`, of which all but the keyword may be empty."""

    keyword: str
    arguments: tuple[str, ...] = ()
    modifier: str = ""  # such as a map type or a reduction's operator
    tail: str = ""  # a linear step or an alignment
    device_type: str = ""  # set if the clause applies to one device type only
    is_implicit: bool = False  # the compiler added it, or would have

    @property
    def inside(self) -> str:
        return ": ".join(filter(None, (self.modifier, ", ".join(self.arguments), self.tail)))

    @property
    def text(self) -> str:
        return f"{self.keyword}({self.inside})" if self.inside else self.keyword


class Directive(NamedTuple):
    dialect: str
    name: str  # such as `target teams` or `enter data`
    ops: tuple[Op, ...]  # a combined construct has several, the outermost first
    argument: str = ""  # what is in parentheses after the name
    clauses: tuple[Clause, ...] = ()
    implicit: tuple[Clause, ...] = ()  # these are not in the text

    @property
    def head(self) -> str:
        return f"!${self.dialect} {self.name}" + (f"({self.argument})" if self.argument else "")

    @property
    def text(self) -> str:
        groups: dict[tuple[str, ...], list[str]] = {}
        for device in dict.fromkeys(clause.device_type for clause in self.clauses if clause.device_type):
            groups.setdefault(self._texts(device), []).append(device)
        tagged = (f"device_type({', '.join(devices)}) {' '.join(texts)}" for texts, devices in groups.items())
        return " ".join((self.head, *self._texts(""), *tagged))

    def _texts(self, device_type: str) -> tuple[str, ...]:
        return tuple(clause.text for clause in self.clauses if clause.device_type == device_type)


def assembled(name: str, ops: Sequence[Op], clauses: Iterable[Clause] = (), argument: str = "") -> Directive:
    """Joins lists of one kind, and drops what several ops of a combined construct repeat."""
    dialect = ops[0].dialect
    joined: dict[Clause, dict[str, None]] = {}
    given = dict.fromkeys(clauses)
    for clause in given:
        if clause.is_implicit and clause._replace(is_implicit=False) in given:
            continue
        is_list = clause.keyword in _LISTS or (dialect == "acc" and clause.keyword in _ACC_LISTS)
        # The order and the repeats of a dependence's iteration vector have a meaning.
        if is_list and clause.modifier != "sink":
            joined.setdefault(clause._replace(arguments=()), {}).update(dict.fromkeys(clause.arguments))
        else:
            joined[clause] = {}
    whole = [clause._replace(arguments=clause.arguments or tuple(items)) for clause, items in joined.items()]
    stated, implicit = (tuple(clause for clause in whole if clause.is_implicit is wanted) for wanted in (False, True))
    return Directive(dialect, name, tuple(ops), argument, stated, implicit)


def flags(op: Op, keywords: dict[str, str]) -> list[Clause]:
    """Returns a clause without arguments for each unit attribute in `keywords` that the op has."""
    return [Clause(keyword) for attribute, keyword in keywords.items() if attribute in op.attributes]
