"""The recipes that privatize and reduce a variable."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.data_ops import RECIPES
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_readable_arguments, text_of
from omp_acc_lsp.rules.common.regions import arguments_of_type, region_title, required_regions, yields_of_type
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted

# How many arguments each region needs, and how many of them must have the recipe's type. Bounds may follow.
_ARGUMENTS = {"initRegion": (1, 1), "copyRegion": (2, 1), "combinerRegion": (2, 2), "destroyRegion": (1, 1)}


@op_rule("recipe-regions", *RECIPES)
def recipe_regions(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region of a recipe is empty, or does not take or yield the recipe's type.

    ```diff
     acc.private.recipe @cell : memref<f32> init {
    -^entry(%original: f32):
    +^entry(%original: memref<f32>):
       %mine = memref.alloca() : memref<f32>
       acc.yield %mine : memref<f32>
     }
    ```
    """
    type_ = text_of(op, "type")
    yield from required_regions(op, "initRegion", "copyRegion", "combinerRegion")
    for region in op.regions:
        is_unchecked = (op.name, region.name) == ("acc.reduction.recipe", "destroyRegion")
        if not region.blocks or region.name not in _ARGUMENTS or is_unchecked or not has_readable_arguments(region):
            continue
        needed, typed = _ARGUMENTS[region.name]
        if len(region.arguments) < needed:
            message = (
                f"{region_title(region)} takes at least {counted(needed, 'argument')}, "
                f"but has {len(region.arguments) or 'none'}"
            )
            yield Finding(region.blocks[0].place, message)
        yield from arguments_of_type(region, typed, type_, context)
        if region.name == "combinerRegion":
            yield from yields_of_type(region, type_, context)
