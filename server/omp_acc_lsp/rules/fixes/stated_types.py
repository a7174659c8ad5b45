"""Corrects the type that an op states for an operand."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Use
from omp_acc_lsp.rewrite.op_editing import with_stated_type
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix
from omp_acc_lsp.text.phrases import quoted


def restate_type(use: Use, context: CheckContext) -> list[Fix]:
    change = with_stated_type(use, use.type) if use.type else None
    return [Fix.guess(f"Change the type to {quoted(change.text)}", change)] if change else []
