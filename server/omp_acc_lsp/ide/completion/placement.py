"""Decides which ops are legal at an insertion point."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.registry import MAX_REGISTRIES, Registry
from omp_acc_lsp.dialects.acc.constructs import DEVICE_CONSTRUCTS, DEVICE_MANAGEMENT
from omp_acc_lsp.dialects.atomics import CAPTURES
from omp_acc_lsp.dialects.omp.constructs import (
    CANCELLATION,
    NESTABLE,
    NOT_IN_WORKDISTRIBUTE,
    ORDERED_LOOPS,
    is_loop_wrapper,
)
from omp_acc_lsp.dialects.terminators import BRANCHES, HOST_TERMINATORS, ending_of
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.ir.op_queries import integer_of, text_of
from omp_acc_lsp.ir.visibility import InsertionPoint

_FIR_BRANCHES = ("fir.select", "fir.select_case", "fir.select_rank", "fir.select_type", "fir.unreachable")


def _is_declaration(definition: Definition) -> bool:
    # `omp.groupprivate` refers to a symbol by an attribute of this name.
    name = definition.attributes.get("sym_name")
    return name is not None and name.kind != "flat_symbol"


@lru_cache(MAX_REGISTRIES)
def _ordinary_ops(registry: Registry) -> list[str]:
    """Returns the ops that are not declarations or terminators and need no special parent, omp's and acc's first."""
    ops = registry.table.ops
    found = [one for one in ops.values() if not (_is_declaration(one) or "IsTerminator" in one.traits or one.parents)]
    return [one.name for one in sorted(found, key=lambda one: (not one.is_omp_or_acc, one.name))]


@lru_cache(MAX_REGISTRIES)
def _declarations(registry: Registry) -> list[str]:
    table = registry.table
    found = {name for name, one in table.ops.items() if _is_declaration(one) and not one.parents}
    found |= symbols.KIND_DECLARED_BY.keys() & table.ops.keys()
    return sorted(found, key=lambda name: (name not in table.omp_acc_ops, name not in symbols.KIND_DECLARED_BY, name))


def legal_ops(site: Site, gap: InsertionPoint) -> list[str]:
    """Returns the legal ops, the likeliest first."""
    names = dict.fromkeys(_candidates(site, gap))
    return [name for name in names if name in site.table.ops and site.may_use(name)]


def _candidates(site: Site, gap: InsertionPoint) -> Iterator[str]:
    registry, region = site.registry, gap.region
    if region is None or region.op.has_trait("SymbolTable"):
        yield from _declarations(registry)
        # Lit tests put any op directly in the module.
        if site.names_results or site.ops_sharing_values:
            yield from _legally_nested(site, [], [])
        return
    earlier, later = _neighbours(site, gap)
    if earlier and earlier[-1].has_trait("IsTerminator"):
        return
    parent = region.op
    if is_loop_wrapper(parent):
        yield from () if earlier or later else _wrapped(parent)
        return
    yield from () if later else _terminators(site, region)
    if parent.name == "omp.sections":
        yield "omp.section"
    elif parent.name.endswith(".atomic.capture"):
        yield from _captured(parent, earlier, later)
    else:
        yield from _legally_nested(site, gap.ancestors, [*earlier, *later])
        yield from _host_children(registry, parent.name)
        yield from (*BRANCHES, *_FIR_BRANCHES) if not later and _may_have_blocks(region) else ()


@lru_cache(256)
def _host_children(registry: Registry, parent: str) -> list[str]:
    """Returns the host ops, other than terminators, that may be only in this parent."""
    ops = (one for one in registry.table.ops.values() if parent in one.parents and not one.is_omp_or_acc)
    return [one.name for one in ops if "IsTerminator" not in one.traits]


def _neighbours(site: Site, gap: InsertionPoint) -> tuple[list[Op], list[Op]]:
    """Returns the ops of the block before and after the one being written."""
    ops = gap.block.ops if gap.block else []
    later = ops[gap.passed :]
    if later and site.snapshot.start_of(later[0].segment) + later[0].node.start <= site.span.start:
        later = later[1:]
    return [op for op in ops[: gap.passed] if op.definition or not op.is_erroneous], later


def _wrapped(wrapper: Op) -> Iterator[str]:
    yield "omp.loop_nest"
    is_in_parallel = wrapper.parent is not None and wrapper.parent.name == "omp.parallel"
    yield from (name for name in NESTABLE.get(wrapper.name, ()) if name != "omp.wsloop" or is_in_parallel)


def _captured(capture: Op, earlier: Sequence[Op], later: Sequence[Op]) -> Iterator[str]:
    before, after = ([op.name for op in ops if not op.has_trait("IsTerminator")] for ops in (earlier, later))
    for kinds in CAPTURES:
        first, second = (f"{capture.dialect}.atomic.{kind}" for kind in kinds)
        if not before and after in ([], [second]):
            yield first
        elif before == [first] and not after:
            yield second


def _terminators(site: Site, region: Region) -> Iterator[str]:
    parent, definition, table = region.op, region.op.definition, site.table
    if definition is None:
        return
    if definition.is_omp_or_acc:
        yield ending_of(parent.name, region.name).name
    else:
        yield from HOST_TERMINATORS.get(parent.name) or HOST_TERMINATORS.get(parent.dialect, ())
    yield from (name for name in sorted(table.terminators) if parent.name in table.ops[name].parents)


def _may_have_blocks(region: Region) -> bool:
    definition = region.op.definition
    slot = definition.regions.get(region.name) if definition else None
    return not region.op.has_trait("SingleBlock") and (slot is None or slot.max_blocks != 1)


def _legally_nested(site: Site, ancestors: Sequence[Op], siblings: Sequence[Op]) -> Iterator[str]:
    around = {op.name: op for op in reversed(ancestors)}
    parent = ancestors[0].name if ancestors else ""
    beside = {op.name for op in siblings}
    is_in_omp = any(name.startswith("omp.") for name in around)
    loops = [around[name] for name in ORDERED_LOOPS if name in around]
    ordered = integer_of(around["omp.wsloop"], "ordered") if "omp.wsloop" in around else None
    is_on_host = around.keys().isdisjoint(DEVICE_CONSTRUCTS)
    is_allowed = {
        "omp.loop_nest": False,
        "omp.teams": not is_in_omp or (parent == "omp.target" and "omp.teams" not in beside),
        "omp.workdistribute": parent == "omp.teams",
        "omp.taskloop.wrapper": parent == "omp.taskloop.context" and "omp.taskloop.wrapper" not in beside,
        "omp.declare_simd": parent in ("func.func", "llvm.func"),
        "acc.predicate_region": "acc.compute_region" in around,
        "omp.workshare.loop_wrapper": "omp.workshare" in around,
        "omp.scan": any(text_of(loop, "reduction_mod") == "inscan" for loop in loops),
        "omp.ordered": bool(ordered),
        "omp.ordered.region": "omp.loop_nest" not in around or "omp.simd" in around or ordered == 0,
        **dict.fromkeys(CANCELLATION, bool(legality.cancellable(ancestors))),
        **dict.fromkeys(DEVICE_MANAGEMENT, is_on_host),
        **dict.fromkeys(NOT_IN_WORKDISTRIBUTE if "omp.workdistribute" in around else (), False),
    }
    # A composite `omp.parallel` holds no omp op beside its `omp.distribute`.
    is_composite = parent == "omp.parallel" and "omp.distribute" in beside
    for name in _ordinary_ops(site.registry):
        if is_allowed.get(name, True) and not (is_composite and name.startswith("omp.")):
            yield name
