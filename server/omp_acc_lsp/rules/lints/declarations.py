"""Copy regions that do not copy, and mappers with the wrong argument."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.omp.privatizers import is_firstprivate
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import has_readable_arguments, type_attribute
from omp_acc_lsp.rules.common.regions import region_place
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import has_regions, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_READING = memory.ADDRESSING | memory.LOADS
_UNSET = "the private variable starts without the original's value"


@op_rule("ineffective-copy", "omp.private", "acc.firstprivate.recipe", severity=Severity.WARNING, only_if=has_regions)
def ineffective_copy(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A `copy` region does not copy from the original, its first argument, to the private variable, its second.

    ```diff
     omp.private {type = firstprivate} @counter : i32 copy {
     ^entry(%original: !llvm.ptr, %mine: !llvm.ptr):
    -  %value = llvm.load %mine : !llvm.ptr -> i32
    -  llvm.store %value, %original : i32, !llvm.ptr
    +  %value = llvm.load %original : !llvm.ptr -> i32
    +  llvm.store %value, %mine : i32, !llvm.ptr
       omp.yield(%mine : !llvm.ptr)
     }
    ```
    """
    region = op.region("copy_region") or op.region("copyRegion")
    if region is None or not has_readable_arguments(region) or (op.dialect == "omp" and not is_firstprivate(op)):
        return
    # A recipe may take bounds after those two arguments.
    if len(region.arguments) < 2 or (op.dialect == "omp" and len(region.arguments) > 2):
        return
    original, private = region.arguments[:2]
    inner_ops = [inner for outer in region.ops for inner in outer.walk()]
    if any(inner.is_erroneous or None in inner.operands for inner in inner_ops):
        return
    if context.types.differ(original.type, private.type) or not _is_in_memory(private, context):
        return
    targets = (target for target in map(memory.target_of, inner_ops) if target)
    backwards = next((target for target in targets if memory.owner_of(target.value) is original), None)
    if backwards:
        unset = "" if _may_be_written(private, context) else f", and {_UNSET}"
        message = f"this writes to the original, not to {quoted(private.name)}; each thread overwrites it{unset}"
        yield Finding(backwards.place, message, [(original.place, "the first argument is the original")])
    elif not _may_be_written(private, context):
        yield Finding(region_place(region), f"the `copy` region never writes {quoted(private.name)}, so {_UNSET}")
    elif not _may_be_read(original, context):
        yield Finding(region_place(region), f"the `copy` region never reads {quoted(original.name)}, so {_UNSET}")


def _is_in_memory(argument: Value, context: CheckContext) -> bool:
    type_ = context.types.parse(argument.type)
    return type_.is_pointer or type_.is_box or type_.name == "!fir.boxchar"


def _may_be_written(variable: Value, context: CheckContext) -> bool:
    """Returns whether the variable may be written. Any unknown use may be a write."""
    for use in memory.final_uses(variable, context.unit, _READING):
        is_loaded_number = (
            use.value and use.value.op and use.value.op.name in memory.LOADS and use.op.dialect == "arith"
        )
        if not (_is_exit(use.op) or is_loaded_number or _is_copied_to_argument(use.op, use.position)):
            return True
    return False


def _is_exit(op: Op) -> bool:
    return op.has_trait("IsTerminator") and not op.node.layout.successors


def _is_copied_to_argument(op: Op, position: int) -> bool:
    source, target = memory.source_of(op), memory.target_of(op)
    owner = memory.owner_of(target.value) if source and target and source.position == position else None
    return owner is not None and owner.op is None


def _may_be_read(variable: Value, context: CheckContext) -> bool:
    return any(not _is_exit(use.op) for use in memory.final_uses(variable, context.unit, _READING))


@op_rule("mapper-argument", "omp.declare_mapper", severity=Severity.WARNING)
def mapper_argument(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of a mapper does not take exactly one argument, the address of the variable to map.

    ```diff
     omp.declare_mapper @whole : i32 {
    -  %x = llvm.mlir.zero : !llvm.ptr
    +^entry(%x: !llvm.ptr):
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       omp.declare_mapper.info map_entries(%map : !llvm.ptr)
     }
    ```
    """
    region = op.region("body")
    if region is None or not has_readable_arguments(region):
        return
    arguments, types = region.arguments, context.types
    takes = "a mapper takes one argument, the address of the variable"
    if not arguments:
        outcome = f"{seen_on(Translates.CRASHES_ON_MAPPER_WITHOUT_ARGUMENT)} crashes when it is used"
        yield Finding(op.place, f"{takes}, but this has none; {outcome}")
    elif len(arguments) > 1:
        yield Finding(arguments[1].place, f"{takes}, so {quoted(arguments[1].name)} never gets a value")
    elif (given := arguments[0].type) and (declared := type_attribute(op, "type")):
        is_value = types.parse(given).is_known and not _is_in_memory(arguments[0], context)
        if is_value or (types.differ(types.pointee(given), declared) and types.differ(given, declared)):
            message = f"the runtime passes the address of a {quoted(declared)}, but this is {quoted(given)}"
            yield Finding(arguments[0].place, message, [(op.attribute_place("type"), "the mapper's type")])
