"""Gives an op other clauses, in the form that it is written in. Its regions stay as they are."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.printing.data import OpData
from omp_acc_lsp.ir.printing.forms import custom_form, generic_form
from omp_acc_lsp.ir.printing.gaps import gaps_around_regions
from omp_acc_lsp.rewrite.editing import Change


def reprinted(op: Op, data: OpData) -> list[Change]:
    """One change for the text before each region, and one for the rest. Result names and the location stay."""
    printed = (None if op.is_generic else custom_form(data, op.context)) or generic_form(data, op.context)
    gaps = gaps_around_regions(op)
    empty = dict.fromkeys(printed.regions, "{\n}")
    pieces = printed.pieces if len(gaps) > 1 else [printed.text(empty)]
    return [Change(gap, piece) for gap, piece in zip(gaps, pieces, strict=True)]
