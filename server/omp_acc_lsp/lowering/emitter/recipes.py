"""Finds a recipe of the module that fits a `private`, `firstprivate` or `reduction` variable, or writes a new one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.descriptors import allocate_like, copy_elements
from omp_acc_lsp.lowering.emitter.evaluation import Datum
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError
from omp_acc_lsp.lowering.emitter.integers import Integer, combined, converted, is_integer
from omp_acc_lsp.lowering.emitter.storage import Storage, dimension_of, element_of, load, storage_of, store
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.op_text import in_region, recipe_lines
from omp_acc_lsp.rewrite.operators import arithmetic_for
from omp_acc_lsp.rewrite.variables import Variable, allocated_type
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.syntax.types.comparison import Sameness
from omp_acc_lsp.text.phrases import quoted

_NAME_HINTS = {"private": "privatization", "firstprivate": "firstprivatization", "reduction": "reduction"}
# The sign and the identity of each logical operator.
_LOGICAL = {"land": ("&&", 1), "lor": ("||", 0), "eqv": (".eqv.", 1), "neqv": (".neqv.", 0)}
_FIXED_NAMES = ("%original", "%private", "%total", "%part", "%identity", "%result", "%one")

_Visit = Callable[[Sequence[Integer]], None]


class Recipes:
    def __init__(self, context: ChunkContext, declared: Mapping[str, Op]) -> None:
        self.lines: list[str] = []  # the new recipes, with an empty line after each
        self._context = context
        self._declared = declared
        self._chosen: dict[tuple[str, str, str, str], str] = {}

    def symbol(self, kind: str, operator: str, datum: Datum) -> str:
        """Returns the symbol of the recipe. `operator` is empty except for a reduction."""
        key = (kind, operator, datum.storage.value.type, datum.storage.held)
        if key not in self._chosen:
            fitting = (name for name, op in self._declared.items() if self._fits(name, op, *key))
            self._chosen[key] = next(fitting, None) or self._create(kind, operator, datum)
        return symbol_token(self._chosen[key])

    def _fits(self, name: str, recipe: Op, kind: str, operator: str, pointer: str, held: str) -> bool:
        if recipe.name != f"acc.{kind}.recipe" or not recipe.is_readable:
            return False
        types, init = self._context.types, recipe.region("initRegion")
        stated = {key: value.text for key, value in recipe.attributes.items()}
        # A recipe for a section takes its bounds, or has them built in, which only flang's name for it shows.
        if init is None or len(init.arguments) != 1 or "_section_" in name:
            return False
        if stated.get("reductionOperator", "") != operator:
            return False
        allocated = (allocated_type(op) for op in init.ops if op.name == "llvm.alloca")
        return types.compare(stated.get("type"), pointer) is Sameness.SAME and (
            not types.parse(pointer).is_opaque_pointer or any(types.same(one, held) for one in allocated)
        )

    def _create(self, kind: str, operator: str, datum: Datum) -> str:
        storage, span = datum.storage, datum.designator.span
        pointer = storage.value.type
        # Drop the extents that came from a declaration: a recipe cannot use the values around the directive.
        storage = storage_of(storage.value, self._context.types, storage.held)
        if (allocation := self._allocation(storage)) is None:
            message = f"the module has no {kind} recipe for {quoted(pointer)}, and none can be written for that type"
            raise DirectiveError(span, message)
        second: list[str] = []
        if kind == "firstprivate":
            second = self._copy(storage)
        elif kind == "reduction":
            if not _applies(operator, storage.element):
                message = f"a reduction by {quoted(operator)} cannot be written for {quoted(storage.element)}"
                raise DirectiveError(span, message)
            allocation += self._start(operator, storage, allocation)
            second = self._combiner(operator, storage)
        described = f"ptr_{storage.held}" if storage.dialect == "llvm" else pointer
        words = re.findall(r"[A-Za-z0-9]+", re.sub(r"!(?:fir|llvm)\.|\{.*", "", described).replace("?", "U"))
        name_hint = "_".join(filter(None, [_NAME_HINTS[kind], operator, *words]))[:80]
        name = FreshNames([*self._declared, *self._chosen.values()]).fresh(name_hint)
        self.lines += [*recipe_lines(kind, f"@{name}", pointer, allocation, second, operator), ""]
        return name

    def _allocation(self, storage: Storage) -> list[str] | None:
        if storage.has_descriptor:
            builder = Builder(self._context, _FIXED_NAMES)
            return builder.lines if allocate_like(builder, _named(storage, "%original")) else None
        pointer = self._context.types.parse(storage.value.type)
        return None if pointer.layout or pointer.is_unranked else storage.variable.allocate("%private", "%original")

    def _copy(self, storage: Storage) -> list[str]:
        if not storage.has_descriptor:
            return storage.variable.copy("%original", "%private") or []
        builder = Builder(self._context, _FIXED_NAMES)
        copy_elements(builder, _named(storage, "%original"), _named(storage, "%private"))
        return builder.lines

    def _start(self, operator: str, storage: Storage, allocation: Sequence[str]) -> list[str]:
        builder = Builder(self._context, [*_FIXED_NAMES, *re.findall(r"%\w+", " ".join(allocation))])
        private = _named(storage, "%private")
        if operator in _LOGICAL:
            identity = converted(builder, _LOGICAL[operator][1], storage.element)
        else:
            builder.lines.append(_arithmetic(operator, storage)[0])
            identity = Typed("%identity", storage.element)
        _for_each(builder, private, lambda offsets: store(builder, identity, private, offsets))
        return builder.lines

    def _combiner(self, operator: str, storage: Storage) -> list[str]:
        builder = Builder(self._context, _FIXED_NAMES)
        total, part = _named(storage, "%total"), _named(storage, "%part")

        def combine(offsets: Sequence[Integer]) -> None:
            a, b = (load(builder, element_of(builder, one, offsets) if offsets else one) for one in (total, part))
            if operator in _LOGICAL:
                result = converted(builder, combined(builder, _LOGICAL[operator][0], a, b), storage.element)
            else:
                builder.lines.append(_arithmetic(operator, storage)[1].replace("%a, %b", f"{a.name}, {b.name}"))
                result = Typed("%result", storage.element)
            store(builder, result, total, offsets)

        _for_each(builder, total, combine)
        return builder.lines


def _named(storage: Storage, name: str) -> Storage:
    return storage._replace(value=Typed(name, storage.value.type))


def _applies(operator: str, element: str) -> bool:
    return is_integer(element) if operator in _LOGICAL else bool(arithmetic_for(operator, Variable("", "", element)))


def _arithmetic(operator: str, storage: Storage) -> tuple[str, str]:
    found = arithmetic_for(operator, Variable(storage.dialect, "", storage.element))
    assert found is not None
    return found.identity, found.combination


def _for_each(builder: Builder, array: Storage, visit: _Visit, outer: Sequence[Integer] = ()) -> None:
    """Writes loops that visit each element of an array. A scalar is visited once."""
    if len(outer) == len(array.extents):
        visit(outer)
        return
    extent = dimension_of(builder, array, len(array.extents) - len(outer) - 1, 0, wants_extent=True).extent
    first, end, step = (converted(builder, value, "index").name for value in (0, extent or 0, 1))
    index = Typed(builder.fresh("i"), "index")
    with builder.nested() as body:
        _for_each(builder, array, visit, [index, *outer])
    builder.lines += [f"scf.for {index.name} = {first} to {end} step {step} {{", *in_region(body), "}"]
