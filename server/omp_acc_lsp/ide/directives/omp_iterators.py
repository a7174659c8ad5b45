"""Reconstructs the clauses whose items may come from an `omp.iterator`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.constructs import RANGE_GROUPS
from omp_acc_lsp.ide.directives.directive import Clause
from omp_acc_lsp.ide.directives.expressions import source_text, source_texts
from omp_acc_lsp.ir.core import Op, Use


def iterated_item(use: Use) -> tuple[str, Use]:
    """Returns the `iterator(...)` modifier and the value that it yields, or else no modifier and `use` itself."""
    op = use.defining_op
    body = op.regions[0] if op and op.name == "omp.iterator" and op.is_readable and op.regions else None
    last = [*body.ops][-1:] if body else []
    if op is None or body is None or not last or last[0].name != "omp.yield" or not last[0].operands:
        return "", use
    ranges = zip(body.arguments, *(source_texts(op, group) for group in RANGE_GROUPS), strict=False)
    texts = (f"{name.name} = {lower}:{upper}{f':{step}' * (step != '1')}" for name, lower, upper, step in ranges)
    return f"iterator({', '.join(texts)})", Use(last[0], 0)


def with_modifier(iterator: str, clause: Clause) -> Clause:
    return clause._replace(modifier=", ".join(filter(None, (iterator, clause.modifier))))


def task_clauses(op: Op) -> Iterator[Clause]:
    """Yields the `depend` and `affinity` clauses."""
    for group, kinds in (("depend_vars", "depend_kinds"), ("depend_iterated", "depend_iterated_kinds")):
        for use, kind in zip(op.group(group), op.items(kinds), strict=False):
            iterator, item = iterated_item(use)
            yield with_modifier(iterator, Clause("depend", (source_text(item),), kind.text.removeprefix("taskdepend")))
    for use in (*op.group("affinity_vars"), *op.group("iterated")):
        iterator, item = iterated_item(use)
        entry = item.defining_op
        address = entry.operand("addr") if entry and entry.name == "omp.affinity_entry" else None
        yield Clause("affinity", (source_text(address or item),), iterator)
