"""Checks operands, results and attributes against the constraints in the tables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from omp_acc_grammar.behaviours import Verifies
from omp_acc_grammar.definitions import CPP_PARSER, AttributeSlot, Definition, Group
from omp_acc_lsp.dialects.acc.device_types import ASYNC
from omp_acc_lsp.dialects.type_constraints import family_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.rules.common.fields import field_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.types_and_attributes import has_unknown_name
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.old_syntax import with_old_syntax_note
from omp_acc_lsp.rules.rule import is_any_op, is_generic, op_rule, parse_error_rule
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.types.derived_types import DERIVATIONS
from omp_acc_lsp.text.phrases import counted, quoted

_LONGEST_TYPE_LIST = 90
_KIND_TITLES = {
    "unit": "a name with no value",
    "bool": "`true` or `false`",
    "integer": "an integer of type `{}`",
    "string": "a string",
    "symbol_name": "a string",
    "flat_symbol": "a symbol of the same module",
    "symbol": "a symbol",
    "type": "a type",
    "dense": "an `array<{}: ...>`",
    "dialect": "a `#{}`",
    "any": "any attribute",
    "float": "a float",
    "keyword": "a case of an enum",
    "property": "a property",
}


def _expected_type(type_: str | None, group: Group, context: CheckContext) -> str | None:
    wanted = _unmet_constraint(type_, group, context)
    return None if wanted and type_ and has_unknown_name(type_, context) else wanted


def _unmet_constraint(type_: str | None, group: Group, context: CheckContext) -> str | None:
    if group.type:
        return quoted(group.type) if context.types.differ(type_, group.type) else None
    family = family_of(group.constraint)
    if family is None or not (parsed := context.types.parse(type_)).is_known:
        return None
    if parsed.dialect and context.registry.has_unseen_code and group.constraint.startswith(("omp_", "acc_")):
        return None  # C++ says which types have the interface
    may_be_unranked = not family.is_ranked or (
        group.constraint.startswith("acc") and context.registry.holds(Verifies.UNRANKED_MEMREF_VARIABLES)
    )
    return family.title if (parsed.is_unranked and not may_be_unranked) or not family.has(parsed) else None


@op_rule("operand-type", is_any_op, only_if=lambda layout: layout.operands or layout.result_types != [], is_local=True)
def operand_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An operand or a result has a type that its op does not allow there.

    ```diff
     func.func @f(%n: f32, %m: i32) {
    -  omp.parallel num_threads(%n : f32) {
    +  omp.parallel num_threads(%m : i32) {
         omp.terminator
       }
       return
     }
    ```
    """
    assert op.definition is not None
    groups = op.fields.groups
    reported: set[str | None] = set()  # a host op often states one type for several values
    for name, group in _constrained(op.definition):
        for index in groups.get(name, ()):
            use = Use(op, index)
            type_ = use.stated_type or use.type
            wanted = _expected_type(type_, group, context) if type_ != group.type else None
            # If the stated type is not the value's, `mistyped-value` reports that instead.
            if type_ and wanted and type_ not in reported and not context.types.differ(type_, use.type):
                reported |= set() if op.definition.is_omp_or_acc else {type_}
                yield Finding(use.place, f"{field_title(op, name)} {_mismatch('takes {}, but this is', wanted, type_)}")
    for group, type_ in _results(op, op.definition):
        if (
            type_
            and type_ != group.type
            and type_ not in reported
            and (wanted := _expected_type(type_, group, context))
        ):
            yield Finding(op.place, f"the result of {quoted(op.name)} {_mismatch('must be {}, but is', wanted, type_)}")


def _mismatch(phrase: str, wanted: str, type_: str) -> str:
    """Leaves out the list of allowed types where it is too long to help."""
    return f"{phrase.format(wanted) if len(wanted) <= _LONGEST_TYPE_LIST else 'cannot be'} {quoted(type_)}"


def _results(op: Op, definition: Definition) -> list[tuple[Group, str | None]]:
    """Returns the type of each result with its group, as far as the groups can be told."""
    groups, types = [*definition.results.values()], op.result_types
    if len(groups) == 1:
        return [(groups[0], type_) for type_ in types[: 1 if groups[0].arity == "one" else None]]
    return list(zip(takewhile(lambda group: group.arity == "one", groups), types, strict=False))


def _types_of(op: Op, definition: Definition, name: str) -> list[str | None]:
    if name in definition.results:
        return [type_ for group, type_ in _results(op, definition) if group.name == name]
    return [use.stated_type for use in op.group(name)]


@cache
def _constrained(definition: Definition) -> list[tuple[str, Group]]:
    return [(name, group) for name, group in definition.operands.items() if group.type or family_of(group.constraint)]


@op_rule("operand-type", lambda definition: definition.same_type, is_local=True)
def operands_of_one_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for names in op.definition.same_type:
        first, *others = [*(type_ for name in names for type_ in _types_of(op, op.definition, name)[:1]), None]
        if context.types.parse(first).name == "tensor":
            continue  # some traits let the extents of tensors differ
        if other := next((other for other in others if context.types.differ(first, other)), None):
            yield Finding(
                op.place, f"{quoted(op.name)} needs one type, but has {quoted(first or '')} and {quoted(other)}"
            )


