"""Atomic ops whose type or update has no atomic instruction."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.atomics import atomic_ops
from omp_acc_lsp.dialects.pointees import stated_pointees
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import reliable_children
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on, severity_in
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import quoted

# These are structs in the llvm dialect.
_STRUCTS = ("!llvm.struct", "complex", "!fir.type", "tuple")
# Translation makes one `atomicrmw` of these, with the operand that is not the old value.
_READ_MODIFY_WRITE = {
    *("llvm.add", "llvm.sub", "llvm.and", "llvm.or", "llvm.xor"),
    *("arith.addi", "arith.subi", "arith.andi", "arith.ori", "arith.xori"),
}


def _finding(op: Op, message: str, behaviour: Translates, context: CheckContext) -> Finding:
    """LLVM does not translate the atomics of acc, so for those it names no tool, and a type is only an info."""
    parent = op.parent
    related = [(parent.place, "in this capture")] if parent and parent.name in atomic_ops("capture") else []
    if op.dialect == "acc":
        is_limit = behaviour is Translates.FAILS_ON_ATOMIC_TYPE
        return Finding(op.place, message, related, severity=Severity.INFO if is_limit else Severity.WARNING)
    severity = severity_in(context.registry, behaviour)
    return Finding(op.place, f"{message}; {seen_on(behaviour)} cannot translate it", related, severity=severity)


@op_rule("atomic-type", *atomic_ops("read"), *atomic_ops("write"), *atomic_ops("update"), severity=Severity.WARNING)
def atomic_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An atomic op accesses a type that LLVM cannot access atomically.

    A number must have 8 bits or more, and a power of two, which `i1` and `f80` do not. A struct or a complex number may
    be read, written and updated, but not exchanged in a capture. Pointers, arrays and vectors are not translated. In
    acc, which LLVM does not translate, only numbers are checked, and it is an info.

    ```diff
    -llvm.func @f(%flag: !llvm.ptr, %value: i1) {
    -  omp.atomic.write %flag = %value : !llvm.ptr, i1
    +llvm.func @f(%flag: !llvm.ptr, %value: i8) {
    +  omp.atomic.write %flag = %value : !llvm.ptr, i8
       llvm.return
     }
    ```
    """
    type_ = context.types.parse(next((text for _, text in stated_pointees(op)), None))
    if (bits := type_.width) and (bits < 8 or bits.bit_count() != 1):
        message = f"an atomic access needs a power of two of bytes, which {quoted(type_.text)} is not"
    elif op.dialect == "omp" and (type_.is_pointer or type_.is_array or type_.name in ("vector", "!fir.char")):
        message = f"this is an atomic access to {quoted(type_.text)}, which is neither a number nor a struct"
    elif op.dialect == "omp" and _is_exchange(op, type_):
        message = f"this exchanges {quoted(type_.text)} atomically, which is not a number"
    else:
        return
    yield _finding(op, message, Translates.FAILS_ON_ATOMIC_TYPE, context)


def _is_exchange(op: Op, type_: Type) -> bool:
    is_captured = op.parent is not None and op.parent.name == "omp.atomic.capture"
    return is_captured and op.name == "omp.atomic.write" and type_.name in _STRUCTS


@op_rule("atomic-update-operands", *atomic_ops("update"), severity=Severity.WARNING)
def atomic_update_operands(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The one op of an atomic update does not combine the old value with another.

    To store a value, use an atomic write.

    ```diff
     llvm.func @f(%count: !llvm.ptr, %by: i32) {
       omp.atomic.update %count : !llvm.ptr {
       ^entry(%old: i32):
    -    %new = llvm.add %by, %by : i32
    +    %new = llvm.add %old, %by : i32
         omp.yield(%new : i32)
       }
       llvm.return
     }
    ```
    """
    body = reliable_children(op) or []
    if len(body) != 2 or len(op.regions[0].arguments) != 1 or body[0].regions or None in body[0].operands:
        return
    old, update = op.regions[0].arguments[0], body[0]
    if old not in update.operands:
        message = f"the update's only op, {quoted(update.name)}, does not use the old value {quoted(old.name)}"
    elif op.dialect == "omp" and update.name in _READ_MODIFY_WRITE and set(update.operands) == {old}:
        message = f"the update's only op, {quoted(update.name)}, has the old value {quoted(old.name)} on both sides"
    else:
        return
    finding = _finding(op, message, Translates.FAILS_ON_UPDATE_OPERANDS, context)
    yield finding._replace(related=[(update.place, "the op"), *finding.related])
