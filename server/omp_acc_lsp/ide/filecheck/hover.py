"""Describes the omp or acc op, or the clause, that a pattern names."""

from __future__ import annotations

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.ide.hover import Hover
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.lit.filecheck.mentions import mentions_in


def hover(checks: Checks, registry: Registry, offset: int) -> Hover | None:
    for reading, directive in checks.readings_at(offset):
        continued_op = reading.continued_ops.get(directive.span, "")
        for word in mentions_in(directive.pattern.text, directive.is_literal, continued_op):
            span, op = word.span.shifted(directive.pattern_start), registry.table.ops.get(word.op or word.text)
            if op and not word.is_argument and span.start <= offset <= span.end:
                title = f"{md.code(word.text)} of {md.code(op.name)}" if word.op else md.code_block(op.name)
                description = describe_clause(op, word.text) if word.op else describe_op(op)
                return Hover(span, md.paragraphs(title, description)) if description else None
    return None
