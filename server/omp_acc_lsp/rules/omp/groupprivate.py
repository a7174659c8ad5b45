"""The `dyn_groupprivate` clause."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, op_rule, written

_SIZE = "dyn_groupprivate_size"
_MODIFIERS = ("dyn_groupprivate_access_group", "dyn_groupprivate_fallback")


@op_rule("missing-clause", having(_SIZE), only_if=written(*_MODIFIERS))
def missing_size(op: Op, context: CheckContext) -> Iterator[Finding]:
    modifier = next((name for name in _MODIFIERS if name in op.attributes), None)
    if modifier and not op.group(_SIZE):
        yield Finding(op.clause_place(modifier), "`dyn_groupprivate` needs a size as well as its modifiers")


@op_rule("conflicting-clauses", having(_SIZE), only_if=written(_SIZE))
def repeated_part(op: Op, context: CheckContext) -> Iterator[Finding]:
    counts = {name: len(op.node.layout.attributes.get(name, ())) for name in _MODIFIERS} | {_SIZE: len(op.group(_SIZE))}
    if not op.is_generic and (repeated := next((name for name, count in counts.items() if count > 1), None)):
        yield Finding(op.clause_place(repeated), "`dyn_groupprivate` takes one size, and each modifier at most once")
