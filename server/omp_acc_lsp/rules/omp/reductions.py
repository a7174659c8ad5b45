"""The rules of `omp.declare_reduction`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.rules.common.regions import argument_count, arguments_of_type, required_regions, yields_of_type
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted

_ARGUMENTS = {
    "initializerRegion": ("a value of the type",),
    "reductionRegion": ("one value", "the other"),
    "atomicReductionRegion": ("the shared accumulator", "the private one"),
    "cleanupRegion": ("the private value",),
}
_YIELDING = ("allocRegion", "initializerRegion", "reductionRegion")


@op_rule("reduction-regions", "omp.declare_reduction")
def reduction_regions(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The arguments or the yielded value of a reduction's region do not match the reduction's type.

    `init` takes one value, and the allocation too if there is an `alloc` region. `combiner` takes two values, and
    `atomic` two pointers to them. `alloc`, `init` and `combiner` yield one value.

    ```diff
     omp.declare_reduction @sum : i32 init {
     ^entry(%mold: i32):
       %zero = llvm.mlir.constant(0 : i32) : i32
       omp.yield(%zero : i32)
     } combiner {
     ^entry(%left: i32, %right: i32):
       %sum = llvm.add %left, %right : i32
    -  omp.yield
    +  omp.yield(%sum : i32)
     }
    ```
    """
    type_ = text_of(op, "type")
    yield from required_regions(op, "initializerRegion", "reductionRegion")
    for region in (region for region in op.regions if region.blocks):
        if region.name in _ARGUMENTS:
            is_allocated = region.name == "initializerRegion" and op.region("allocRegion") is not None
            yield from argument_count(region, [*_ARGUMENTS[region.name], *["the allocation"] * is_allocated])
            is_atomic = region.name == "atomicReductionRegion"
            yield from (
                _accumulators(region, type_, context) if is_atomic else arguments_of_type(region, None, type_, context)
            )
        if region.name in _YIELDING:
            yield from yields_of_type(region, type_, context)


def _accumulators(region: Region, type_: str | None, context: CheckContext) -> Iterator[Finding]:
    if len(region.arguments) != 2:
        return
    shared, private = region.arguments
    pointer = context.types.parse(shared.type)
    is_pointer = pointer.is_pointer or not pointer.is_known
    if context.types.differ(shared.type, private.type):
        yield Finding(private.place, "the two arguments of the `atomic` region need one type")
    elif type_ and (not is_pointer or context.types.differ(context.types.pointee(shared.type), type_)):
        yield Finding(shared.place, f"the arguments of the `atomic` region must point to {quoted(type_)}")
