"""Compares a table from the user's tree with the bundled table that the hand-written code was written for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.table import Table


class Differences(NamedTuple):
    """Something that was renamed counts as removed under its old name, and as added under its new one."""

    added_ops: frozenset[str]
    removed_ops: frozenset[str]
    redefined_ops: frozenset[str]  # these have changed so much that they count as new ones
    # The next two map each op that differs to the names of its operand groups, attributes and regions.
    added_fields: Mapping[str, frozenset[str]]
    lost_fields: Mapping[str, frozenset[str]]  # a field with another type or arity is lost too
    added_cases: Mapping[str, frozenset[str]]  # by the name of the enum
    lost_words: frozenset[str]  # the names of ops, clauses, fields and enum cases that something no longer has


def differences_between(bundled: Table, own: Table) -> Differences | None:
    """Returns None if the tables have the same ops, clauses and enums."""
    redefined, added_fields, lost_fields, added_cases = set(), {}, {}, {}
    words = set(removed := bundled.omp_acc_ops - own.omp_acc_ops)
    for name in [name for name in bundled.ops if name in own.ops and not bundled.ops.has_same_row(name, own.ops)]:
        old, new = bundled.ops[name], own.ops[name]
        before, after = _fields(old), _fields(new)
        if old.is_omp_or_acc and _is_redefined(old, new):
            redefined.add(name)
        if old.is_omp_or_acc and (added := after.keys() - before.keys()):
            added_fields[name] = frozenset(added)
        if lost := {field for field, slot in before.items() if after.get(field) != slot}:
            lost_fields[name] = frozenset(lost)
        if old.is_omp_or_acc:
            words |= (before.keys() - after.keys()) | (old.clauses - new.clauses)
    for name, old in [item for item in bundled.attributes.items() if item[1].is_omp_or_acc]:
        cases = frozenset((own.attributes.get(name) or Definition(name)).cases)
        if added := set(cases).difference(old.cases):
            added_cases[name] = frozenset(added)
        words |= set(old.cases) - cases
    added_ops = own.omp_acc_ops - bundled.omp_acc_ops
    found = Differences(
        added_ops, removed, frozenset(redefined), added_fields, lost_fields, added_cases, frozenset(words)
    )
    return found if any(found) else None


def _is_redefined(old: Definition, new: Definition) -> bool:
    """Returns whether parts have changed that hand-written code goes through in order, and never asks for by name."""
    before, after = set(old.argument_groups), set(new.argument_groups)
    has_renamed_arguments = before - after and after - before
    has_lost_traits = old.traits - new.traits - {"AttrSizedOperandSegments"}
    return bool(
        has_renamed_arguments or has_lost_traits or [*old.results, *old.regions] != [*new.results, *new.regions]
    )


def _fields(op: Definition) -> dict[str, Any]:
    """Returns the fields without their keywords, which hand-written code does not read."""
    parts = (op.operands, op.attributes, op.regions)
    return {name: slot._replace(clause="") for part in parts for name, slot in part.items()}
