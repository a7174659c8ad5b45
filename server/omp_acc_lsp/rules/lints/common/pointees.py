"""Atomic ops and `linear` clauses that state another type than their variable has."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.atomics import atomic_ops
from omp_acc_lsp.dialects.pointees import pointee_mismatches, stated_pointees
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_ATOMICS = (*atomic_ops("read"), *atomic_ops("write"), *atomic_ops("update"), "omp.atomic.compare")


def _mismatches(op: Op, context: CheckContext) -> Iterator[Finding]:
    for address, stated, found in pointee_mismatches(op, context):
        if not _is_left_alone(address, context):
            subject = f"{quoted(address.spelling)} is taken for the address of {quoted(stated)}"
            yield Finding(address.place, f"{subject}, but the variable {found}, so its bits are misread or overwritten")


def _is_left_alone(address: Use, context: CheckContext) -> bool:
    op = address.op
    if op.name in atomic_ops("read"):
        # In acc, and in omp as flang wrote it until 20, a read converts the value to the type of its destination.
        converts = op.dialect == "acc" or context.registry.holds(Translates.ATOMIC_READ_CONVERTS)
        return converts and address == op.operand("v")
    # The verifier compares the type of a write or an update with that of a typed pointer.
    return op.name in _ATOMICS and not context.types.parse(address.type).is_opaque_pointer


@op_rule("mismatched-pointee", *_ATOMICS, severity=Severity.WARNING)
def mismatched_pointee(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An atomic op or a `linear` clause accesses a variable as another type than it has.

    Behind an `!llvm.ptr`, the variable's type is taken from its allocation, global or map, or else from how the loop or
    the other half of a capture accesses it.

    ```diff
     llvm.func @f(%value: i32) {
       %size = llvm.mlir.constant(1 : i32) : i32
    -  %x = llvm.alloca %size x f32 : (i32) -> !llvm.ptr
    +  %x = llvm.alloca %size x i32 : (i32) -> !llvm.ptr
       omp.atomic.write %x = %value : !llvm.ptr, i32
       llvm.return
     }
    ```
    """
    return _mismatches(op, context)


@op_rule("mismatched-pointee", *atomic_ops("capture"), severity=Severity.WARNING)
def mismatched_capture(op: Op, context: CheckContext) -> Iterator[Finding]:
    halves = [inner for inner in op.children if inner.name in _ATOMICS and inner.is_readable]
    stated = [found for half in halves if (found := next(stated_pointees(half), None))]
    if len(stated) != 2 or any(any(_mismatches(half, context)) for half in halves):
        return
    (first, one), (second, other) = stated
    is_opaque = context.types.parse(first.type).is_opaque_pointer
    if is_opaque and first.value is second.value and context.types.differ(one, other):
        message = f"the capture accesses {quoted(first.spelling)} both as {quoted(one)} and as {quoted(other)}"
        yield Finding(second.place, f"{message}, so its bits are misread", [(first.place, f"as {quoted(one)} here")])


@op_rule("mismatched-pointee", having("linear_var_types"), severity=Severity.WARNING, only_if=written("linear_vars"))
def mismatched_linear(op: Op, context: CheckContext) -> Iterator[Finding]:
    if op.group("linear_vars"):
        context.mark_untracked()  # it reads the users of a host value
    for address, text in stated_pointees(op):
        type_ = context.types.parse(text)
        if type_.dialect == "llvm" or type_.is_box or type_.is_array:
            outcome = f"{seen_on(Translates.FAILS_ON_LINEAR_AGGREGATE)} fails"
            yield Finding(address.place, f"a `linear` variable must be a number, not {quoted(text)}, or {outcome}")
    yield from _mismatches(op, context)
