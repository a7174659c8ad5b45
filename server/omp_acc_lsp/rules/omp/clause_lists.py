"""Clauses that list variables: each needs its own item in the attributes that go with it, and is listed once."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.clauses import REDUCTION_GROUPS
from omp_acc_lsp.dialects.omp.constructs import TASKLOOPS
from omp_acc_lsp.dialects.omp.privatizers import verifies_privatizers
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.common.fields import listed_twice, one_item_each, repeats
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.text.phrases import counted, quoted

_UNCHECKED_REDUCTIONS = ("omp.simd", "omp.target")
_CHECKS_ALLOCATE = (
    "omp.parallel",
    "omp.teams",
    "omp.sections",
    "omp.single",
    "omp.distribute",
    "omp.scope",
    *TASKLOOPS,
)
_ALIGNING = ("omp.simd", "omp.declare_simd")


def checked_reductions(op: Op) -> list[str]:
    """Returns the reduction groups of `op` that LLVM's verifier checks."""
    groups = op.definition.operands if op.definition and op.name not in _UNCHECKED_REDUCTIONS else ()
    return [group for group in REDUCTION_GROUPS if group in groups]


def _with_operands_only(op: Op, group: str, attribute: str) -> Iterator[Finding]:
    """Checks that the attribute has an item for each operand, and is absent if there are no operands."""
    if attribute in op.attributes and not op.group(group) and not op.items(attribute):
        yield Finding(
            op.attribute_place(attribute), f"{quoted(attribute)} is given, but {quoted(group)} has no operands"
        )
    yield from one_item_each(op, group, attribute)


@op_rule("clause-lengths", having(*REDUCTION_GROUPS), only_if=written(*REDUCTION_GROUPS), is_local=True)
def clause_lengths(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The operands of a clause, and the list that has an item for each, differ in length.

    Custom form keeps most of these in step. It does not write `linear_var_types`, without which LLVM 22 aborts.

    ```diff
     func.func @f(%x: !llvm.ptr, %n: i32) {
       omp.simd linear(%x = %n : !llvm.ptr) {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.yield
         }
    -  }
    +  } {linear_var_types = [i32]}
       return
     }
    ```
    """
    for group in checked_reductions(op):
        yield from _with_operands_only(op, group, group.replace("vars", "syms"))
        if op.group(group):
            yield from one_item_each(op, group, group.replace("vars", "byref"), may_be_absent=True)


@op_rule("clause-lengths", having("private_vars"), only_if=written("private_vars"), is_local=True)
def privatizer_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    if verifies_privatizers(op.name, context.registry):
        yield from one_item_each(op, "private_vars", "private_syms")


@op_rule("clause-lengths", "omp.single")
def copy_function_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from one_item_each(op, "copyprivate_vars", "copyprivate_syms")


@op_rule("clause-lengths", "omp.target")
def private_map_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from one_item_each(op, "private_vars", "private_maps", may_be_absent=True)


@op_rule("clause-lengths", having("depend_vars"), only_if=written("depend_vars", "depend_iterated"))
def dependence_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    # The verifier overlooks `omp.taskwait`, and the printer then crashes if kinds are missing.
    for group, kinds in (("depend_vars", "depend_kinds"), ("depend_iterated", "depend_iterated_kinds")):
        is_checked = op.name != "omp.taskwait" or len(op.items(kinds)) < len(op.group(group))
        if is_checked and context.registry.has(op.name, group):
            yield from one_item_each(op, group, kinds)


@op_rule("clause-lengths", having("linear_var_types"))
def linear_type_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    if op.group("linear_vars") and op.name != "omp.declare_simd":
        yield from one_item_each(op, "linear_vars", "linear_var_types")


@op_rule("clause-lengths", *_CHECKS_ALLOCATE, only_if=written("allocate_vars", "allocator_vars"))
def allocator_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    variables, allocators = len(op.group("allocate_vars")), len(op.group("allocator_vars"))
    if variables != allocators:
        message = f"`allocate` has {counted(variables, 'variable')} but {counted(allocators, 'allocator')}"
        yield Finding(op.clause_place("allocate_vars" if variables else "allocator_vars"), message)


@op_rule("clause-lengths", *_ALIGNING)
def alignment_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from _with_operands_only(op, "aligned_vars", "alignments")


@op_rule("attribute-range", *_ALIGNING)
def alignment_range(op: Op, context: CheckContext) -> Iterator[Finding]:
    for index, alignment in enumerate(op.items("alignments")):
        if alignment.integer is not None and alignment.integer < 1:
            yield Finding(op.attribute_place("alignments", index), "an alignment must be at least 1")


@op_rule(
    "repeated-variable",
    having(*REDUCTION_GROUPS, "aligned_vars"),
    only_if=written(*REDUCTION_GROUPS, "aligned_vars", "nontemporal_vars"),
)
def repeated_variable(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause lists one variable twice, or an `omp.taskloop` has it in both `reduction` and `in_reduction`.

    ```diff
     func.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %n: i32) {
    -  omp.simd nontemporal(%x, %x : !llvm.ptr, !llvm.ptr) {
    +  omp.simd nontemporal(%x, %y : !llvm.ptr, !llvm.ptr) {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.yield
         }
       }
       return
     }
    ```
    """
    for group in ("aligned_vars", "nontemporal_vars") if op.name in _ALIGNING else checked_reductions(op):
        yield from listed_twice(op, group)
    for use, other in repeats(op.group("reduction_vars"), op.group("in_reduction_vars")):
        message = f"{quoted(use.spelling)} cannot be in both `reduction` and `in_reduction`"
        yield Finding(use.place, message, [(other.place, "also here")])
