"""SSA values: where they are defined, where they may be used, and with which type."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_lsp.dialects.omp.clauses import entry_of, maps_a_descriptor
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.visibility import InsertionPoint, visible_values
from omp_acc_lsp.rewrite.op_editing import with_stated_type
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.types_and_attributes import has_unknown_name
from omp_acc_lsp.rules.findings import Finding, Fix, Severity, typo_fixes
from omp_acc_lsp.rules.fixes.budget import MAX_EXPLAINED, may_build_fixes
from omp_acc_lsp.rules.fixes.isolation import bring_inside
from omp_acc_lsp.rules.rule import parse_error_rule
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tokens import is_type, kind_of
from omp_acc_lsp.text.phrases import counted, did_you_mean, nearest, quoted

_MAX_RELATED = 10

_ISOLATION_HINTS = {
    "omp.target": "; pass it in through `map_entries`, `private` or `host_eval`",
}


@parse_error_rule("undefined-value")
def undefined_value(context: CheckContext) -> Iterator[Finding]:
    """No value of this name is in scope, or its op does not have that many results.

    A value's scope ends with the region that defines it.

    ```diff
     func.func @f(%count: i32) {
    -  omp.parallel num_threads(%cuont : i32) {
    +  omp.parallel num_threads(%count : i32) {
         omp.terminator
       }
       return
     }
    ```
    """
    for number, (name, (use, *others)) in enumerate(context.unit.link_errors.undefined.items()):
        related = [(other.place, "also used here") for other in others[:_MAX_RELATED]]
        related += use.op.named_if_distant(use.place)
        if number >= MAX_EXPLAINED:
            yield Finding(use.place, f"{quoted(name)} is not defined", related)
        elif ended := _out_of_scope(name, use, context):
            message = f"{quoted(name)} is not in scope here: the region that defines it has ended"
            yield Finding(use.place, message, [(ended.place, "defined here"), *related])
        else:
            suggestion = _nearest_value(name, use, context)
            message = f"{quoted(name)} is not defined{did_you_mean(suggestion)}"
            replacement = suggestion and suggestion + use.spelling.removeprefix(name)
            yield Finding(use.place, message, related, typo_fixes(use.place, replacement))
    for use, first in context.unit.link_errors.missing_results:
        message = f"there is no {quoted(use.spelling)}: {quoted(first.name)} stands for {counted(first.size, 'value')}"
        yield Finding(use.place, message, [(first.place, "defined here")])


def _out_of_scope(name: str, use: Use, context: CheckContext) -> Value | None:
    for op in reversed(context.unit.ops[: context.unit.ops.index(use.op)]):
        arguments = (argument for region in op.regions for block in region.blocks for argument in block.arguments)
        if found := next((value for value in (*op.results, *arguments) if value.name == name), None):
            return found
    return None


def _nearest_value(name: str, use: Use, context: CheckContext) -> str | None:
    if name[1:].isdigit():
        return None  # no number is a better guess than another
    values = islice(visible_values(InsertionPoint.before(use.op)), 2000)
    fitting = [value.name[1:] for value in values if not context.types.differ(value.type, use.stated_type)]
    suggestion = nearest(name[1:], fitting)
    return suggestion and f"%{suggestion}"


@parse_error_rule("redefined-value")
def redefined_value(context: CheckContext) -> Iterator[Finding]:
    """A value has the name of another that is in scope.

    An inner region may not reuse an outer name, not even in an op that is isolated from above.

    ```diff
     func.func @f(%n: i32) {
    -  omp.target host_eval(%n -> %n : i32) {
    +  omp.target host_eval(%n -> %host_n : i32) {
         omp.terminator
       }
       return
     }
    ```
    """
    for value, earlier in context.unit.link_errors.redefined:
        # `entry-block` reports a label that repeats the op's arguments, as it did before LLVM 20.
        if value.op is None and value.block is earlier.block and value.block.has_label_after_arguments:
            continue
        yield Finding(value.place, f"{quoted(value.name)} is already defined", [(earlier.place, "first defined here")])


@parse_error_rule("mistyped-value")
def mistyped_value(context: CheckContext) -> Iterator[Finding]:
    """A value is used with another type than it has.

    Some ops imply the type: the condition of `if` is an `i1`, and a loop's bounds have the type of its counter.
    Where LLVM itself has printed flang's mapped descriptor with the wrong type, this is an info.
    The fix corrects a type that is stated.

    ```diff
     func.func @f(%n: i32) {
    -  omp.parallel num_threads(%n : i64) {
    +  omp.parallel num_threads(%n : i32) {
         omp.terminator
       }
       return
     }
    ```
    """
    # The mistake may be in the definition, so the uses that agree with each other are reported as one.
    agreeing: dict[tuple[Value | None, str | None], list[Use]] = {}
    for use in _mistyped_uses(context):
        agreeing.setdefault((use.value, use.stated_type), []).append(use)
    for (value, stated), (use, *others) in agreeing.items():
        if value and value.type and stated:
            if any(has_unknown_name(type_, context) for type_ in (value.type, stated)) and use.op.is_readable:
                continue  # `malformed-type` reports it
            message = f"{quoted(use.spelling)} has the type {quoted(value.type)}, but is used as {quoted(stated)}"
            related = [(value.place, "defined here"), *use.op.named_if_distant(use.place)]
            related += [(other.place, "also used so here") for other in others[:_MAX_RELATED]]
            if (entry := entry_of(value)) and maps_a_descriptor(entry) and context.is_compiler_output:
                message += "; custom form cannot show that flang gave it this type, so LLVM cannot read the dump back"
                yield Finding(use.place, message, related, severity=Severity.INFO)
                continue
            yield Finding(use.place, message, related, _restate_type(use) if may_build_fixes(context) else [])


def _mistyped_uses(context: CheckContext) -> Iterator[Use]:
    """Yields only one use in a host op that states a single type, from which those of all its operands follow."""
    by_op: dict[Op, list[Use]] = {}
    for use in context.unit.link_errors.other_type_text:
        if context.types.differ(use.type, use.stated_type):
            by_op.setdefault(use.op, []).append(use)
    for op, uses in by_op.items():
        types = [token for token in op.node.tokens if is_type(kind_of(token))] if len(uses) > 1 else []
        if len(types) == 1 and op.dialect not in OMP_AND_ACC:
            yield next((use for use in uses if use.stated_type in types), uses[0])
        else:
            yield from uses


@parse_error_rule("value-not-available")
def value_not_available(context: CheckContext) -> Iterator[Finding]:
    """A value is used where its definition may not have run: the definition does not dominate the use.

    ```diff
     func.func @f() {
    +  %n = arith.constant 4 : i32
       omp.parallel num_threads(%n : i32) {
         omp.terminator
       }
    -  %n = arith.constant 4 : i32
       return
     }
    ```
    """
    reported: set[Value] = set()
    for use in context.unit.link_errors.not_dominated:
        value = use.value
        # After a syntax error in an op, its arguments may have been given to the wrong pair of braces.
        if value is None or value in reported or (value.op is None and value.owner.is_erroneous):
            continue
        reported.add(value)
        blocks = [op.block for op in (use.op, *use.op.ancestors())]
        if value.block in blocks:
            reason = "is used before it is defined"
        elif any(block.region is value.block.region for block in blocks):
            reason = "is not defined on every path to this use"
        else:
            reason = "is defined in a region that does not contain this use"
        related = [(value.place, "defined here"), *use.op.named_if_distant(use.place)]
        yield Finding(use.place, f"{quoted(use.spelling)} {reason}", related)


@parse_error_rule("isolated-value")
def isolated_value(context: CheckContext) -> Iterator[Finding]:
    """A value from outside is used in an op that is isolated from above.

    Functions, `omp.target`, privatizers, reductions, mappers and recipes see only what their own regions define.
    The fixes use the block argument that stands for the value, pass it through `host_eval`, map it, or copy a constant.

    ```diff
     func.func @f(%x: !llvm.ptr) {
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       omp.target map_entries(%map -> %device_x : !llvm.ptr) {
    -    %v = llvm.load %x : !llvm.ptr -> i32
    +    %v = llvm.load %device_x : !llvm.ptr -> i32
         omp.terminator
       }
       return
     }
    ```
    """
    for use, boundary in context.unit.link_errors.across_isolation:
        assert use.value is not None
        message = f"{quoted(use.spelling)} is defined outside {quoted(boundary.name)}, which is isolated from above"
        related = [(use.value.place, "defined here"), (boundary.place, "isolated from above")]
        yield Finding(
            use.place,
            message + _ISOLATION_HINTS.get(boundary.name, ""),
            [*related, *use.op.named_if_distant(use.place)],
            bring_inside(use, boundary, context) if may_build_fixes(context) else [],
        )


@parse_error_rule("result-count")
def result_count(context: CheckContext) -> Iterator[Finding]:
    """An op has more or fewer results than there are names before its `=`.

    ```diff
     func.func @f() {
    -  %done = omp.barrier
    +  omp.barrier
       return
     }
    ```
    """
    for op in context.unit.link_errors.miscounted_results:
        layout = op.node.layout
        if op.is_generic or op.definition:
            has, named = (
                counted(len(op.result_types), "result"),
                counted(sum(name.size for name in layout.result_names), "name"),
            )
            yield Finding(
                op.tokens_place(Tokens(0, layout.name_token - 1)),
                f"{quoted(op.name)} has {has}, but {named}",
            )


def _restate_type(use: Use) -> list[Fix]:
    change = with_stated_type(use, use.type) if use.type else None
    return [Fix.guess(f"Change the type to {quoted(change.text)}", change)] if change else []
