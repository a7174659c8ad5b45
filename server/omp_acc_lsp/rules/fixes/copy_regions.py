"""Makes a privatizer's kind and its `copy` region agree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.ir.core import Op, Place, Region
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.rewrite.editing import Change, append, indented, remove_clause
from omp_acc_lsp.rewrite.variables import Variable, allocated_type, variable_behind
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix
from omp_acc_lsp.rules.fixes.declarations import copy_region
from omp_acc_lsp.rules.fixes.names import unshadowed
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.spans import Span

_KIND = re.compile(r"\b(?:first)?private\b")


def for_missing_copy(op: Op, context: CheckContext) -> Iterator[Fix]:
    variable = _variable(op, context)
    if lines := variable and not variable.is_assumed and copy_region(variable):
        braces = "\n".join(["{", *indented(op.place, unshadowed([*lines, "}"], context))])
        title = "Add a `copy` region"
        if empty := next((region for region in op.regions if region.name == "copy_region"), None):
            yield Fix.guess(title, Change(Place(op.segment, empty.node.span), braces))
        elif not op.is_generic:
            first = next((region for region in op.regions if region.name != "dealloc_region"), None)
            before = Place(op.segment, first.node.span) if first else op.attribute_place("type")
            yield Fix.guess(title, append(before, f" copy {braces}"))
    yield from _change_kind(op, "private")


def for_surplus_copy(copy: Region) -> Iterator[Fix]:
    yield from _change_kind(copy.op, "firstprivate")
    yield Fix.guess("Remove the `copy` region", remove_region(copy))


def remove_region(region: Region) -> Change:
    """Removes a region with its keyword. The generic form keeps the braces."""
    op, span = region.op, region.node.span
    if op.is_generic:
        return Change(Place(op.segment, span), "{}")
    spans = list(op.node.token_spans(op.segment.text))
    return remove_clause(Place(op.segment, Span(spans[spans.index(span) - 1].start, span.end)))


def _change_kind(op: Op, kind: str) -> Iterator[Fix]:
    place = op.attribute_place("data_sharing_type")
    if word := _KIND.search(place.text):
        span = Span(*word.span()).shifted(place.span.start)
        yield Fix.guess(f"Make it `{kind}`", Change(Place(op.segment, span), kind))


def _variable(op: Op, context: CheckContext) -> Variable | None:
    if (stated := op.attributes.get("type")) is None:
        return None
    if context.registry.has("omp.private", "alloc_region"):
        allocas = (inner for inner in op.walk() if inner.name == "llvm.alloca")
        return variable_behind(stated.text, next(map(allocated_type, allocas), None), context.types)
    pointer = next((region.arguments[0].type for region in op.regions if region.arguments), None)
    pointer = pointer or context.query(_privatized_types).get(declared_name(op) or "")
    held = context.types.parse(stated.text)
    usual = (
        stated.text if held.name == "memref" else f"!fir.ref<{stated.text}>" if held.dialect == "fir" else "!llvm.ptr"
    )
    return variable_behind(pointer or usual, stated.text, context.types)


def _privatized_types(module: Module) -> dict[str, str | None]:
    """Returns, for each privatizer, the type of an operand that it is used for."""
    return {
        symbol_path(symbol.text)[0]: use.type
        for unit in module.units
        for op in unit.omp_acc_ops
        for symbol, use in zip(op.items("private_syms"), op.group("private_vars"), strict=False)
        if symbol.kind == "symbol"
    }
