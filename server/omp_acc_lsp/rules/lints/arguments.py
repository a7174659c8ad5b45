"""Entry block arguments that do not match the clauses, and clauses that do not go together."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.host.constants import CONVERSIONS
from omp_acc_lsp.dialects.host.memory import final_uses, is_write, source_of, sources, variable_of
from omp_acc_lsp.dialects.omp.clauses import (
    argument_count,
    arguments_of,
    clause_entries,
    maps_a_descriptor,
    ranges_in_words,
)
from omp_acc_lsp.dialects.omp.maps import map_flags
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import has_readable_arguments
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import counted, quoted

_WITHOUT_ARGUMENTS = (
    *("omp.critical", "omp.master", "omp.masked", "omp.ordered.region", "omp.workshare", "omp.workdistribute"),
    *(*COMPUTE_CONSTRUCTS, "acc.data", "acc.host_data"),
)
# The groups that give a variable a copy of its own, and so exclude each other.
_SHARING = {
    "private_vars": "private",
    "reduction_vars": "reduction",
    "in_reduction_vars": "in_reduction",
    "task_reduction_vars": "task_reduction",
    "linear_vars": "linear",
    "copyprivate_vars": "copyprivate",
    "privateOperands": "private",
    "firstprivateOperands": "firstprivate",
    "reductionOperands": "reduction",
}


def _defines_arguments(definition: Definition) -> bool:
    return bool(definition.argument_groups) or definition.name == "omp.section"


def _entry_arguments(op: Op) -> list[Value]:
    is_known = op.name != "omp.section" or (op.parent and op.parent.name == "omp.sections" and op.parent.is_readable)
    return op.regions[0].arguments if is_known and op.regions and has_readable_arguments(op.regions[0]) else []


@op_rule("surplus-block-arguments", _defines_arguments, *_WITHOUT_ARGUMENTS, severity=Severity.WARNING)
def surplus_block_arguments(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region has more entry block arguments than its op's clauses define, so nothing gives them a value.

    ```diff
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr) {
       "omp.parallel"(%x) <{private_syms = [@counter], operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
    -  ^entry(%mine: !llvm.ptr, %other: !llvm.ptr):
    +  ^entry(%mine: !llvm.ptr):
         omp.terminator
       }) : (!llvm.ptr) -> ()
       return
     }
    ```
    """
    arguments = _entry_arguments(op)
    defined = argument_count(op) if arguments else 0
    if surplus := arguments[defined:]:
        first = next((argument for argument in surplus if context.unit.uses_of(argument)), surplus[0])
        ranges = f" ({ranges_in_words(op)})" if defined else ""
        translator = seen_on(Translates.STOPS_AT_SURPLUS_ARGUMENT)
        outcome = f"; {translator} crashes or fails where it is used" if op.dialect == "omp" else ""
        message = (
            f"the clauses define {counted(defined, 'block argument')}{ranges}, but the region has {len(arguments)}, "
            f"so {quoted(first.name)} never gets a value{outcome}"
        )
        yield Finding(first.place, message)


