"""The values that returns, branches and the terminators of regions pass on, and the arguments that receive them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.host.branches import BRANCHES, successor_operands
from omp_acc_lsp.dialects.host.functions import FUNCTIONS, RETURNS, signature_of
from omp_acc_lsp.ir.core import Op, Region, Use
from omp_acc_lsp.ir.op_queries import (
    enclosing,
    has_readable_arguments,
    has_reliable_ancestors,
    has_reliable_parent,
    type_attribute,
)
from omp_acc_lsp.ir.symbols import declared_name_place
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.host.type_lists import passed_values
from omp_acc_lsp.rules.rule import has_regions, op_rule
from omp_acc_lsp.text.phrases import counted, quoted

# The ops whose results come from a terminator in their regions.
_YIELDED_BY = {
    **dict.fromkeys(("fir.if", "fir.do_loop", "fir.iterate_while"), "fir.result"),
    **dict.fromkeys(("scf.if", "scf.for", "scf.execute_region", "scf.index_switch"), "scf.yield"),
    "memref.alloca_scope": "memref.alloca_scope.return",
}


@op_rule("returned-values", *RETURNS)
def returned_values(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A function returns other values than its signature says, or a global's initializer another type than its own.

    ```diff
     func.func @f(%n: i32) -> i32 {
    -  return
    +  return %n : i32
     }
    ```
    """
    owner = enclosing(op, "llvm.func", "llvm.mlir.global") if op.name == "llvm.return" else op.parent
    if owner is None or not owner.is_readable or not has_reliable_ancestors(op):
        return
    if owner.name == f"{op.dialect}.func" and (signature := signature_of(owner)):
        if [use.stated_type for use in op.uses] == list(signature.results):
            return  # finding the place of the name takes longer than the whole check
        related = declared_name_place(owner), "the function"
        yield from passed_values(op.uses, signature.results, op, "the function returns", related)
    elif owner.name == "llvm.mlir.global" and owner is op.parent:
        related = declared_name_place(owner), "the global"
        yield from passed_values(op.uses, [type_attribute(owner, "global_type")], op, "the global holds", related)


@op_rule("branch-arguments", *BRANCHES)
def branch_arguments(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A branch passes other values than its successor takes.

    ```diff
     func.func @f(%n: i32) {
    -  cf.br ^next
    +  cf.br ^next(%n : i32)
     ^next(%m: i32):
       return
     }
    ```
    """
    region, passed = op.block.region, successor_operands(op)
    if region is None or passed is None or not has_reliable_parent(op):
        return
    blocks = {block.label.tokens[0]: block for block in reversed(op.block.successors) if block.label}
    for token, positions in zip(op.node.layout.successors, passed, strict=True):
        block = blocks.get(name := op.node.tokens[token])
        if block and block.label and not block.label.layout.failure and (positions or block.arguments):
            uses, wanted = [Use(op, position) for position in positions], [value.type for value in block.arguments]
            yield from passed_values(uses, wanted, op, f"{quoted(name)} takes", (block.place, "the block"))


@op_rule("region-results", *_YIELDED_BY)
def region_results(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The regions of a loop or a conditional yield other values than the op has as its results.

    ```diff
     func.func @f(%c: i1, %n: i32) {
       %r = scf.if %c -> i32 {
         scf.yield %n : i32
       } else {
    -    scf.yield
    +    scf.yield %n : i32
       }
       return
     }
    ```
    """
    results, terminator = op.result_types, _YIELDED_BY[op.name]
    if not all(region.node.is_whole for region in op.regions):
        return
    if results and op.name.endswith(".if") and not op.region("elseRegion"):
        yield Finding(op.place, f"{quoted(op.name)} has results, so it needs an `else` region")
    has_implicit_end = op.definition and op.definition.implicit_terminator and not op.is_generic
    for region in op.regions:
        lasts = [block.ops[-1] for block in region.blocks if block.ops]
        for last in lasts:
            # Finding the place of the op takes longer than the whole check.
            if last.name == terminator and last.is_readable and [use.stated_type for use in last.uses] != results:
                yield from passed_values(last.uses, results, last, f"{quoted(op.name)} needs", (op.place, "the op"))
        is_open = all(last.definition and last.is_readable and not last.has_trait("IsTerminator") for last in lasts)
        if results and has_implicit_end and is_open:
            message = f"this region must end in {quoted(terminator)} with {counted(len(results), 'value')}"
            yield Finding(region.place, message)


@op_rule("region-results", "scf.while")
def while_results(op: Op, context: CheckContext) -> Iterator[Finding]:
    for last in (block.ops[-1] for region in op.regions for block in region.blocks if block.ops):
        if last.name == "scf.condition" and last.is_readable:
            yield from passed_values(
                last.group("args"), op.result_types, last, "`scf.while` needs", (op.place, "the op")
            )
        elif last.name == "scf.yield" and last.is_readable:
            carried = [use.stated_type for use in op.uses]
            yield from passed_values(last.uses, carried, last, "`scf.while` carries", (op.place, "the op"))


@op_rule("region-results", "fir.do_loop", "fir.iterate_while", "scf.for")
def carried_values(op: Op, context: CheckContext) -> Iterator[Finding]:
    initial, results = op.group("iterateIn") + op.group("initArgs"), op.result_types
    # A loop of FIR may also give the final value of its counter. In custom form, only the numbers show that.
    has_counter = "finalValue" in op.attributes if op.is_generic else len(results) == len(initial) + 1
    carried = results[1:] if has_counter and op.dialect == "fir" else results
    if results or op.name != "fir.do_loop" or not op.is_generic:
        yield from passed_values(initial, carried, op, "the loop's type needs", (op.place, "the loop"))


@op_rule("region-arguments", *FUNCTIONS, "scf.while", "scf.for", "scf.if", "scf.execute_region", only_if=has_regions)
def region_arguments(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The entry block of a function or a loop has other arguments than the op gives it.

    ```diff
     "func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({
    -^entry(%n: i64):
    +^entry(%n: i32):
       func.return
     }) : () -> ()
    ```
    """
    for region in op.regions:
        wanted = _entry_types(op, region) if region.blocks and has_readable_arguments(region) else None
        if wanted is None:
            continue
        if len(wanted) != len(region.arguments):
            message = f"{quoted(op.name)} gives this block {counted(len(wanted), 'argument')}"
            yield Finding(region.blocks[0].place, f"{message}, but it has {len(region.arguments) or 'none'}")
            continue
        for argument, type_ in zip(region.arguments, wanted, strict=True):
            if type_ and argument.type and context.types.differ(argument.type, type_):
                message = f"{quoted(op.name)} gives {quoted(type_)} here, not {quoted(argument.type)}"
                yield Finding(argument.place, message)


def _entry_types(op: Op, region: Region) -> Sequence[str | None] | None:
    if op.name in FUNCTIONS:
        signature = signature_of(op)
        return signature and signature.parameters
    if op.name == "scf.while":
        return op.result_types if region.name == "after" else [use.stated_type for use in op.uses]
    if op.name == "scf.for":
        return [use.stated_type for use in op.group("lowerBound") + op.group("initArgs")] if op.is_generic else None
    return []
