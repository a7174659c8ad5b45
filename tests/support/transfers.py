"""Reads the transfers of a module."""

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.transfers.constructs import ROLES, function_of
from omp_acc_lsp.ide.transfers import tables_of


def tables(module):
    snapshot = Analysis(module).snapshot
    ops = (op for chunk in snapshot.chunks for one in chunk.modules for root in one.ops for op in root.walk())
    functions = dict.fromkeys(function_of(op) for op in ops if op.name in ROLES)
    return [table for function in functions for table in tables_of(function, snapshot)]
