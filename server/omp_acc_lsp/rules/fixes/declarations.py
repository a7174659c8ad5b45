"""Writes the declaration that a clause names and the module lacks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from omp_acc_lsp.dialects.acc.constructs import RECIPE_GROUPS
from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import Reference, SymbolKind
from omp_acc_lsp.rewrite.editing import insert_before
from omp_acc_lsp.rewrite.op_text import declaration_lines, recipe_lines, region_lines
from omp_acc_lsp.rewrite.operators import Arithmetic, arithmetic_for
from omp_acc_lsp.rewrite.variables import Variable, variable_of
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix
from omp_acc_lsp.rules.fixes.names import unshadowed
from omp_acc_lsp.text.phrases import quoted


class _Request(NamedTuple):
    symbol: str
    variable: Variable
    has_alloc_region: bool  # in place of `init`
    is_by_reference: bool
    user: Op


class _Declaration(NamedTuple):
    noun: str
    lines: list[str]


def create_declaration(reference: Reference, context: CheckContext) -> list[Fix]:
    if len(reference.path) != 1:
        return []
    symbol, purpose = reference.spelling, ""
    if reference.kind is symbols.CRITICAL:
        declarations = [_Declaration("critical section", [f"omp.critical.declare {symbol}"])]
    elif reference.kind in _WRITERS and (variable := _variable(reference, context)):
        has_alloc_region = context.registry.has("omp.private", "alloc_region")
        request = _Request(symbol, variable, has_alloc_region, _is_by_reference(reference), reference.op)
        declarations = list(_WRITERS[reference.kind](request))
        held = variable.pointer if variable.dimensions else variable.held
        purpose = f", assuming {quoted(held)}" if variable.is_assumed else f" for {quoted(held)}"
    else:
        return []
    anchor = _in_symbol_table(reference.op)
    return [
        Fix.guess(
            f"Create the {noun} {quoted(symbol)}{purpose}",
            insert_before(anchor, unshadowed([*lines, ""], context)),
        )
        for noun, lines in declarations
    ]


def _in_symbol_table(op: Op) -> Op:
    return [op, *takewhile(lambda outer: not outer.has_trait("SymbolTable"), op.ancestors())][-1]


def _variable(reference: Reference, context: CheckContext) -> Variable | None:
    op, index = reference.op, reference.item
    if index is None:  # a data op or a map, whose result has the type of its variable
        return variable_of(op.results[0], context) if op.results else None
    group = RECIPE_GROUPS.get(reference.attribute) or reference.attribute.replace("_syms", "_vars")
    value = next((use.value for use in op.group(group)[index : index + 1]), None)
    return variable_of(value, context, *arguments_of(op, group)[index : index + 1]) if value else None


def _is_by_reference(reference: Reference) -> bool:
    flags = reference.op.items(reference.attribute.replace("_syms", "_byref"))
    return reference.item is not None and reference.item < len(flags) and flags[reference.item].text in ("true", "1")


def _omp_region(arguments: Sequence[str], type_: str, body: Sequence[str], yielded: str) -> list[str]:
    return region_lines(arguments, type_, [*body, f"omp.yield({yielded} : {type_})"])


def _freeing(keyword: str, variable: Variable) -> dict[str, list[str]]:
    body = [f"memref.dealloc %private : {variable.pointer}", "omp.yield"]
    return {keyword: region_lines(["%private"], variable.pointer, body)} if variable.dialect == "memref" else {}


def copy_region(variable: Variable) -> list[str] | None:
    """Returns the lines inside a privatizer's `copy` region, or None if the variable cannot be copied."""
    copy = variable.copy("%original", "%private")
    return copy and _omp_region(["%original", "%private"], variable.pointer, copy, "%private")


