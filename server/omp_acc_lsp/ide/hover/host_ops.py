"""Builds the hover text for an op of a host dialect."""

from __future__ import annotations

from textwrap import wrap

from omp_acc_grammar.definitions import Definition, Group
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_op, example_of
from omp_acc_lsp.ide.descriptions.forms import expected_type, form_of
from omp_acc_lsp.ide.hover.clauses import listed_names
from omp_acc_lsp.ir.core import Op

_WIDTH = 80


def describe_host_op(op: Op, definition: Definition) -> str:
    form = form_of(op.context.table, definition).text
    lines = wrap(form, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    # An op that parses is its own example.
    example = "" if op.is_readable else example_of(definition)
    return md.paragraphs(
        md.fenced(lines, "mlir"),
        describe_op(definition),
        _operands_table(op, definition),
        example and f"For example:\n\n{md.fenced(example.splitlines(), 'mlir')}",
    )


def _operands_table(op: Op, definition: Definition) -> str:
    groups = definition.operands.values()
    columns = {
        "Operand": [_title(group) for group in groups],
        "Takes": [expected_type(group) for group in groups],
        "Here": [listed_names(use.spelling for use in op.group(group.name)) for group in groups],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    return md.table(list(columns), zip(*columns.values(), strict=True)) if columns else ""


def _title(group: Group) -> str:
    return md.code(group.name) + ("" if group.arity == "one" else f" ({group.arity})")
