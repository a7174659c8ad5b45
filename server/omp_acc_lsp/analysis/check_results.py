"""Runs the rules on one unit: all of them, or only the checks that an edit can have changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple
from weakref import ref

from omp_acc_lsp.analysis.own_tables import guarded_findings, needs_guard
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.catalog import local_and_other_rules, rules_for, rules_of
from omp_acc_lsp.rules.context import Check, CheckContext, Dependency, Query, QueryCache
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import Rule
from omp_acc_lsp.rules.unit_cache import TALLIED
from omp_acc_lsp.syntax.tokens import without_symbol_names

# This is more than are ever shown, because some may be expected by a test or suppressed.
MAX_FINDINGS_OF_RULE = 3_000

# These conclude nothing from what an op lacks, so they also hold beside a clause that is opaque.
_ABOUT_ONE_PART = ("operand-type", "attribute-range", "wrong-parent", "missing-terminator")
_MAX_DECLARATIONS = 2_000
_MAX_DECLARATION_LENGTH = 4_000
_FEW_OPS = 1_000  # a smaller unit does not keep its index of users after it is checked
failed_rules: set[str] = set()
_type_of = attrgetter("type")

Report = tuple[Rule, Finding]


class CheckResult(NamedTuple):
    """What the checks of one unit found, and what they depend on."""

    reports: Sequence[Report]
    dependencies: Mapping[Query, Dependency]
    # These checks called `mark_untracked` or reported something, and run again whenever the unit is revisited.
    # It is None if a rule reached its limit of findings, so that some checks never ran.
    untracked: Collection[Check] | None
    context: ref[ChunkContext]  # with other aliases, an equal declaration may mean something else
    # If an edit elsewhere has caused the reports, this is the result before it, which holds again after an undo.
    before_reports: CheckResult | None = None


def findings_of(rule: Rule, *subject: object) -> list[Finding]:
    found: list[Finding] = []
    try:
        for finding in rule.check(*subject):
            found.append(finding)
            if len(found) == MAX_FINDINGS_OF_RULE:
                break
    except Exception:
        _note_failure(rule)
    return found


def _note_failure(rule: Rule) -> None:
    """Logs a rule's exception once. A bug in one rule must not cost the user the results of the others."""
    if rule.code not in failed_rules:
        failed_rules.add(rule.code)
        import logging  # here, so that `check` starts sooner

        logging.getLogger(__name__).exception("the rule %s failed", rule.code)


def verify(unit: Unit, cache: QueryCache) -> CheckResult:
    run, text, passed = _Run(unit, cache), _text_without_name(unit), unit.context.variants.passed_declarations
    if text in passed:
        for index, rule in passed[text]:
            if index is None:
                run.check_unit([rule])
            else:
                run.check_readable_op(unit.ops[index], [rule])
        return run.check_result({})
    run.check_unit(_unit_rules(unit))
    run.check_ops(unit.ops)
    result = run.check_result({})
    if text and not (result.reports or unit.unreadable_ops) and len(passed) < _MAX_DECLARATIONS:
        checks = [*(result.untracked or ()), *(check for one in result.dependencies.values() for check in one.checks)]
        passed[text] = [(op and unit.ops.index(op), rule) for op, rule in dict.fromkeys(checks)]
    return result


def tally_ahead(unit: Unit) -> None:
    """Works out what a unit adds to the facts about its module. Later, two processes would both have to."""
    _ = unit.mentioned_symbols
    for items_of in () if unit.context.registry.differences else TALLIED:  # else only a rule may ask, under its guard
        with suppress(Exception):  # the rule that asks is to meet the bug, and report it
            items_of(unit)


def check_ahead(unit: Unit) -> None:
    """Does the part of `verify` that needs no module. That then repeats only the checks that have found something."""
    if is_declaration(unit):
        return  # most are copies, which need none of this
    _ = unit.unreadable_ops, [*map(unit.context.type_error, unit.stated_types)]
    if unchecked := {variant for variant in unit.variants if variant.family.remaining_rules is None}:
        run = _Run(unit, QueryCache(Module(units=[unit])))
        for op in [op for op in unit.checked_ops if op.variant in unchecked]:
            run.check_locally(op)


def _text_without_name(unit: Unit) -> str:
    """Returns the text of a short declaration that refers to no other, or else an empty string.

    flang repeats a few privatizers under many names. Once one has passed, the others need only the checks that look
    outside them.
    """
    text = unit.roots[0].segment.text
    if len(unit.roots) > 1 or len(text) > _MAX_DECLARATION_LENGTH or text.count("@") != 1:
        return ""
    return without_symbol_names(text) if is_declaration(unit) else ""


def is_declaration(unit: Unit) -> bool:
    return unit.roots[0].name.startswith(("omp.", "acc.")) and bool(unit.declared_names)


