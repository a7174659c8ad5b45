"""Verifies many small units together, one rule at a time.

That is quicker than one unit after another, since a rule's code stays in the processor's cache. A batch only sorts out
the checks that pass. The others run again when their unit's result is asked for, as they would after an edit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from weakref import ref

from omp_acc_lsp.analysis.check_results import CheckResult, check_ahead, is_declaration, verify_again
from omp_acc_lsp.analysis.own_tables import needs_guard
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.catalog import rules_for, rules_of
from omp_acc_lsp.rules.context import CheckContext, QueryCache
from omp_acc_lsp.rules.fixes.budget import MAX_PER_UNIT
from omp_acc_lsp.rules.rule import Rule

# These are the batches by their first units.
Batches = dict[Unit, Sequence[Unit]]
# The op is None for the rules about a whole unit.
_Subject = tuple[CheckContext, Op | None]

# A size is counted in ops, with some more for the unit itself and for long lines.
_MAX_SIZE = 2_800  # of a batch, since a request may have to wait for it
_SIZE_OF_UNIT = 20
_CHARACTERS_PER_OP = 100
_MIN_UNITS = 4
_MAX_FINDINGS = 3  # of a rule in a batch, since one may take long to build and is thrown away
# Two processes that work towards each other batch only this share each, in ever smaller batches, so that they do little
# twice where they meet.
_OWN_SHARE = 0.45


def batches_of(units: Sequence[Unit]) -> Batches:
    """Groups some of the units, in their order."""
    return _grouped([*filter(_may_join_batch, units)] if len(units) >= _MIN_UNITS else [], inf)


def batches_from_both_ends(units: Sequence[Unit]) -> tuple[Batches, Batches]:
    """Returns the batches of a process that starts at the first unit, and of one that starts at the last."""
    usual = [*filter(_may_join_batch, units)]
    share = _OWN_SHARE * sum(map(_size_of, usual))
    return _grouped(usual, share), _grouped(usual[::-1], share)


def _may_join_batch(unit: Unit) -> bool:
    return not (needs_guard(unit.context.registry) or is_declaration(unit) or unit.unknown_ops or unit.link_errors)


def _size_of(unit: Unit) -> int:
    return _SIZE_OF_UNIT + len(unit.ops) + len(unit.roots[0].segment.text) // _CHARACTERS_PER_OP


def _grouped(units: Sequence[Unit], left: float) -> Batches:
    batches: list[list[Unit]] = []
    room = 0.0
    for unit, size in zip(units, map(_size_of, units), strict=True):
        if room < size:
            batches.append([])
            room = min(left / 2, _MAX_SIZE)
        batches[-1].append(unit)
        room, left = room - size, left - size
    return {batch[0]: batch for batch in batches if len(batch) >= _MIN_UNITS}


class BatchVerifier:
    """Runs a batch when the result for its first unit is asked for."""

    def __init__(self, batches: Batches, cache: QueryCache) -> None:
        self._batches = batches
        self._cache = cache
        self._contexts: dict[Unit, CheckContext] = {}
        self._unfinished: set[CheckContext] = set()

    def result_for(self, unit: Unit) -> CheckResult | None:
        """Returns what `verify` would, or None if no batch has the unit, or it has an op that cannot be read."""
        if unit in self._batches:
            self._run(self._batches[unit])
        if (context := self._contexts.pop(unit, None)) is None:
            return None
        result = CheckResult((), context.dependencies, tuple(context.untracked_checks), ref(unit.context))
        if context in self._unfinished:
            result = verify_again(unit, self._cache, result)._replace(before_reports=None)
        unit.forget_users()
        return result

    def _run(self, batch: Sequence[Unit]) -> None:
        self._contexts = {unit: CheckContext(unit, self._cache) for unit in batch if not unit.unreadable_ops}
        for unit, context in self._contexts.items():
            check_ahead(unit)
            context.fixes_built = MAX_PER_UNIT  # so that none are built yet
        self._unfinished, findings = set(), Counter[Rule]()
        for rules, subjects in _by_rules([*self._contexts.values()]):
            for rule in rules:
                self._unfinished.update(_not_passed(rule, subjects, findings))


def _by_rules(contexts: Sequence[CheckContext]) -> list[tuple[Sequence[Rule], list[_Subject]]]:
    """Groups the ops by the rules that they still need. Those of one shape share a list of them."""
    groups: dict[int, tuple[Sequence[Rule], list[_Subject]]] = {}
    for context in contexts:
        for op in context.unit.ops:
            rules = op.variant.family.remaining_rules if op.variant else None
            if rules is None:
                rules = rules_for(op.name, op.node.layout, context.registry)
            if rules:
                groups.setdefault(id(rules), (rules, []))[1].append((context, op))
    return [(rules_of("unit"), [(context, None) for context in contexts]), *groups.values()]


def _not_passed(rule: Rule, subjects: Sequence[_Subject], findings: Counter[Rule]) -> Iterator[CheckContext]:
    """Runs a rule, and marks each check that has not passed as untracked, so that `verify_again` repeats it."""
    check = rule.check
    for context, op in subjects:
        context.op, context.rule = op, rule
        is_given_up = findings.get(rule, 0) >= _MAX_FINDINGS
        try:
            if not is_given_up and next(iter(check(op, context) if op else check(context)), None) is None:
                continue
        except Exception:  # the bug is reported when the check is repeated
            pass
        findings[rule] += 1
        context.mark_untracked()
        yield context
