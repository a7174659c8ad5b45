"""Maps that do not move what they were meant to."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates, Verifies
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import callee_of
from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.maps import KEYWORDS, map_direction, map_flags, mapped_type
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_order import precedes
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity, typo_fixes
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted

_MAP_TYPES = ("to", "from", "tofrom", "delete", "always", "implicit", "close", "present")
_HOLD_AND_RETURN = ("ompx_hold", "return_param")
# These move no data in the source either, so it does no harm that LLVM reads them as `none`.
_WITHOUT_MOTION = ("alloc", "release", "storage", "none")


@op_rule("unknown-map-type", "omp.map.info", severity=Severity.WARNING, only_if=lambda layout: layout.ignored_words)
def unknown_map_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A word in `map_clauses` is not a map type. LLVM silently reads it as `none`.

    ```diff
     llvm.func @f(%x: !llvm.ptr) {
    -  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrm) capture(ByRef) -> !llvm.ptr
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       llvm.return
     }
    ```
    """
    has_enum = context.registry.has("#omp.clause_map_flags")
    for token in op.node.layout.ignored_words:
        word, place = op.node.tokens[token], op.token_place(token)
        if word in _WITHOUT_MOTION:
            meant: str | None = "storage" if has_enum else "exit_release_or_enter_alloc"
        else:
            has_hold = context.registry.holds(Verifies.HOLD_AND_RETURN_MAP_TYPES)
            meant = nearest(word.lower(), (*_MAP_TYPES, *_HOLD_AND_RETURN * has_hold, *_enum_map_types(op)))
        outcome = "" if map_direction(op) else ", so no data is copied"
        message = f"{quoted(word)} is not a map type, and LLVM reads it as `none`{outcome}{did_you_mean(meant)}"
        yield Finding(place, message, (), typo_fixes(place, meant), Severity.INFO if word in _WITHOUT_MOTION else None)


def _enum_map_types(op: Op) -> list[str]:
    enum = op.context.table.attributes.get("omp.clause_map_flags")
    return [KEYWORDS.get(case, case) for case in enum.cases] if enum else []


