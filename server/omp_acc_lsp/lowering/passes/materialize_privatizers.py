"""Implements the pass `omp-materialize-privatizers`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbol_mentions import mentions_in
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.ir.value_names import module_values
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.privatizers.expansion import Expansion
from omp_acc_lsp.lowering.privatizers.placement import Plan, has_private_clause, plan_for
from omp_acc_lsp.lowering.privatizers.variables import ATTRIBUTES, GROUP
from omp_acc_lsp.lowering.rewriter import CannotRewriteError, Rewriter
from omp_acc_lsp.rewrite.fresh_names import FreshNames, names_in
from omp_acc_lsp.rewrite.op_editing import argument_holders, without_clause


def _plan(op: Op, module: Module) -> Plan | None:
    try:
        return plan_for(op, module) if has_private_clause(op) else None
    except CannotRewriteError:
        return None


def _is_materialized(op: Op, module: Module) -> bool:
    """Returns whether `op` is a construct that the pass changes, or a privatizer that such a construct uses."""
    if op.name != "omp.private":
        return _plan(op, module) is not None
    name = declared_name(op) or ""
    units = (unit for unit in module.units if any(name in root.segment.text for root in unit.roots))
    users = (user for unit in units for user in unit.omp_acc_ops if any(name in token for token in user.node.tokens))
    plans = filter(None, (_plan(user, module) for user in users))
    return any(variable.privatizer is op for plan in plans for variable in plan.variables)


@module_pass("omp-materialize-privatizers", affects=_is_materialized)
def materialize_privatizers(module: Module, rewrite: Rewriter) -> None:
    """Replace each `private` clause by its allocations and the inlined regions of its privatizers."""
    shared_names = module_values(module)
    done: set[Op] = set()
    for unit in module.units:
        if plans := list(_plans(unit, module, rewrite)):
            names = FreshNames([*shared_names, *(name for root in unit.roots for name in names_in(root))])
            _materialize(plans, unit, module, names, rewrite)
            done.update(plan.op for plan in plans)
    rewrite.erase(_unused_privatizers(module, done, rewrite.snapshot))


def _plans(unit: Unit, module: Module, rewrite: Rewriter) -> Iterator[Plan]:
    for op in filter(has_private_clause, unit.omp_acc_ops):
        rewrite.checkpoint()
        try:
            yield plan_for(op, module)
        except CannotRewriteError as error:
            rewrite.note(op, f"the `private` clause of `{op.name}` stays: {error}")


def _materialize(plans: Sequence[Plan], unit: Unit, module: Module, names: FreshNames, rewrite: Rewriter) -> None:
    """Rewrites the constructs. Outer ones must come first, since an inner one may privatize their variables again."""
    replacements: dict[Value, str] = {}
    expansions = []
    for plan in plans:
        rewrite.checkpoint()
        expansions.append(Expansion(plan, module, names, replacements))
        for holder in argument_holders(plan.op):
            replacements.update(zip(arguments_of(holder, GROUP), expansions[-1].values, strict=True))
    _insert(expansions, rewrite)
    for plan in plans:
        for change in without_clause(plan.op, GROUP, ATTRIBUTES, replacements):
            rewrite.replace(*change)
    rewritten = {plan.op for plan in plans}
    for argument, name in replacements.items():
        for use in unit.uses_of(argument):
            if use.op not in rewritten and use.spelling != name:
                rewrite.replace(use.place, name)


def _insert(expansions: Sequence[Expansion], rewrite: Rewriter) -> None:
    """Inserts the new code. Several pieces may go between the same two ops, so they are added in execution order."""
    for expansion in reversed(expansions):
        if around := expansion.plan.around:
            rewrite.lines_after(around, expansion.cleanup(around.block))
    for expansion in expansions:
        rewrite.lines_before(expansion.stack_block.ops[0], expansion.allocations)
    for expansion in expansions:
        rewrite.lines_before(expansion.plan.around or expansion.plan.block.ops[0], expansion.setup)
    for expansion in expansions:
        for block in () if expansion.plan.around else expansion.plan.op.regions[0].blocks:
            if block.ops[-1].name == "omp.terminator":
                rewrite.lines_before(block.ops[-1], expansion.cleanup(block))


def _unused_privatizers(module: Module, done: Collection[Op], snapshot: Snapshot) -> list[Op]:
    privatizers = [op for op in module.ops if op.name == "omp.private"]
    if not privatizers:
        return []
    modules = snapshot.locate(privatizers[0]).chunk.modules
    used: set[Op | None] = set()
    for op in (op for other in modules for unit in other.units for op in unit.ops if op not in done):
        # The clause may name them through an alias.
        spellings = [symbol.text for symbol in op.items("private_syms")] if op.dialect == "omp" else []
        if op.dialect not in ("fir", "hlfir", "llvm", "arith", "func"):
            used.update(mention.declaration(snapshot.locate(op).module) for mention in mentions_in(op))
        used.update(snapshot.resolve(spelling, op) for spelling in spellings)
    return [op for op in privatizers if op not in used]
