"""The rules of `omp.declare_simd`, and the modifiers of `linear`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_reliable_parent
from omp_acc_lsp.rules.common.fields import one_item_each, parent_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.text.phrases import quoted


@op_rule("linear-modifier", having("linear_modifiers"), only_if=written("linear_modifiers"))
def linear_modifier(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A loop has `ref` or `uval` in its `linear` clause. Only `omp.declare_simd` can have those modifiers.

    ```diff
     func.func @f(%x: !llvm.ptr, %n: i32) {
    -  omp.simd linear(ref(%x : !llvm.ptr = %n : i32)) {
    +  omp.simd linear(val(%x : !llvm.ptr = %n : i32)) {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.yield
         }
       } {linear_var_types = [i32]}
       return
     }
    ```
    """
    for index, modifier in enumerate(op.items("linear_modifiers") if op.name != "omp.declare_simd" else ()):
        if word := next((word for word in ("ref", "uval") if word in modifier.text), None):
            message = f"`{word}` is a modifier for `omp.declare_simd`, and not for {quoted(op.name)}"
            yield Finding(op.attribute_place("linear_modifiers", index), message)


@op_rule("clause-lengths", having("linear_modifiers"), only_if=written("linear_modifiers"))
def linear_modifier_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    yield from one_item_each(op, "linear_vars", "linear_modifiers", may_be_absent=True)


@op_rule("wrong-parent", "omp.declare_simd")
def declare_simd_outside_function(op: Op, context: CheckContext) -> Iterator[Finding]:
    parent = op.parent
    # An op that the tables lack may be another dialect's function.
    may_be_function = parent and (parent.name in FUNCTIONS or parent.definition is None)
    if has_reliable_parent(op) and not may_be_function:
        yield Finding(op.place, f"{quoted(op.name)} belongs directly in a function, not in {parent_title(op)}")