@op_rule("mistyped-block-argument", _defines_arguments, severity=Severity.WARNING)
def mistyped_block_argument(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An entry block argument has another type than its clause's operand.

    The arguments follow the order of the clauses that `missing-block-arguments` lists, not that of the operands.

    ```diff
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr) {
       "omp.parallel"(%x) <{private_syms = [@counter], operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
    -  ^entry(%mine: i32):
    +  ^entry(%mine: !llvm.ptr):
         omp.terminator
       }) : (!llvm.ptr) -> ()
       return
     }
    ```
    """
    if not op.is_generic and op.name != "omp.section":
        return  # the custom form states one type for both
    arguments, entries = _entry_arguments(op), clause_entries(op)
    if len(arguments) != len(entries):
        return  # another rule reports the wrong number of arguments
    types = context.types
    wrong = [(a, e) for a, e in zip(arguments, entries, strict=True) if types.differ(a.type, e.operand.type)]
    wrong = [(a, e) for a, e in wrong if not (maps_a_descriptor(e) and types.parse(a.type).is_box)]
    is_swapped = _is_permutation([a.type for a, _ in wrong], [e.operand.type for _, e in wrong], context)
    for argument, entry in wrong[:1] if is_swapped else wrong:
        operand = entry.operand
        outcome = (
            f"the arguments are swapped, and so stand for each other's operands (the order is {ranges_in_words(op)})"
            if is_swapped
            else f"{seen_on(Translates.IGNORES_ARGUMENT_TYPES)} gives it that value, and makes wrong or invalid LLVM IR"
        )
        message = (
            f"{quoted(argument.name)} is {quoted(argument.type or '')}, but stands for {quoted(operand.spelling)} "
            f"of {quoted(entry.clause.keyword)}, which is {quoted(operand.type or '')}; {outcome}"
        )
        others = [(other.place, "also out of place") for other, _ in wrong[1:] if is_swapped]
        yield Finding(argument.place, message, [(operand.place, "the operand"), *others])


@op_rule("variable-in-two-clauses", having(*_SHARING), severity=Severity.WARNING, only_if=written(*_SHARING))
def variable_in_two_clauses(op: Op, context: CheckContext) -> Iterator[Finding]:
    """One construct privatizes, reduces or maps a variable in two ways, which gives it two unrelated copies.

    ```diff
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr, %y: !llvm.ptr) {
    -  omp.parallel private(@counter %x -> %a, @counter %x -> %b : !llvm.ptr, !llvm.ptr) {
    +  omp.parallel private(@counter %x -> %a, @counter %y -> %b : !llvm.ptr, !llvm.ptr) {
         omp.terminator
       }
       return
     }
    ```
    """
    groups = {group: indices for group, indices in op.fields.groups.items() if group in _SHARING}
    if sum(map(len, groups.values())) < 2:
        return
    seen: dict[Value, tuple[Use, str]] = {}
    for group, keyword in _SHARING.items():
        for use in op.group(group) if group in groups else ():
            variable = _shared_variable(use)
            if variable is None:
                continue
            first, first_keyword = seen.setdefault(variable, (use, keyword))
            keywords = {first_keyword, keyword}
            if keywords == {"private", "linear"} and _holds_loop_counter(first, context):
                continue
            if first != use and not _is_rejected(first, use, keywords):
                where = f"twice in `{keyword}`" if keyword == first_keyword else f"in `{first_keyword}` and `{keyword}`"
                message = (
                    f"{quoted(variable.spelling)} is {where}, so it gets two copies that know nothing of each other"
                )
                yield Finding(use.place, message, [(first.place, f"in `{first_keyword}` here")])


@op_rule("variable-in-two-clauses", "omp.target", severity=Severity.WARNING)
def mapped_and_private(op: Op, context: CheckContext) -> Iterator[Finding]:
    indices = [item.integer for item in op.items("private_maps")]
    for position, private in enumerate(op.group("private_vars")):
        # With `map_idx`, the map is how the original reaches the device.
        if private.value is None or indices[position : position + 1] not in ([], [-1]):
            continue
        for entry in op.group("map_vars"):
            map_info = entry.defining_op
            mapped = map_info.operand("var_ptr") if map_info and "implicit" not in map_flags(map_info) else None
            if mapped and variable_of(mapped.value) is variable_of(private.value):
                message = (
                    f"{quoted(private.spelling)} is in `map_entries` and `private` with no `map_idx` to join them, "
                    "so it gets two copies that know nothing of each other"
                )
                yield Finding(private.place, message, [(entry.place, "mapped here")])
                break


def _holds_loop_counter(private: Use, context: CheckContext) -> bool:
    """Returns whether the copy holds a loop's counter, which flang makes private even if it is also `linear`."""
    pairs = zip(private.op.group("private_vars"), arguments_of(private.op, "private_vars"), strict=False)
    uses = (use for operand, copy in pairs if operand == private for use in final_uses(copy, context.unit))
    stored = (source.value for use in uses if is_write(use) and (source := source_of(use.op)))
    return any(value and sources(value, CONVERSIONS)[-1].owner.name == "omp.loop_nest" for value in stored)


def _shared_variable(use: Use) -> Value | None:
    data_op = use.defining_op
    if use.op.dialect == "acc" and data_op and data_op.dialect == "acc":
        variable = None if data_op.group("bounds") else data_op.operand("var")
        return variable_of(variable.value) if variable else None
    return variable_of(use.value)


def _is_rejected(first: Use, second: Use, keywords: set[str]) -> bool:
    """Returns whether LLVM's verifier finds this conflict itself."""
    if first.value is not second.value:
        return False
    if first.op.dialect == "acc":
        return len(keywords) == 1
    return all(keyword.endswith("reduction") for keyword in keywords)


@op_rule("map-index", having("private_maps"), severity=Severity.WARNING)
def map_index(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The `map_idx` of a private variable is not the index of one of the `map_entries`.

    ```diff
     omp.private {type = private} @counter : i32
     llvm.func @f(%x: !llvm.ptr) {
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
    -  omp.target map_entries(%map -> %y : !llvm.ptr) private(@counter %x -> %mine [map_idx=1] : !llvm.ptr) {
    +  omp.target map_entries(%map -> %y : !llvm.ptr) private(@counter %x -> %mine [map_idx=0] : !llvm.ptr) {
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    maps = len(op.group("map_vars"))
    for position, item in enumerate(op.items("private_maps")):
        if item.integer is not None and not -1 <= item.integer < maps:
            message = (
                f"`map_idx` counts from 0, and the op has {counted(maps, 'map')}; "
                f"{seen_on(Translates.CRASHES_ON_MAP_INDEX)} crashes or takes another argument for the original"
            )
            yield Finding(op.attribute_place("private_maps", position), message)


def _is_permutation(given: list[str | None], wanted: list[str | None], context: CheckContext) -> bool:
    same = context.types.same
    return all(
        sum(same(type_, other) for other in given) == sum(same(type_, other) for other in wanted)
        for type_ in set(given)
    )
