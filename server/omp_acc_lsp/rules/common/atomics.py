"""The atomic ops, which omp and acc share, and omp's synchronization hints."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.atomics import CAPTURES, FORBIDDEN_ORDERS, atomic_ops, forbidden_orders
from omp_acc_lsp.dialects.omp.clauses import OPPOSITE_HINTS
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import has_readable_arguments, integer_of, text_of
from omp_acc_lsp.rules.common.regions import argument_count, yields_one
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list


@op_rule("atomic-operands", *atomic_ops("read"))
def atomic_operands(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An atomic read stores to its own source, or a write or an update has another type than its address holds.

    ```diff
     func.func @f(%x: memref<i32>, %narrow: i32, %wide: i64) {
    -  omp.atomic.write %x = %wide : memref<i32>, i64
    +  omp.atomic.write %x = %narrow : memref<i32>, i32
       return
     }
    ```
    """
    source, destination = op.operand("x"), op.operand("v")
    if source and destination and source.value and source.value is destination.value:
        yield Finding(destination.place, f"an atomic read cannot store to {quoted(source.spelling)}, which it reads")


def holds_other_type(address: Use | None, type_: str | None, context: CheckContext) -> str | None:
    held = context.types.pointee(address.type) if address else None
    if address and held and type_ and context.types.differ(held, type_):
        return f"{quoted(address.spelling)} holds {quoted(held)}, but this is {quoted(type_)}"
    return None


@op_rule("atomic-operands", *atomic_ops("write"))
def written_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    value = op.operand("expr")
    if value and (message := holds_other_type(op.operand("x"), value.type, context)):
        yield Finding(value.place, message)


@op_rule("atomic-update-region", *atomic_ops("update"))
def atomic_update_region(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of an atomic update does not take the old value and yield the new one, of the same type.

    ```diff
     func.func @f(%x: !llvm.ptr, %n: i32) {
       omp.atomic.update %x : !llvm.ptr {
       ^entry(%old: i32):
         %new = llvm.add %old, %n : i32
    -    omp.yield(%old, %new : i32, i32)
    +    omp.yield(%new : i32)
       }
       return
     }
    ```
    """
    if len(op.regions) != 1 or not has_readable_arguments(op.regions[0]):
        return
    region = op.regions[0]
    if not region.blocks:
        yield from (
            [] if op.is_generic else [Finding(region.place, "the region takes the old value and yields the new one")]
        )
        return
    yield from argument_count(region, ["the old value"])
    old = region.arguments[0] if len(region.arguments) == 1 else None
    if old and (message := holds_other_type(op.operand("x"), old.type, context)):
        yield Finding(old.place, message)
    last = region.blocks[0].ops[-1] if region.blocks[0].ops else None
    if last and last.name == f"{op.dialect}.yield":
        yield from yields_one(last, old.type if old else None, context)
    elif not op.is_generic and not any(inner.is_erroneous or inner.has_trait("IsTerminator") for inner in region.ops):
        yield Finding(
            last.place if last else region.place, f"the region must end in `{op.dialect}.yield` of the new value"
        )


@op_rule("atomic-capture", *atomic_ops("capture"))
def atomic_capture(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An atomic capture does not hold a read and an update, or a read and then a write, of one variable.

    In omp, `hint` and `memory_order` go on the capture and not on the ops inside.

    ```diff
     func.func @f(%x: !llvm.ptr, %v: !llvm.ptr, %n: i32) {
       omp.atomic.capture {
    +    omp.atomic.read %v = %x : !llvm.ptr, !llvm.ptr, i32
         omp.atomic.write %x = %n : !llvm.ptr, i32
    -    omp.atomic.read %v = %x : !llvm.ptr, !llvm.ptr, i32
       }
       return
     }
    ```
    """
    inner_ops = op.children
    if any(inner.is_erroneous for inner in inner_ops) or not all(region.node.is_whole for region in op.regions):
        return
    steps = [inner for inner in inner_ops if not inner.has_trait("IsTerminator")]
    if len(steps) != 2:
        yield Finding(op.place, f"an atomic capture holds two atomic ops, but this one has {counted(len(steps), 'op')}")
        return
    first, second = steps
    if tuple(step.name.removeprefix(f"{op.dialect}.atomic.") for step in steps) not in CAPTURES:
        message = "a capture is an update and a read in either order, or a read and then a write"
        yield Finding(first.place, f"{message}, not {quoted(first.name)} and then {quoted(second.name)}")
        return
    one, other = first.operand("x"), second.operand("x")
    if one and other and one.value and other.value and one.value is not other.value:
        message = f"both ops of a capture work on one variable, but the first has {quoted(one.spelling)}"
        yield Finding(other.place, message, [(first.place, "the first op")])
    for step in steps if op.dialect == "omp" else ():
        for name in ("hint", "memory_order"):
            if name in step.attributes:
                yield Finding(step.clause_place(name), f"inside a capture, `{name}` goes on `omp.atomic.capture`")


@op_rule("memory-order", *FORBIDDEN_ORDERS)
def memory_order(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An atomic read releases, or an atomic write or update acquires.

    Since LLVM 23, a module whose `omp.version` is 51 or more may use `acq_rel` on each, and `acquire` on an update.

    ```diff
     func.func @f(%x: !llvm.ptr, %n: i32) {
    -  omp.atomic.write %x = %n memory_order(acquire) : !llvm.ptr, i32
    +  omp.atomic.write %x = %n memory_order(release) : !llvm.ptr, i32
       return
     }
    ```
    """
    order, is_captured = text_of(op, "memory_order"), op.parent and op.parent.name == "omp.atomic.capture"
    if order not in FORBIDDEN_ORDERS[op.name] or is_captured:
        return
    follows_version = context.registry.holds(Verifies.ATOMIC_ORDERS_FOLLOW_VERSION)
    if not follows_version or order in forbidden_orders(op.name, context.query(_openmp_version)):
        yield Finding(op.clause_place("memory_order"), f"the memory order of {quoted(op.name)} cannot be `{order}`")


def _openmp_version(module: Module) -> int:
    stated = module.attribute("omp.version")
    number = stated.get("version") if stated else None
    return (number.integer if number else None) or 50


@op_rule("contradictory-hints", having("hint"))
def contradictory_hints(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A synchronization hint has two flags that exclude each other.

    ```diff
    -omp.critical.declare @lock hint(contended, uncontended)
    +omp.critical.declare @lock hint(contended, speculative)
    ```
    """
    hint = integer_of(op, "hint") or 0
    for bits, pair in OPPOSITE_HINTS.items():
        if hint & bits == bits:
            yield Finding(op.clause_place("hint"), f"the hints {quoted_list(pair, 'and')} exclude each other")
