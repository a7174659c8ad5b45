"""Reconstructs the OpenMP or OpenACC directive that ops represent, in Fortran syntax."""

from __future__ import annotations

from omp_acc_grammar.unfamiliar import if_familiar
from omp_acc_lsp.ide.directives.acc import acc_directive
from omp_acc_lsp.ide.directives.declarations import declaration_directive
from omp_acc_lsp.ide.directives.directive import Clause, Directive
from omp_acc_lsp.ide.directives.omp import omp_directive
from omp_acc_lsp.ir.changed_ops import new_fields_in
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot

__all__ = ["Clause", "Directive", "directive_of"]


@if_familiar(otherwise=None)
def directive_of(op: Op, snapshot: Snapshot) -> Directive | None:
    """Returns the directive of an op that could be parsed.

    Each op of a combined construct gives the whole directive.
    """
    if op.dialect in ("omp", "acc") and not op.is_readable:
        return None
    found = declaration_directive(op, snapshot) or omp_directive(op, snapshot) or acc_directive(op, snapshot)
    # The directive would lack a clause that the user's tree has added.
    return None if found and any(map(new_fields_in, found.ops)) else found
