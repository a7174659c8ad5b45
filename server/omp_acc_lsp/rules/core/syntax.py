"""Text that LLVM's parser refuses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.clauses import clause_fixes
from omp_acc_lsp.rules.fixes.old_syntax import with_old_syntax_note
from omp_acc_lsp.rules.rule import chunk_rule, op_rule, parse_error_rule, unit_rule
from omp_acc_lsp.syntax.formats.typos import mistyped_as
from omp_acc_lsp.syntax.parser.lines import BARE_OPS
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted


def _parse_errors(segments: Iterable[Segment], code: str) -> Iterator[Finding]:
    for segment in [segment for segment in segments if segment.parse_errors]:
        for parse_error in segment.parse_errors:
            if parse_error.code == code:
                place = Place(segment, parse_error.span)
                related = [(Place(segment, span), message) for span, message in parse_error.related]
                yield Finding(place, parse_error.message, related, typo_fixes(place, parse_error.replacement))


@chunk_rule("syntax-error")
def syntax_error(chunk: Chunk) -> Iterator[Finding]:
    """The text does not follow MLIR's structure, or the syntax of its op.

    For ops of dialects without a table, only what all ops share is checked: closed brackets and strings, and
    the generic form. The fixes correct a typo, reorder, merge or drop clauses, and update the syntax of older releases.

    ```diff
     func.func @f(%n: i32) {
    -  omp.parallel num_thread(%n : i32) {
    +  omp.parallel num_threads(%n : i32) {
         omp.terminator
       }
       return
     }
    ```
    """
    yield from _parse_errors((s for s in chunk.unusual_segments if s.kind != "op"), "syntax-error")
    for end in chunk.stray_ends:
        yield Finding(end.token_place(0), "this `}` closes nothing", fixes=typo_fixes(end.token_place(0), ""))
    for module in chunk.modules:
        if module.op and not module.end:
            yield Finding(
                module.op.token_place(len(module.op.node.tokens) - 1),
                "this module is never closed; expected `}`",
            )


@unit_rule("syntax-error")
def syntax_errors_in_ops(context: CheckContext) -> Iterator[Finding]:
    findings = list(_parse_errors((op.segment for op in context.unit.roots), "syntax-error"))
    ops = context.unit.checked_ops if findings else ()
    failed = {op.tokens_place(failure.tokens): op for op in ops if (failure := op.node.layout.failure)}
    for finding in findings:
        if (op := failed.get(finding.place)) and may_build_fixes(context):
            yield with_old_syntax_note(finding._replace(fixes=[*finding.fixes, *clause_fixes(op)]), op, context)
        else:
            yield finding


@op_rule("syntax-error", lambda op: op.is_omp_or_acc, only_if=lambda layout: layout.newer_clauses)
def skipped_clause(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for keyword, tokens in op.node.layout.skipped_clauses:
        place = op.token_place(tokens.first)
        suggestion = nearest(keyword, op.definition.clauses, cutoff=0.8)
        message = f"{quoted(op.name)} has no clause {quoted(keyword)}{did_you_mean(suggestion)}"
        yield Finding(place, message, fixes=typo_fixes(place, suggestion))


@parse_error_rule("syntax-error")
def malformed_attribute(context: CheckContext) -> Iterator[Finding]:
    for op in context.unit.unreadable_ops:
        for tokens, _, message, span, replacement in op.fields.malformed if not op.node.layout.is_opaque else ():
            place = op.tokens_place(tokens) if span is None else op.place_within(tokens.first, span)
            if any(parse_error.span.start == place.span.start for parse_error in op.segment.parse_errors):
                continue  # a stray character, which has its own message
            yield Finding(place, message, op.named_if_distant(place), typo_fixes(place, replacement))


@chunk_rule("limit-exceeded")
def limit_exceeded(chunk: Chunk) -> Iterator[Finding]:
    """The input is past one of the limits in `docs/limits.md`, and all or a part of it is not checked."""
    yield from _parse_errors(chunk.unusual_segments, "limit-exceeded")


@parse_error_rule("unknown-op")
def unknown_op(context: CheckContext) -> Iterator[Finding]:
    """A dialect has no op of this name, or the name lacks or misspells its dialect.

    Ops of dialects that we do not know are never reported.

    ```diff
     func.func @f() {
    -  omp.barier
    +  omp.barrier
       return
     }
    ```
    """
    for op in context.unit.unknown_ops:
        if op.node.layout.failure is None and (op.needs_definition or _lacks_dialect(op) or op.misspells_dialect):
            suggestion = _nearest_op(op.name, context.registry)
            replacement = suggestion and (f'"{suggestion}"' if op.is_generic else suggestion)
            message = f"there is no op named {quoted(op.name)}{did_you_mean(suggestion)}"
            finding = Finding(op.place, message, fixes=typo_fixes(op.place, replacement))
            yield with_old_syntax_note(finding, op, context) if may_build_fixes(context) else finding


@lru_cache(4096)
def _nearest_op(name: str, registry: Registry) -> str | None:
    dialect, _, rest = name.partition(".")
    if rest and dialect in registry.complete_dialects:  # either the dialect or the rest is probably right
        elsewhere = (f"{other}.{rest}" for other in sorted(registry.complete_dialects))
        known = [*_ops_of(dialect, registry), *filter(registry.table.ops.__contains__, elsewhere)]
    else:
        known = [*registry.table.ops, *BARE_OPS]
    return nearest(name, [*mistyped_as(name, known)] or known)


@lru_cache(64)
def _ops_of(dialect: str, registry: Registry) -> list[str]:
    return [name for name in registry.table.ops if name.startswith(f"{dialect}.")]


def _lacks_dialect(op: Op) -> bool:
    """Returns whether a name lacks its dialect. Inside an unknown op that may be legal, as its default dialect."""
    return "." not in op.name and not op.is_generic and (op.parent is None or op.parent.definition is not None)