def _privatizers(request: _Request) -> Iterator[_Declaration]:
    variable, regions = request.variable, {}
    # Since 21 the variable is allocated for the privatizer, but the data of a memref is not.
    allocates = request.has_alloc_region or variable.dialect == "memref"
    type_ = variable.pointer if allocates else variable.held
    if allocates:
        # LLVM refuses `memref.alloca` in an omp declaration, which is not an allocation scope.
        if (allocation := variable.allocate("%new", "%original", memref_on_heap=True)) is None:
            return
        keyword, arguments = (
            ("alloc", ["%original"]) if request.has_alloc_region else ("init", ["%original", "%private"])
        )
        regions[keyword] = _omp_region(arguments, type_, allocation, "%new")
    freeing = _freeing("dealloc", variable)
    subject = f"{request.symbol} : {type_}"
    declarations = [
        _Declaration("privatizer", declaration_lines(f"omp.private {{type = private}} {subject}", **regions, **freeing))
    ]
    if request.user.name != "omp.simd" and (copy := copy_region(variable)):
        lines = declaration_lines(f"omp.private {{type = firstprivate}} {subject}", **regions, copy=copy, **freeing)
        declarations.insert(
            0 if "first" in request.symbol.lower() else 1, _Declaration("`firstprivate` privatizer", lines)
        )
    yield from declarations


def _combine_in_place(variable: Variable, arithmetic: Arithmetic) -> list[str]:
    loads = [f"%a = {variable.load('%total')}", f"%b = {variable.load('%part')}"]
    return [*loads, arithmetic.combination, variable.store("%result", "%total")]


def _reduction(request: _Request) -> Iterator[_Declaration]:
    variable = request.variable
    if (arithmetic := arithmetic_for(request.symbol, variable)) is None:
        return
    type_ = variable.pointer if request.is_by_reference else variable.held
    if not request.is_by_reference:
        regions = {
            "init": _omp_region(["%mold"], type_, [arithmetic.identity], "%identity"),
            "combiner": _omp_region(["%a", "%b"], type_, [arithmetic.combination], "%result"),
        }
    elif allocation := variable.allocate("%private", "", memref_on_heap=True):
        start = [arithmetic.identity, variable.store("%identity", "%private")]
        regions = {
            "alloc": _omp_region([], type_, allocation, "%private"),
            "init": _omp_region(["%mold", "%private"], type_, start, "%private"),
            "combiner": _omp_region(["%total", "%part"], type_, _combine_in_place(variable, arithmetic), "%total"),
            **_freeing("cleanup", variable),
        }
    else:
        return
    lines = declaration_lines(f"omp.declare_reduction {request.symbol} : {type_}", **regions)
    yield _Declaration(f"`{arithmetic.operator}` reduction", lines)


def _mapper(request: _Request) -> Iterator[_Declaration]:
    variable = request.variable
    body = [variable.map("%whole", "%variable"), f"omp.declare_mapper.info map_entries(%whole : {variable.pointer})"]
    inside = region_lines(["%variable"], variable.pointer, body)
    yield _Declaration("mapper", [f"omp.declare_mapper {request.symbol} : {variable.held} {{", *inside, "}"])


def _recipe(
    kind: str, request: _Request, start: Sequence[str] = (), second: Sequence[str] = (), operator: str = ""
) -> Iterator[_Declaration]:
    if (allocation := request.variable.allocate("%private", "%original")) is not None:
        lines = recipe_lines(kind, request.symbol, request.variable.pointer, [*allocation, *start], second, operator)
        yield _Declaration(f"{kind} recipe", lines)


def _firstprivate_recipe(request: _Request) -> Iterator[_Declaration]:
    if copy := request.variable.copy("%original", "%private"):
        yield from _recipe("firstprivate", request, second=copy)


def _reduction_recipe(request: _Request) -> Iterator[_Declaration]:
    variable = request.variable
    if arithmetic := arithmetic_for(request.symbol, variable):
        start = [arithmetic.identity, variable.store("%identity", "%private")]
        yield from _recipe("reduction", request, start, _combine_in_place(variable, arithmetic), arithmetic.operator)


_WRITERS: dict[SymbolKind, Callable[[_Request], Iterator[_Declaration]]] = {
    symbols.PRIVATIZER: _privatizers,
    symbols.REDUCTION: _reduction,
    symbols.MAPPER: _mapper,
    symbols.PRIVATE_RECIPE: partial(_recipe, "private"),
    symbols.FIRSTPRIVATE_RECIPE: _firstprivate_recipe,
    symbols.REDUCTION_RECIPE: _reduction_recipe,
}
