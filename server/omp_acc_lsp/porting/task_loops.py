"""Splits an `omp.taskloop` into an `omp.taskloop.context` with its clauses, and a wrapper around its loop."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.omp.constructs import COMBINED, COMPOSITE
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.porting.rewriter import Rewriter
from omp_acc_lsp.rewrite.editing import append, indentation, prepend
from omp_acc_lsp.rewrite.op_text import terminator_text
from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.spans import Span

_REST_OF_LINE = re.compile(r"[ \t]*(?://.*)?\n")


def split_task_loop(op: Op, rewriter: Rewriter) -> None:
    if len(op.regions) != 1 or not op.regions[0].node.is_whole:
        return
    rewriter.rename(op, "omp.taskloop.context")
    rewriter.remove_attribute(op, COMPOSITE)
    rewriter.set_attribute(op, COMBINED)
    composite = f" {{{COMPOSITE}}}" * (COMPOSITE in op.attributes)
    if op.is_generic:
        _wrap_body(op, '"omp.taskloop.wrapper"() ({', f"}}){composite} : () -> ()", rewriter)
    else:
        _wrap_body(op, "omp.taskloop.wrapper {", f"}}{composite}", rewriter)


def _wrap_body(op: Op, opener: str, closer: str, rewriter: Rewriter) -> None:
    def at(offset: int) -> Place:
        return Place(op.segment, Span(offset, offset))

    region, text = op.regions[0], op.segment.text
    label = region.blocks[0].label if region.blocks else None  # it stays with the clauses that define its arguments
    start, end = label.end if label else region.node.span.start + 1, region.node.span.end - 1
    terminator = terminator_text(region)
    rest, before_brace = _REST_OF_LINE.match(text, start), line_before(text, end)
    if not rest or before_brace.strip():
        rewriter.change(append(at(start), f" {opener}"), prepend(at(end), f"{closer} {terminator} "))
        return
    body, outer = Span(rest.end(), end - len(before_brace)), indentation(op.whole_place)
    inner = next((indentation(first.whole_place) for first in region.ops), outer)
    level = inner.removeprefix(outer) if inner.startswith(outer) else ""
    rewriter.change(
        append(at(body.start), f"{inner}{opener}\n"), append(at(body.end), f"{inner}{closer}\n{inner}{terminator}\n")
    )
    rewriter.indent(body, level)
