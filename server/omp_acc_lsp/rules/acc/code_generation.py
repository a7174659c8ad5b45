"""The acc ops that passes create on the way to GPU code."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing, has_field, has_readable_arguments, has_reliable_ancestors, integer_of
from omp_acc_lsp.rules.common.fields import wrong_sources
from omp_acc_lsp.rules.common.regions import exits, yields_one
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.syntax.tokens import is_alias
from omp_acc_lsp.text.phrases import counted, quoted

_SCALING, _FIXED = "dynamic_shared_memory_scaling_bytes", "dynamic_shared_memory_fixed_bytes"
_MINIMUM_SIZES = {"num_copies": 1, "static_upper_bound_bytes": 1, _SCALING: 0, _FIXED: 0}
_WORKGROUP = "#gpu.address_space<workgroup>"


@op_rule("compute-region", "acc.compute_region")
def compute_region(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `acc.compute_region` has a launch size that is no `acc.par_width`, or not one argument for each operand.

    ```diff
     func.func @f(%n: index) {
    -  acc.compute_region launch(%width = %n) {
    +  %threads = acc.par_width %n {par_dim = #acc.par_dim<thread_x>}
    +  acc.compute_region launch(%width = %threads) {
         acc.yield
       } {origin = "acc.parallel"}
       return
     }
    ```
    """
    yield from (finding for _, finding in wrong_sources(op, "launchArgs"))
    wanted = len(op.group("launchArgs")) + len(op.group("inputArgs"))
    for region in filter(has_readable_arguments, op.regions[:1]):
        if not region.blocks and op.is_generic:
            yield Finding(region.place, f"the region of {quoted(op.name)} cannot be empty")
        elif len(region.arguments) != wanted:
            message = f"`launch` and `ins` define {counted(wanted, 'block argument')}, but the region has "
            yield Finding(op.place, message + str(len(region.arguments)))


@op_rule("construct-nesting", "acc.predicate_region")
def predicate_outside_compute_region(op: Op, context: CheckContext) -> Iterator[Finding]:
    if has_reliable_ancestors(op) and enclosing(op, "acc.compute_region") is None:
        yield Finding(op.place, f"{quoted(op.name)} belongs inside an `acc.compute_region`")


@op_rule("region-shape", "acc.predicate_region")
def predicate_region_shape(op: Op, context: CheckContext) -> Iterator[Finding]:
    for region in filter(has_readable_arguments, op.regions[:1]):
        if not region.blocks:
            yield Finding(region.place, f"the region of {quoted(op.name)} cannot be empty")
        elif region.arguments:
            yield Finding(region.arguments[0].place, f"the region of {quoted(op.name)} takes no arguments")


@op_rule("conflicting-clauses", "acc.kernel_environment")
def bare_queue_clauses(op: Op, context: CheckContext) -> Iterator[Finding]:
    # While the op had device types, its bare clauses were lists, and did not exclude the others.
    if context.registry.has(op.name, "asyncOperand"):
        for keyword, group in (("async", "asyncOperand"), ("wait", "waitOperands"), ("wait", "waitDevnum")):
            if has_field(op, f"{keyword}Only") and has_field(op, group):
                yield Finding(op.clause_place(group), f"{quoted(op.name)} cannot have both this and a bare `{keyword}`")


@op_rule("shared-memory", "acc.gpu_shared_memory")
def shared_memory(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `acc.gpu_shared_memory` has a size that is out of range, or a result outside the workgroup's memory.

    The two attributes for dynamic shared memory go together.

    ```diff
     func.func @f() {
       %tile = acc.gpu_shared_memory {num_copies = 1, static_upper_bound_bytes = 16}
    -    : () -> memref<4xf32>
    +    : () -> memref<4xf32, #gpu.address_space<workgroup>>
       return
     }
    ```
    """
    for name, minimum in _MINIMUM_SIZES.items():
        if (size := integer_of(op, name)) is not None and size < minimum:
            yield Finding(op.attribute_place(name), f"`{name}` must be at least {minimum}")
    for one, other in ((_SCALING, _FIXED), (_FIXED, _SCALING)):
        if one in op.attributes and other not in op.attributes:
            yield Finding(op.attribute_place(one), f"`{one}` needs `{other}`")
    for result in map(context.types.parse, op.result_types):
        space = result.parameters[-1] if result.parameters else ""
        if result.name == "memref" and "workgroup" not in space and not is_alias(space):
            yield Finding(op.place, f"the result of {quoted(op.name)} must be in the memory space `{_WORKGROUP}`")


@op_rule("reduction-op", "acc.reduction_accumulate", "acc.reduction_accumulate_array")
def accumulation(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An acc op that starts, accumulates or combines a reduction has values that do not fit its variable.

    `acc.reduction_init` yields the private variable, and `acc.reduction_combine_region` yields nothing.
    `acc.reduction_accumulate` needs a destination whose element type is that of the value, and one of `par_dims`.

    ```diff
     func.func @f(%sum: memref<f32>, %narrow: f32, %wide: f64) {
    -  acc.reduction_accumulate %wide to %sum <add> : f64 -> memref<f32> {par_dims = #acc<par_dims[thread_x]>}
    +  acc.reduction_accumulate %narrow to %sum <add> : f32 -> memref<f32> {par_dims = #acc<par_dims[thread_x]>}
       return
     }
    ```
    """
    dimensions = op.attributes.get("par_dims")
    if dimensions and dimensions.kind == "struct" and not any(item.items for item in dimensions.items):
        yield Finding(op.attribute_place("par_dims"), "a reduction needs at least one dimension in `par_dims`")
    value, destination = op.operand("value"), op.operand("memref")
    if value is None or destination is None:
        return
    held = context.types.pointee(destination.type)
    if context.types.parse(destination.type).is_opaque_pointer:
        yield Finding(destination.place, "the destination must have an element type, which an `!llvm.ptr` lacks")
    elif held and value.type and context.types.differ(held, value.type):
        yield Finding(
            value.place, f"{quoted(destination.spelling)} holds {quoted(held)}, but this is {quoted(value.type)}"
        )


@op_rule("reduction-op", "acc.reduction_init", "acc.reduction_combine_region")
def reduction_yield(op: Op, context: CheckContext) -> Iterator[Finding]:
    variable = op.operand("var")
    for region in filter(has_readable_arguments, op.regions[:1]):
        last = next((last for last in exits(region) if last.name == "acc.yield"), None)
        if not region.blocks and op.is_generic:
            yield Finding(region.place, f"the region of {quoted(op.name)} cannot be empty")
        elif variable and last:
            yield from yields_one(last, variable.type, context)
        elif variable and not any(inner.is_erroneous or inner.has_trait("IsTerminator") for inner in region.ops):
            yield Finding(op.place, "the region must end in `acc.yield` of the private variable")
        elif last and last.operands:
            yield Finding(last.place, f"the region of {quoted(op.name)} yields nothing")