@op_rule("member-indices", "omp.map.info", severity=Severity.WARNING, is_local=True)
def member_indices(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A map does not have one index path for each of its `members`, or a path leads to no field.

    ```diff
     llvm.func @f(%pair: !llvm.ptr, %x: !llvm.ptr, %y: !llvm.ptr) {
       %a = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       %b = omp.map.info var_ptr(%y : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       %both = omp.map.info var_ptr(%pair : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(to) capture(ByRef)
    -      members(%a, %b : [0] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr
    +      members(%a, %b : [0], [1] : !llvm.ptr, !llvm.ptr) -> !llvm.ptr
       llvm.return
     }
    ```
    """
    members, paths = op.group("members"), op.items("members_index")
    translator = seen_on(Translates.ORDERS_MEMBERS_BY_PATH)
    outcome = f"{translator} orders the members by their paths, so it may map the wrong range"
    if len(members) != len(paths):
        message = f"the map has {counted(len(members), 'member')} but {counted(len(paths), 'index path')}; {outcome}"
        yield Finding(op.clause_place("members" if members else "members_index"), message)
    elif paths and (mapped := context.types.parse(mapped_type(op))).name == "!llvm.struct":
        fields = mapped.members
        for member, path in zip(members, paths, strict=True):
            index = path.items[0].integer if path.items else None
            if fields and index is not None and not 0 <= index < len(fields):
                message = f"{quoted(member.spelling)} is given as field {index} of a struct of {len(fields)}; {outcome}"
                yield Finding(member.place, message)


@op_rule("mapper-on-partial-map", having("mapper_id"), severity=Severity.WARNING)
def mapper_on_partial_map(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A map of only some members of a variable names a mapper, which describes the whole of it.

    ```diff
     omp.declare_mapper @whole : !llvm.struct<(i32, i32)> {
     ^entry(%x: !llvm.ptr):
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       omp.declare_mapper.info map_entries(%map : !llvm.ptr)
     }
     llvm.func @f(%pair: !llvm.ptr) {
       %first = omp.map.info var_ptr(%pair : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       %map = omp.map.info var_ptr(%pair : !llvm.ptr, !llvm.struct<(i32, i32)>) map_clauses(to) capture(ByRef)
    -      mapper(@whole)
           members(%first : [0] : !llvm.ptr) -> !llvm.ptr {partial_map = true}
       llvm.return
     }
    ```
    """
    if text_of(op, "partial_map") == "true" and op.group("members"):
        for reference in context.references(op):
            outcome = f"{seen_on(Translates.DROPS_MAPPER_OF_PARTIAL_MAP)} drops the mapper"
            message = f"{quoted(reference.spelling)} maps a whole variable, but this map is partial; {outcome}"
            yield Finding(reference.place, message, [(op.attribute_place("partial_map"), "the map is partial")])


@op_rule("write-not-copied-back", "omp.target", severity=Severity.INFO)
def write_not_copied_back(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A kernel writes a variable that is only mapped `to` the device, and the host then reads it.

    ```diff
     llvm.func @f(%x: !llvm.ptr) -> i32 {
    -  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       omp.target map_entries(%map -> %y : !llvm.ptr) {
         %one = llvm.mlir.constant(1 : i32) : i32
         llvm.store %one, %y : i32, !llvm.ptr
         omp.terminator
       }
       %result = llvm.load %x : !llvm.ptr -> i32
       llvm.return %result : i32
     }
    ```
    """
    for entry, argument in zip(op.group("map_vars"), arguments_of(op, "map_vars"), strict=False):
        map_info = entry.defining_op
        variable = _copied_in_only(map_info) if map_info and map_info.name == "omp.map.info" else None
        if map_info is None or variable is None:
            continue
        writes = [use for use in memory.final_uses(argument, context.unit) if memory.is_write(use)]
        if writes and (read := _stale_read(variable, op, context)):
            message = (
                f"{quoted(argument.name)} is mapped `to` and not `from`, so the host reads its old value afterwards, "
                "unless the kernel falls back to the host"
            )
            related = [(map_info.clause_place("map_type"), "the map"), (read.place, "the host reads it here")]
            yield Finding(min(writes, key=lambda use: use.op.node.start).place, message, related)


def _copied_in_only(map_info: Op) -> Value | None:
    capture, variable = map_info.attributes.get("map_capture_type"), map_info.operand("var_ptr")
    if variable is None or (capture and capture.text != "ByRef") or map_direction(map_info) != "to":
        return None
    # The members of a descriptor, and a mapper, have map types of their own.
    is_plain = not map_info.group("members") and not map_info.operand("var_ptr_ptr")
    return variable.value if is_plain and "mapper_id" not in map_info.attributes else None


def _stale_read(variable: Value, target: Op, context: CheckContext) -> Use | None:
    """Returns the host's first use of the variable after the kernel, if that use is a read."""
    context.mark_untracked()
    everywhere = memory.final_uses(memory.base_of(variable) or variable, context.unit)
    if any(use.op.name == "omp.map.info" and _may_copy_back(use.op, target, context) for use in everywhere):
        return None
    uses = memory.final_uses(memory.variable_of(variable) or variable, context.unit)
    later = (use for use in uses if use.op.name not in ("omp.map.info", "fir.box_dims") and precedes(target, use.op))
    first = min(later, key=lambda use: use.op.node.start, default=None)
    is_printed = first is not None and (callee_of(first.op) or [""])[-1].startswith("_FortranAioOutput")
    return first if first and (memory.is_read(first) or is_printed) else None


def _may_copy_back(map_info: Op, target: Op, context: CheckContext) -> bool:
    users = (use.op for result in map_info.results for use in context.unit.uses_of(result))
    return "from" in map_flags(map_info) and any(not precedes(user, target) for user in users)
