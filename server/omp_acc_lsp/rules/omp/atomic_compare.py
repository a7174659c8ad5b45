"""The comparison in an `omp.atomic.compare`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host.arithmetic import predicate_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_readable_arguments, reliable_children
from omp_acc_lsp.rules.common.atomics import holds_other_type
from omp_acc_lsp.rules.common.regions import argument_count
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted, quoted_list

_ALLOWED_PREDICATES = {
    **dict.fromkeys(("arith.cmpi", "llvm.icmp"), ("eq", "slt", "sgt")),
    **dict.fromkeys(("arith.cmpf", "llvm.fcmp"), ("oeq", "olt", "ogt")),
    "fir.cmpc": ("oeq",),
}


@op_rule("atomic-compare", "omp.atomic.compare")
def atomic_compare(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of an `omp.atomic.compare` does not take the old value and compare it for `==`, `<` or `>`.

    Integers are compared as signed, and floats as ordered.

    ```diff
     func.func @f(%x: !llvm.ptr, %n: i32) {
       omp.atomic.compare %x : !llvm.ptr {
       ^entry(%old: i32):
    -    %is_less = llvm.icmp "sle" %old, %n : i32
    +    %is_less = llvm.icmp "slt" %old, %n : i32
         %new = llvm.select %is_less, %n, %old : i1, i32
         omp.yield(%new : i32)
       }
       return
     }
    ```
    """
    inner_ops = reliable_children(op)
    if inner_ops is None or not has_readable_arguments(region := op.regions[0]):
        return
    if region.blocks:
        yield from argument_count(region, ["the old value"])
    for old in region.arguments[:1]:
        if message := holds_other_type(op.operand("x"), old.type, context):
            yield Finding(old.place, message)
    comparison = next((inner for inner in inner_ops if inner.name in _ALLOWED_PREDICATES), None)
    if comparison is None:
        yield Finding(op.place, f"{quoted(op.name)} needs a comparison: {quoted_list(_ALLOWED_PREDICATES)}")
    elif (predicate := predicate_of(comparison)) and predicate not in (allowed := _ALLOWED_PREDICATES[comparison.name]):
        message = f"an atomic comparison can be {quoted_list(allowed)}, but not `{predicate}`"
        yield Finding(comparison.attribute_place("predicate"), message, [(op.place, "in this op")])
