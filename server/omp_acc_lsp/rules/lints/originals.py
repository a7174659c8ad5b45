"""Uses of a shared variable in a region that has a private copy of it."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.stored_types import is_in_bytes
from omp_acc_lsp.dialects.omp.clauses import ClauseEntry, clause_entries
from omp_acc_lsp.dialects.omp.constructs import COMPOSITE
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_order import is_conditional, is_inside, precedes
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.text.phrases import quoted

_GROUPS = ("private_vars", "reduction_vars", "in_reduction_vars")


@op_rule("original-instead-of-copy", having(*_GROUPS), severity=Severity.WARNING, only_if=written(*_GROUPS))
def original_instead_of_copy(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region reads or writes the original of a private or reduction variable, which all threads share.

    Copying between the original and the copy is left alone, since that is how `lastprivate` is written.
    So are the variables of an `inscan` reduction.

    ```diff
     omp.private {type = private} @counter : i32
     llvm.func @f(%x: !llvm.ptr, %n: i32) {
       omp.parallel private(@counter %x -> %mine : !llvm.ptr) {
    -    llvm.store %n, %x : i32, !llvm.ptr
    +    llvm.store %n, %mine : i32, !llvm.ptr
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    if not op.regions or not op.regions[0].arguments or op.has_trait("IsIsolatedFromAbove"):
        return
    for entry, copy in zip(clause_entries(op), op.regions[0].arguments, strict=False):
        original = entry.operand.value
        is_scan = entry.clause.group == "reduction_vars" and text_of(op, "reduction_mod") == "inscan"
        if original is None or entry.clause.group not in _GROUPS or is_scan:
            continue
        names = _names_of(original, op, context)
        uses = [use for name in names for use in context.unit.uses_of(name, inside=op)]
        if not uses or _first_entry_for(names, op) != entry or is_in_bytes(original, context):
            continue
        uses = [use for use in uses if _innermost_owner(use, names) is op]
        ends = {use: list(_final_uses(use, context)) for use in uses}
        if any(_may_copy_out(end, copy, op) for found in ends.values() for end in found):
            continue
        for use, found in ends.items():
            if accesses := [end for end in found if _is_access(end, copy, op, context)]:
                yield _finding(use, accesses, entry, copy, context)


def _names_of(original: Value, construct: Op, context: CheckContext) -> list[Value]:
    """Returns the views of a variable that are defined outside the construct."""
    chain = memory.sources(original, memory.VIEWS)
    declares = [value.op for value in chain if value.op and value.op.name in memory.DECLARES]
    names = list(dict.fromkeys([*chain, *(result for declare in declares[:1] for result in declare.results)]))
    seen = set(names)
    for name in names:
        for view in context.derived(_views_by_value).get(name, ()):
            # A second declaration is another name in the source, as from `associate`, and is not privatized.
            if not (declares and view.name in memory.DECLARES) and not is_inside(view, construct):
                names += (result for result in view.results if result not in seen)
                seen.update(view.results)
    return names


def _views_by_value(unit: Unit) -> dict[Value | None, list[Op]]:
    views: dict[Value | None, list[Op]] = {}
    for op in [op for op in unit.ops if op.name in memory.VIEWS and op.operands]:
        views.setdefault(op.operands[0], []).append(op)
    return views


def _first_entry_for(names: list[Value], op: Op) -> ClauseEntry | None:
    entries = clause_entries(op) if op.dialect == "omp" and op.name != "omp.section" else ()
    return next((e for e in entries if e.clause.group in _GROUPS and e.operand.value in names), None)


def _innermost_owner(use: Use, names: list[Value]) -> Op | None:
    return next((op for op in use.op.ancestors() if _first_entry_for(names, op)), None)


def _final_uses(use: Use, context: CheckContext) -> Iterator[Use]:
    if use.position or use.op.name not in memory.ADDRESSING:
        yield use
    else:
        yield from (end for result in use.op.results for end in memory.final_uses(result, context.unit))


def _is_from(value: Value | None, copy: Value) -> bool:
    """Returns whether `value` is read from `copy`, or from an inner construct's copy of it."""
    owner = memory.owner_of(value)
    if owner is None or owner is copy or owner.op:
        return owner is copy
    construct = owner.owner
    entries = clause_entries(construct) if is_inside(construct, copy.owner) else []
    if construct.name == "omp.section":
        return construct.parent is copy.owner and owner.index == copy.index
    return owner.index < len(entries) and memory.owner_of(entries[owner.index].operand.value) is copy


def _may_copy_out(end: Use, copy: Value, construct: Op) -> bool:
    source = memory.source_of(end.op)
    if memory.is_write(end) and source and _is_from(source.value, copy):
        return True
    # Once flang has lowered an assignment, all that is left of it is a copy of a descriptor or a call.
    is_lowered = end.op.name in memory.COPIES or memory.is_runtime_call(end.op)
    return is_lowered and is_conditional(end.op, construct)


def _is_access(end: Use, copy: Value, construct: Op, context: CheckContext) -> bool:
    user = end.op
    if COMPOSITE in construct.attributes and not any(op.name == "omp.loop_nest" for op in user.ancestors()):
        return False  # the bounds and clauses of a composite construct are those of the originals
    if memory.is_read(end):
        stores = [use.op for result in user.results for use in context.unit.uses_of(result)] if user.results else [user]
        targets = [memory.target_of(store) for store in stores]
        return not (targets and all(target and _is_from(target.value, copy) for target in targets))
    return memory.is_write(end) or memory.is_user_call(user) or (user.dialect == "omp" and _is_reduced(end))


def _is_reduced(use: Use) -> bool:
    return use in use.op.group("reduction_vars")


def _finding(use: Use, accesses: list[Use], entry: ClauseEntry, copy: Value, context: CheckContext) -> Finding:
    if all(map(memory.is_read, accesses)):
        outcome = "this does not see what the region has put in the copy"
    elif entry.clause.group == "private_vars":
        outcome = "this changes the variable that all threads share"
    else:
        outcome = "this bypasses the reduction, and races with the other threads"
    replacement = _replacement(use, copy, context)
    message = (
        f"{quoted(use.spelling)} is the original, and its {quoted(entry.clause.keyword)} copy is "
        f"{quoted((replacement or copy).spelling)}; {outcome}"
    )
    fixes = [
        Fix.guess(f"Use the private copy {quoted(value.spelling)}", Change(use.place, value.spelling))
        for value in filter(None, [replacement])
    ]
    return Finding(use.place, message, [(copy.place, "the copy")], fixes)


def _replacement(use: Use, copy: Value, context: CheckContext) -> Value | None:
    """Returns the view of the copy that can replace the original, preferably the result of its declare op."""
    section = next((op for op in use.op.ancestors() if op.name == "omp.section" and op.parent is copy.owner), None)
    if section and copy.index < len(section.regions[0].arguments):
        copy = section.regions[0].arguments[copy.index]
    around = {op.block for op in (use.op, *use.op.ancestors())}
    declares = (other.op for other in context.unit.uses_of(copy) if other.op.name in memory.DECLARES)
    declared = [result for op in declares if op.block in around and precedes(op, use.op) for result in op.results]
    fitting = (value for value in (*declared, copy) if value.type and not context.types.differ(value.type, use.type))
    return next(fitting, None)
