"""The rules of `omp.private`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.privatizers import argument_type, first_argument, is_firstprivate
from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.rules.common.regions import argument_count, exits, region_place, region_title, yields_one
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.fixes.copy_regions import for_missing_copy, for_surplus_copy
from omp_acc_lsp.rules.fixes.old_syntax import with_old_syntax_note
from omp_acc_lsp.rules.fixes.terminators import replace_terminator
from omp_acc_lsp.rules.rule import has_regions, op_rule
from omp_acc_lsp.text.phrases import quoted

_ARGUMENTS = {
    "alloc_region": ("the original",),  # only LLVM 20 has it
    "init_region": ("the original", "the private variable"),
    "copy_region": ("the original", "the private variable"),
    "dealloc_region": ("the private variable",),
}


@op_rule("privatizer-copy-region", "omp.private")
def privatizer_copy_region(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A `firstprivate` privatizer has no `copy` region, or a `private` one has one.

    The fixes add a region that copies, remove the region, or change the kind.

    ```diff
    -omp.private {type = firstprivate} @counter : i32
    +omp.private {type = private} @counter : i32
    ```
    """
    copy = op.region("copy_region")
    if is_firstprivate(op) and copy is None:
        message = "a `firstprivate` privatizer needs a `copy` region, which copies the original to the private variable"
        yield Finding(op.attribute_place("data_sharing_type"), message, fixes=list(for_missing_copy(op, context)))
    elif copy and not is_firstprivate(op) and "data_sharing_type" in op.attributes:
        related = [(op.attribute_place("data_sharing_type"), "this one is `private`")]
        message = "only a `firstprivate` privatizer has a `copy` region"
        yield Finding(region_place(copy), message, related, list(for_surplus_copy(copy)))


@op_rule("privatizer-arguments", "omp.private", only_if=has_regions)
def privatizer_arguments(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region of a privatizer has the wrong number of arguments, or the arguments differ in type.

    `init` and `copy` take the original and the private variable; `dealloc` takes the private variable.

    ```diff
     omp.private {type = private} @counter : i32 dealloc {
    -^entry(%original: !llvm.ptr, %mine: !llvm.ptr):
    +^entry(%mine: !llvm.ptr):
       omp.yield
     }
    ```
    """
    first = first_argument(op)
    for region in op.regions:
        if region.blocks and region.name in _ARGUMENTS:
            for finding in argument_count(region, _ARGUMENTS[region.name]):
                yield with_old_syntax_note(finding, op, context) if region is op.regions[0] else finding
        for argument in region.arguments:
            if (
                context.registry.holds(Verifies.PRIVATIZER_ARGUMENTS_SHARE_A_TYPE)
                and first
                and first.type
                and argument.type
                and context.types.differ(argument.type, first.type)
            ):
                message = (
                    f"all the arguments of a privatizer have one type, but {quoted(argument.name)} is "
                    f"{quoted(argument.type)} and the first is {quoted(first.type)}"
                )
                yield Finding(argument.place, message, [(first.place, "the first argument")])


@op_rule("privatizer-yield", "omp.private", only_if=has_regions)
def privatizer_yield(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region of a privatizer is not left through `omp.yield` with the right value.

    `init` and `copy` yield the private variable, with the type of their arguments. `dealloc` yields nothing.

    ```diff
     omp.private {type = private} @counter : i32 init {
     ^entry(%original: !llvm.ptr, %mine: !llvm.ptr):
    -  omp.yield
    +  omp.yield(%mine : !llvm.ptr)
     }
    ```
    """
    for region in op.regions:
        for terminator in exits(region):
            for finding in _wrong_exit(terminator, region, context):
                yield finding._replace(fixes=replace_terminator(terminator))


def _wrong_exit(terminator: Op, region: Region, context: CheckContext) -> Iterator[Finding]:
    if terminator.name != "omp.yield":
        yield Finding(
            terminator.place, f"{region_title(region)} must end in `omp.yield`, not {quoted(terminator.name)}"
        )
    elif region.name != "dealloc_region":
        yield from yields_one(terminator, argument_type(region.op), context)
    elif terminator.operands:
        yield Finding(terminator.uses[0].place, "the `dealloc` region yields nothing")
