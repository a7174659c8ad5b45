"""Reconstructs OpenMP's executable directives."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, repeat, zip_longest

from omp_acc_lsp.dialects.omp.clauses import HINTS
from omp_acc_lsp.dialects.omp.maps import defining_map
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ide.directives.directive import Clause, Directive, assembled, flags
from omp_acc_lsp.ide.directives.expressions import operand_clauses, source_text, source_texts
from omp_acc_lsp.ide.directives.nests import LEAF_NAMES, nest_name, nest_of
from omp_acc_lsp.ide.directives.omp_iterators import task_clauses
from omp_acc_lsp.ide.directives.omp_maps import descriptor_of, map_clauses, mapped_item
from omp_acc_lsp.ide.directives.omp_sharing import sharing_clauses
from omp_acc_lsp.ide.directives.reductions import identifier_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text, integer_of
from omp_acc_lsp.ir.snapshot import Snapshot

_NAMED_AS_THEIR_OPS = """atomic.capture atomic.compare atomic.read atomic.update atomic.write barrier cancel
    cancellation_point critical declare_simd flush fuse groupprivate ordered scan scope section single target_data
    target_enter_data target_exit_data target_update task taskgroup taskwait taskyield threadprivate tile"""
_NAMES = {
    "omp.allocate_dir": "allocate",
    "omp.ordered.region": "ordered",
    "omp.unroll_heuristic": "unroll",
    "omp.unroll_partial": "unroll",
    **{f"omp.{name}": name.replace("_", " ").replace(".", " ") for name in _NAMED_AS_THEIR_OPS.split()},
}
_DEVICE_LISTS = {
    "is_device_ptr_vars": "is_device_ptr",
    "has_device_addr_vars": "has_device_addr",
    "use_device_addr_vars": "use_device_addr",
    "use_device_ptr_vars": "use_device_ptr",
}
_OPERANDS = {
    "device": "device",
    "final": "final",
    "priority": "priority",
    "event_handle": "detach",
    "filtered_thread_id": "filter",
    "copyprivate_vars": "copyprivate",
    "nontemporal_vars": "nontemporal",
    "inclusive_vars": "inclusive",
    "exclusive_vars": "exclusive",
    "sizes": "sizes",
    "uniform_vars": "uniform",
    "allocator": "allocator",
}
_ATTRIBUTES = {
    "proc_bind_kind": "proc_bind",
    "bind_kind": "bind",
    "safelen": "safelen",
    "simdlen": "simdlen",
    "align": "align",
    "unroll_factor": "partial",
    "device_type": "device_type",
    "allocator": "allocator",
}
_FLAGS = {
    "bare": "ompx_bare",
    "par_level_simd": "simd",
    **{name: name for name in ("untied", "mergeable", "nogroup", "nowait", "weak", "inbranch", "notinbranch")},
}


def omp_directive(op: Op, snapshot: Snapshot) -> Directive | None:
    if op.dialect != "omp":
        return None
    if op.name.startswith("omp.atomic.") and op.parent and op.parent.name == "omp.atomic.capture":
        op = op.parent
    nest = nest_of(op)
    name = _NAMES.get(op.name) or nest_name(nest)
    if not name:
        return None
    if construct := attribute_text(op, "cancel_directive"):
        name += " do" if construct == "loop" else f" {construct}"
    clauses = [
        *(clause for leaf in nest for clause in _data_clauses(leaf, snapshot)),
        *sharing_clauses(nest, snapshot),
        *_conditions(nest),
        *(clause for leaf in nest for clause in _own_clauses(leaf)),
    ]
    argument = ", ".join(source_texts(op, "varList") + source_texts(op, "sym_addr"))
    if op.name == "omp.groupprivate":
        symbol = attribute_text(op, "sym_name")
        declaration = snapshot.resolve(symbol, op) if symbol.startswith("@") else None
        argument = identifier_of(declaration) if declaration else symbol.removeprefix("@")
    if op.name == "omp.critical" and (symbol := attribute_text(op, "name")):
        argument, declaration = symbol.removeprefix("@"), snapshot.resolve(symbol, op)
        clauses += hint_clause(declaration) if declaration else []
    return assembled(name, nest, clauses, argument)


def hint_clause(op: Op) -> list[Clause]:
    bits = integer_of(op, "hint") or 0
    names = [f"omp_sync_hint_{name}" for bit, name in enumerate(HINTS) if bits >> bit & 1]
    return [Clause("hint", (" + ".join(names) if 0 < bits < 16 else str(bits),))] if bits else []


def _data_clauses(op: Op, snapshot: Snapshot) -> Iterator[Clause]:
    yield from map_clauses(op, snapshot)
    pointers = {mapped_item(use) for use in op.group("is_device_ptr_vars")}
    for group, keyword in _DEVICE_LISTS.items():
        uses = op.group(group)
        # The data of an allocatable has a map of its own, beside its descriptor's.
        named = (use for use in uses if not ((source := defining_map(use)) and descriptor_of(source, uses)))
        for item in map(mapped_item, named):
            # Flang passes a device pointer into the region by a second entry.
            yield Clause(keyword, (item,), is_implicit=keyword == "has_device_addr" and item in pointers)


def _conditions(nest: list[Op]) -> list[Clause]:
    """Returns the `if` clauses. Each names its leaf construct, unless all leaves share the same condition."""
    leaves = [op for op in nest if op.definition and "if_expr" in op.definition.operands]
    conditions = [source_texts(op, "if_expr") for op in leaves]
    is_shared = len(set(conditions)) == 1
    return [
        Clause("if", condition, "" if is_shared else LEAF_NAMES[op.name])
        for op, condition in zip(leaves, conditions, strict=True)
        if condition
    ]


def _own_clauses(op: Op) -> Iterator[Clause]:
    yield from _size_clauses(op)
    yield from operand_clauses(op, _OPERANDS)
    yield from (Clause(word, (text,)) for name, word in _ATTRIBUTES.items() if (text := attribute_text(op, name)))
    yield from _loop_clauses(op)
    yield from task_clauses(op)
    yield from _list_clauses(op)
    if order := attribute_text(op, "memory_order"):
        yield Clause(order)
    yield from hint_clause(op)
    yield from flags(op, _FLAGS)
    if attribute_text(op, "kernel_type") == "bare":
        yield Clause("ompx_bare")


def _size_clauses(op: Op) -> Iterator[Clause]:
    for group in ("num_teams_upper", "thread_limit", "num_threads"):
        if sizes := source_texts(op, field_name(op, group)):
            lower = source_texts(op, "num_teams_lower") if group == "num_teams_upper" else ()
            yield Clause(group.removesuffix("_upper"), sizes, f"dims({len(sizes)})" if sizes[1:] else "".join(lower))
    if size := source_texts(op, "dyn_groupprivate_size"):
        fallback = attribute_text(op, "dyn_groupprivate_fallback")
        modifiers = (attribute_text(op, "dyn_groupprivate_access_group"), fallback and f"fallback({fallback})")
        yield Clause("dyn_groupprivate", size, ", ".join(filter(None, modifiers)))


def _loop_clauses(op: Op) -> Iterator[Clause]:
    if kind := attribute_text(op, "schedule_kind"):
        modifiers = (attribute_text(op, "schedule_mod"), "simd" * ("schedule_simd" in op.attributes))
        modifier = ", ".join(dict.fromkeys(word for word in modifiers if word not in ("", "none")))
        yield Clause("schedule", (kind, *source_texts(op, "schedule_chunk")), modifier)
    if "dist_schedule_static" in op.attributes:
        yield Clause("dist_schedule", ("static", *source_texts(op, "dist_schedule_chunk_size")))
    for keyword in ("grainsize", "num_tasks"):
        if amount := source_texts(op, keyword):
            yield Clause(keyword, amount, attribute_text(op, f"{keyword}_mod"))
    if order := attribute_text(op, "order"):
        yield Clause("order", (order,), attribute_text(op, "order_mod"))
    if depth := attribute_text(op, "ordered"):
        yield Clause("ordered", () if depth == "0" else (depth,))
    if op.name == "omp.fuse" and "first" in op.attributes:
        yield Clause("looprange", (attribute_text(op, "first"), attribute_text(op, "count")))
    if op.name == "omp.loop_nest":
        # Before 22, a nest has only the loops that are collapsed.
        has_count = op.definition and "collapse_num_loops" in op.definition.attributes
        count = attribute_text(op, "collapse_num_loops") if has_count else str(len(op.group("loop_steps")))
        if count not in ("", "0", "1"):
            yield Clause("collapse", (count,))


def _list_clauses(op: Op) -> Iterator[Clause]:
    """Yields the clauses in which each variable has a modifier or an argument of its own."""
    for use, allocator in zip(op.group("allocate_vars"), op.group("allocator_vars"), strict=False):
        yield Clause("allocate", (source_text(use),), source_text(allocator))
    modifiers = chain((item.text if item.kind == "enum" else "" for item in op.items("linear_modifiers")), repeat(""))
    for use, step, modifier in zip(
        op.group("linear_vars"), source_texts(op, "linear_step_vars"), modifiers, strict=False
    ):
        stated = "" if step == "1" else f"step({step})" if modifier else step
        yield Clause("linear", (source_text(use),), tail=", ".join(filter(None, (modifier, stated))))
    aligned = source_texts(op, "aligned_vars")
    for name, alignment in zip_longest(aligned, op.items("alignments")[: len(aligned)]):
        yield Clause("aligned", (name,), tail=alignment.text if alignment else "")
    dependence = attribute_text(op, "doacross_depend_type")
    if dependence == "dependsource":
        yield Clause("depend", ("source",))
    elif dependence:
        vectors, loops = source_texts(op, "doacross_depend_vars"), op.attributes.get("doacross_num_loops")
        size = max((loops and loops.integer) or len(vectors), 1)
        yield from (Clause("depend", vectors[start : start + size], "sink") for start in range(0, len(vectors), size))
