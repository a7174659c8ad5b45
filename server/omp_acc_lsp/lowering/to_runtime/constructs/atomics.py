"""Lowers the atomic constructs. Their hints, `weak` and `atomic_control` only guide the choice of instructions."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.to_runtime.atomic_access import access_to
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.comments import ops_with_comments
from omp_acc_lsp.lowering.to_runtime.table import construct

_CLAUSES = ("hint", "memory_order")
# The operations that one instruction does, and whether the old value may also be their second operand.
_INSTRUCTIONS = {
    "llvm.add": ("add", True),
    "llvm.sub": ("sub", False),
    "llvm.and": ("_and", True),
    "llvm.or": ("_or", True),
    "llvm.xor": ("_xor", True),
    "llvm.fadd": ("fadd", True),
    "llvm.fsub": ("fsub", False),
}


@construct("omp.atomic.read", "x", "v", "element_type", *_CLAUSES)
def read(op: Op, code: Code) -> None:
    access = access_to(op, op, _element_type(op), code)
    _keep(access.load(), op, code)


@construct("omp.atomic.write", "x", "expr", *_CLAUSES)
def write(op: Op, code: Code) -> None:
    value = op.group("expr")[0]
    access_to(op, op, code.type_of(value), code).store(code.use(value))


@construct("omp.atomic.update", "x", "atomic_control", *_CLAUSES)
@construct("omp.atomic.compare", "x", "weak", *_CLAUSES)
def update(op: Op, code: Code) -> None:
    _update(op, op, code, wants_new=False)


@construct("omp.atomic.capture", *_CLAUSES)
def capture(op: Op, code: Code) -> None:
    first, second, *_ = ops_with_comments(op, code)
    reader, writer = (first, second) if first.name == "omp.atomic.read" else (second, first)
    value = writer.operand("expr")
    type_ = code.type_of(value or writer.regions[0].arguments[0])
    if op.context.types.differ(type_, _element_type(reader)):
        raise UnsupportedError(reader, "it reads another type than the one that is written")
    if value:
        captured = access_to(op, writer, type_, code).apply("xchg", code.use(value))
    else:
        captured = _update(op, writer, code, wants_new=reader is second)
    _keep(captured, reader, code)


def _update(construct: Op, op: Op, code: Code, *, wants_new: bool) -> str:
    """Writes an atomic update, and returns the value after it if `wants_new`, or else the value before it."""
    region = op.regions[0]
    access = access_to(construct, op, code.type_of(region.arguments[0]), code)

    def compute(old: str) -> str:
        code.bind(region.arguments[0], old)
        return code.region(region, "atomic")[0]

    if access.is_native and (instruction := _instruction(op)):
        if not wants_new:
            list(ops_with_comments(op, code))  # nothing but its comments is left of the region
        old = access.apply(instruction[0], code.use(instruction[1]))
        return compute(old) if wants_new else old
    old, new = access.replace(compute)
    return new if wants_new else old


def _instruction(op: Op) -> tuple[str, Use] | None:
    """Returns the `atomicrmw` operation and its operand, if the region does nothing more than that."""
    old, (*ops, exit_) = op.regions[0].arguments[0], op.regions[0].ops
    if len(ops) != 1 or ops[0].name not in _INSTRUCTIONS or list(exit_.operands) != list(ops[0].results):
        return None
    (name, commutes), (left, right) = _INSTRUCTIONS[ops[0].name], ops[0].uses
    if left.value is old:
        return None if right.value is old else (name, right)
    return (name, left) if commutes and right.value is old else None


def _element_type(read: Op) -> str:
    return read.attributes["element_type"].text


def _keep(value: str, read: Op, code: Code) -> None:
    code.store(value, code.pointer(read.group("v")[0]), _element_type(read))
