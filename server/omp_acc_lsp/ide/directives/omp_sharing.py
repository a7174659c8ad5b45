"""Reconstructs OpenMP's data-sharing and reduction clauses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from omp_acc_lsp.dialects.host.flang_names import privatized_variable
from omp_acc_lsp.dialects.host.memory import STORES
from omp_acc_lsp.dialects.host.source_names import source_name
from omp_acc_lsp.dialects.omp.clauses import ClauseEntry, clause_entries
from omp_acc_lsp.dialects.omp.privatizers import is_firstprivate
from omp_acc_lsp.ide.directives.directive import Clause
from omp_acc_lsp.ide.directives.expressions import source_text
from omp_acc_lsp.ide.directives.reductions import reduction_identifier
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot

_REDUCTIONS = ("reduction", "in_reduction", "task_reduction")


def sharing_clauses(nest: list[Op], snapshot: Snapshot) -> Iterator[Clause]:
    loop = nest[-1] if nest[-1].name == "omp.loop_nest" else None
    counters, last = _counters(loop) if loop else set(), _lastprivate(nest[-1])
    entries = [entry for op in nest for entry in clause_entries(op) if entry.clause.op is op]
    for entry in entries:
        if entry.clause.keyword == "private":
            keyword, name = _privatized(entry, snapshot)
            if keyword == "firstprivate" or name not in last:
                yield Clause(keyword, (name,), is_implicit=keyword == "private" and name in counters)
    is_simd = any(op.name == "omp.simd" for op in nest)
    yield from (Clause("lastprivate", (name,), is_implicit=is_simd and name in counters) for name in last)
    yield from (Clause("copyin", (name,)) for op in nest if op.name == "omp.parallel" for name in _copied_in(op))
    yield from (_reduction(entry, snapshot) for entry in entries if entry.clause.keyword in _REDUCTIONS)


def _privatized(entry: ClauseEntry, snapshot: Snapshot) -> tuple[str, str]:
    symbol = entry.item("syms")
    privatizer = snapshot.resolve(symbol.text, entry.clause.op) if symbol and symbol.kind == "symbol" else None
    copies = privatizer is not None and is_firstprivate(privatizer)
    name = source_text(entry.operand)
    if name.startswith("%") and symbol and (variable := privatized_variable(symbol.text[1:])):
        name = variable.name
    return "firstprivate" if copies else "private", name


def _reduction(entry: ClauseEntry, snapshot: Snapshot) -> Clause:
    op, keyword, symbol = entry.clause.op, entry.clause.keyword, entry.item("syms")
    modifier = attribute_text(op, "reduction_mod").replace("defaultmod", "default") if keyword == "reduction" else ""
    identifier = reduction_identifier(symbol.text, op, snapshot) if symbol else "?"
    return Clause(keyword, (source_text(entry.operand),), ", ".join(filter(None, (modifier, identifier))))


def _stores(ops: Iterable[Op]) -> Iterator[Op]:
    return (op for op in ops if op.name in STORES and len(op.operands) == 2)


def _counters(loop: Op) -> set[str]:
    """Returns the loop variables, which are private without a clause. The body begins by storing to them."""
    body = loop.regions[0] if loop.regions else None
    if body is None or not body.blocks:
        return set()
    counters: set[str] = set()
    for store in _stores(body.blocks[0].ops):
        value = store.operands[0]
        if value and value.op and value.op.name == "fir.convert" and value.op.operands:
            value = value.op.operands[0]
        if value not in body.arguments or len(counters) == len(body.arguments):
            break
        counters.add(source_name(store.operands[1]))
    return counters


def _self_copies(ops: Iterable[Op]) -> Iterator[tuple[str, Op]]:
    """Yields the stores from one instance of a variable to another. Flang lowers some clauses to nothing else."""
    for store in _stores(ops):
        source, target = store.operands
        if source and target and (name := source_name(target)) and name == source_name(source):
            loaded = (
                source.op.operands[0] if source.op and source.op.name == "fir.load" and source.op.operands else None
            )
            if loaded is not target:
                yield name, store


def _lastprivate(innermost: Op) -> list[str]:
    """Returns the lastprivate variables.

    They are copied out in a test that ends the loop's body, or in the last section.
    """
    blocks = innermost.regions[0].blocks if innermost.regions else []
    wanted = {"omp.loop_nest": "fir.if", "omp.sections": "omp.section"}.get(innermost.name)
    last = [op for block in blocks for op in block.ops[-2:-1] if op.name == wanted]
    return [name for op in last for name, _ in _self_copies(op.walk())]


def _copied_in(parallel: Op) -> Iterator[str]:
    for name, store in _self_copies(parallel.children):
        declare = store.operands[1] and store.operands[1].op
        storage = declare.operands[0] if declare and declare.operands else None
        if storage and storage.op and storage.op.name == "omp.threadprivate":
            yield name