def verify_again(unit: Unit, cache: QueryCache, earlier: CheckResult, affected: set[Op] | None = None) -> CheckResult:
    """Runs only the checks that are out of date, and keeps the dependencies of the others.

    `earlier` is the result for the same unit, or for its previous version if it was edited in place. In that case,
    `affected` holds the ops that the edit may concern, and all their checks are run.
    """
    if earlier.untracked is None or earlier.context() is not unit.context:
        return verify(unit, cache)
    if affected is None and earlier.before_reports and not _outdated(earlier.before_reports, cache):
        earlier = earlier.before_reports
    outdated = _outdated(earlier, cache)
    checks = {
        *(earlier.untracked or ()),
        *(check for query in outdated for check in earlier.dependencies[query].checks),
    }
    if not checks and affected is None:
        return earlier
    # The rules to run again on each op. The ops in `whole` get all their rules.
    stale: dict[Op | None, set[Rule | None]] = defaultdict(set)
    for subject, rule in checks:
        stale[subject].add(rule)
    run, whole, registry = _Run(unit, cache), affected or (), unit.context.registry
    if affected is not None or None in stale:
        run.check_unit([rule for rule in _unit_rules(unit) if affected is not None or rule in stale[None]])
    for op in [op for op in unit.ops if op in stale or op in whole]:
        if op in whole:
            run.check_ops([op])
        else:
            run.check_op(op, [rule for rule in rules_for(op.name, op.node.layout, registry) if rule in stale[op]])
    if run.is_cut_short:
        return verify(unit, cache)
    segment = unit.roots[0].segment

    def is_kept(check: Check) -> bool:
        """Returns whether a check was not run again, and its op was not removed by the edit."""
        op = check[0]
        return check not in checks and (
            affected is None or (op is not None and op.segment is segment and op not in whole)
        )

    kept = ((query, [*filter(is_kept, dependency.checks)]) for query, dependency in earlier.dependencies.items())
    result = run.check_result({query: Dependency(cache[query], users) for query, users in kept if users})
    if result.reports and affected is None:
        return result._replace(before_reports=earlier.before_reports if earlier.reports else earlier)
    return result


def _outdated(result: CheckResult, cache: QueryCache) -> list[Query]:
    return [query for query, dependency in result.dependencies.items() if cache[query] != dependency.result]


def _unit_rules(unit: Unit) -> Sequence[Rule]:
    has_errors = unit.unreadable_ops or unit.link_errors or unit.unknown_ops
    return rules_of("unit", "parse_errors") if has_errors else rules_of("unit")


class _Run:
    """Runs checks on one unit, and collects their reports and dependencies."""

    def __init__(self, unit: Unit, cache: QueryCache) -> None:
        self._context = CheckContext(unit, cache)
        self._reports: list[Report] = []
        self._counts: Counter[Rule] | None = None
        self._exhausted: set[Rule] = set()

    @property
    def is_cut_short(self) -> bool:
        return bool(self._exhausted)

    def check_unit(self, applicable: Iterable[Rule]) -> None:
        context = self._context
        context.op = None
        for context.rule in applicable:
            for finding in findings_of(context.rule, context):
                self._report(context.rule, finding)

    def check_ops(self, ops: Iterable[Op]) -> None:
        """Runs all the rules of each op, except the local ones that an op like it has passed."""
        is_well_typed = not self._context.unit.link_errors
        for op in ops:
            remaining = op.variant.family.remaining_rules if is_well_typed and op.variant else None
            if remaining is None:
                remaining = self.check_locally(op)
            if remaining:
                self.check_op(op, remaining)

    def check_locally(self, op: Op) -> Sequence[Rule]:
        """Runs the local rules of an op, unless one like it has passed them. It returns the rules that remain."""
        variant, registry = op.variant, self._context.registry
        if variant is None or None in op.operands:
            return rules_for(op.name, op.node.layout, registry)
        if (remaining := variant.remaining_rules.get(types := (*map(_type_of, op.operands),))) is not None:
            return remaining
        local, remaining = local_and_other_rules(op.name, op.node.layout, registry)
        reported = len(self._reports)
        self.check_op(op, local)
        if len(self._reports) == reported and not self._exhausted:
            variant.remaining_rules[types] = remaining
            if None not in types and types == tuple([use.stated_type for use in op.uses]):
                variant.family.remaining_rules = remaining
        return remaining

    def check_op(self, op: Op, applicable: Sequence[Rule]) -> None:
        if not op.is_readable:
            if not op.fields.lacks_opaque_part:
                return
            applicable = [rule for rule in applicable if rule.code in _ABOUT_ONE_PART and not rule.is_hand_written]
        self.check_readable_op(op, applicable)

    def check_readable_op(self, op: Op, applicable: Sequence[Rule]) -> None:
        context = self._context
        context.op = op
        is_guarded = needs_guard(context.registry)
        for rule in [rule for rule in applicable if rule not in self._exhausted] if self._exhausted else applicable:
            context.rule = rule
            try:
                for finding in guarded_findings(rule, op, context) if is_guarded else rule.check(op, context):
                    if not self._report(rule, _tied_to(op, finding)):
                        break
            except Exception:
                _note_failure(rule)

    def _report(self, rule: Rule, finding: Finding) -> bool:
        """Records a finding, and returns whether the rule may report more."""
        self._context.mark_untracked()  # a finding has places and fresh names, which any edit may change
        self._reports.append((rule, finding))
        self._counts = self._counts or Counter()
        self._counts[rule] += 1
        if self._counts[rule] >= MAX_FINDINGS_OF_RULE:
            self._exhausted.add(rule)
        return rule not in self._exhausted

    def check_result(self, kept: dict[Query, Dependency]) -> CheckResult:
        if len(self._context.unit.ops) < _FEW_OPS:
            self._context.unit.forget_users()
        dependencies = self._context.dependencies
        for query, earlier in kept.items():
            dependencies.setdefault(query, Dependency(earlier.result, [])).checks.extend(earlier.checks)
        untracked = None if self._exhausted else tuple(self._context.untracked_checks)
        return CheckResult(self._reports, dependencies, untracked, ref(self._context.unit.context))


def _tied_to(op: Op, finding: Finding) -> Finding:
    """Adds the op's name as a related place to a finding that is not on the op's first line."""
    node, (segment, (start, _)) = op.node, finding.place
    is_on_first_line = segment is op.segment and node.start <= start and segment.text.find("\n", node.start, start) < 0
    if (is_on_first_line and not node.layout.name_token) or any(place == op.place for place, _ in finding.related):
        return finding
    return finding._replace(related=(*finding.related, *op.named_if_distant(finding.place)))