@op_rule("operand-type", lambda definition: definition.derived_types, only_if=is_generic, is_local=True)
def derived_types(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for name, derivation, source in op.definition.derived_types:
        stated, original = (next(iter(_types_of(op, op.definition, one)), None) for one in (name, source))
        wanted = original and DERIVATIONS[derivation](context.types.parse(original).text)
        if stated and wanted and context.types.differ(stated, wanted):
            yield Finding(op.place, f"{quoted(name)} must be {quoted(wanted)} here, but is {quoted(stated)}")


@op_rule("operand-count", is_any_op, only_if=is_generic, is_local=True)
def group_sizes(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for name, group in op.definition.operands.items() if op.is_generic else ():
        size = len(op.fields.groups[name])
        if group.arity == "optional" and size > 1:
            yield Finding(
                op.attribute_place(SEGMENT_SIZES), f"{quoted(name)} takes at most one operand, but has {size}"
            )


def _may_miscount_results(layout: OpLayout) -> bool:
    return layout.definition is None or len(layout.result_types or ()) != len(layout.definition.results)


@op_rule("result-count", is_any_op, only_if=_may_miscount_results, is_local=True)
def stated_results(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    groups, stated = op.definition.results.values(), len(op.result_types)
    is_known = op.node.layout.result_types is not None or op.aliased_signature is not None
    fewest, is_bounded = (
        sum(group.arity == "one" for group in groups),
        all(group.arity != "variadic" for group in groups),
    )
    if is_known and (stated < fewest or (is_bounded and stated > len(groups))):
        yield Finding(op.place, f"{quoted(op.name)} has {counted(len(groups), 'result')}, but its type lists {stated}")


def kind_title(slot: AttributeSlot) -> str:
    return "an array, each item " * slot.depth + _KIND_TITLES[slot.kind].format(slot.detail)


@parse_error_rule("attribute-kind")
def attribute_kind(context: CheckContext) -> Iterator[Finding]:
    """An attribute that the op defines has a value of another kind.

    ```diff
     func.func @f() {
    -  omp.critical {
    -    omp.terminator
    -  } {name = "lock"}
    +  omp.critical(@lock) {
    +    omp.terminator
    +  }
       return
     }
     omp.critical.declare @lock
    ```
    """
    for op in context.unit.unreadable_ops:
        for name in op.fields.mistyped_attributes:
            assert op.definition is not None
            place = op.attribute_place(name)
            message = f"{field_title(op, name)} must be {kind_title(op.definition.attributes[name])}"
            # LLVM's parser drops the device types of `async` that lack an operand, if others have an operand.
            is_dropped = name in ASYNC.bare and name not in op.fields.dictionary_of and op.group(ASYNC.group)
            finding = Finding(place, message, op.named_if_distant(place), (), Severity.WARNING if is_dropped else None)
            yield with_old_syntax_note(finding, op, context) if name == "map_type" else finding


def _has_required_attributes(definition: Definition) -> bool:
    return any(slot.required for slot in definition.attributes.values())


@op_rule("missing-attribute", _has_required_attributes, is_local=True)
def missing_attribute(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op lacks an attribute that it must have. In custom form, this is one that has no clause.

    ```diff
    -"omp.critical.declare"() : () -> ()
    +"omp.critical.declare"() <{sym_name = "lock"}> : () -> ()
    ```
    """
    assert op.definition is not None
    if op.has_trait(CPP_PARSER) and not op.is_generic:
        return  # the parser makes attributes that are not written
    for name, slot in op.definition.attributes.items():
        if slot.required and name not in op.attributes and (op.is_generic or not slot.clause):
            yield Finding(op.place, f"{quoted(op.name)} needs the attribute {quoted(name)}: {kind_title(slot)}")


def _has_minimum(definition: Definition) -> bool:
    return any(slot.minimum is not None for slot in definition.attributes.values())


@op_rule("attribute-range", _has_minimum, is_local=True)
def attribute_range(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A number is smaller than its clause allows, or an alignment is not a power of two.

    ```diff
     func.func @f(%x: !llvm.ptr) {
    -  omp.allocate_dir (%x : !llvm.ptr) align(0)
    +  omp.allocate_dir (%x : !llvm.ptr) align(8)
       return
     }
    ```
    """
    assert op.definition is not None
    for name, attribute in op.attributes.items():
        slot, value = op.definition.attributes.get(name), attribute.integer
        if slot is None or slot.minimum is None or value is None:
            continue
        if value < slot.minimum:
            message = f"{field_title(op, name)} must be at least {slot.minimum}"
            if name == "collapse_num_loops" and name not in op.fields.dictionary_of:
                yield Finding(op.attribute_place(name), f"{message}; LLVM reads it as 1", severity=Severity.WARNING)
            else:
                yield Finding(op.attribute_place(name), message)
        elif name in ("align", "mem_alignment") and value & (value - 1):
            yield Finding(op.attribute_place(name), "an alignment must be a power of two")


@op_rule("attribute-kind", lambda definition: definition.is_omp_or_acc, only_if=is_generic, is_local=True)
def needless_properties(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    properties = op.node.layout.attributes.get("properties") if op.is_generic else None
    if properties and not op.definition.attributes and "AttrSizedOperandSegments" not in op.definition.traits:
        yield Finding(op.tokens_place(properties[0].tokens), f"{quoted(op.name)} has no properties")
