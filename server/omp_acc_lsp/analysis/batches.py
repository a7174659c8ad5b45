"""Verifies many small units together, one rule at a time.

That is quicker than one unit after another, since a rule's code stays in the processor's cache. The results are those
of `verify`: a batch only looks for the checks that find something, and those are then run again as usual.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf
from weakref import ref

from omp_acc_lsp.analysis.check_results import CheckResult, check_ahead, is_declaration, verify_again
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

_MAX_OPS = 1_500  # of a batch, since a request may have to wait for it
_MIN_UNITS = 4
# When two processes work towards each other, their batches shrink up to this share, so that little is done twice.
_OWN_SHARE = 0.45


def batches_of(units: Sequence[Unit]) -> Batches:
    """Groups some of the units, in their order."""
    return _grouped([*filter(_may_join_batch, units)] if len(units) >= _MIN_UNITS else [], inf)


def batches_from_both_ends(units: Sequence[Unit]) -> tuple[Batches, Batches]:
    """Returns the batches of a process that starts at the first unit, and of one that starts at the last."""
    usual = [*filter(_may_join_batch, units)]
    share = _OWN_SHARE * sum(len(unit.ops) for unit in usual)
    return _grouped(usual, share), _grouped(usual[::-1], share)


def _may_join_batch(unit: Unit) -> bool:
    registry = unit.context.registry
    is_guarded = registry.differences or registry.has_unseen_code
    return not (is_guarded or is_declaration(unit) or unit.unknown_ops or unit.link_errors)


def _grouped(units: Sequence[Unit], ops_left: float) -> Batches:
    batches: list[list[Unit]] = []
    room = 0.0
    for unit in units:
        if room < len(unit.ops):
            batches.append([])
            room = min(ops_left / 2, _MAX_OPS)
        batches[-1].append(unit)
        room, ops_left = room - len(unit.ops), ops_left - len(unit.ops)
    return {batch[0]: batch for batch in batches if len(batch) >= _MIN_UNITS}


def verify_together(batch: Sequence[Unit], cache: QueryCache) -> Iterator[tuple[Unit, CheckResult]]:
    """Yields the result for each unit, except one with an op that cannot be read."""
    contexts = [CheckContext(unit, cache) for unit in batch if not unit.unreadable_ops]
    for context in contexts:
        check_ahead(context.unit)
        context.fixes_built = MAX_PER_UNIT  # so that none are built yet
    with_findings: set[CheckContext] = set()
    for rules, subjects in _by_rules(contexts):
        for rule in rules:
            with_findings.update(_finding_something(rule, subjects))
    for context in contexts:
        unit = context.unit
        result = CheckResult((), context.dependencies, tuple(context.untracked_checks), ref(unit.context))
        if context in with_findings:
            result = verify_again(unit, cache, result)._replace(before_reports=None)
        unit.forget_users()
        yield unit, result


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


def _finding_something(rule: Rule, subjects: Sequence[_Subject]) -> Iterator[CheckContext]:
    """Runs a rule, and marks each check that finds something as untracked, so that `verify_again` repeats it."""
    check = rule.check
    for context, op in subjects:
        context.op, context.rule = op, rule
        try:
            is_passed = next(iter(check(op, context) if op else check(context)), None) is None
        except Exception:  # the bug is reported when the check is repeated
            is_passed = False
        if not is_passed:
            context.mark_untracked()
            yield context
