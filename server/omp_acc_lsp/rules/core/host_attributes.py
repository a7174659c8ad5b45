"""Checks the attributes of host ops against the tables.

Their bodies stay text and a wrong one leaves its op readable, unlike those of omp and acc.
"""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.definitions import CPP_PARSER, OMP_AND_ACC, AttributeSlot, Definition
from omp_acc_grammar.elements import AttributeValue, walk
from omp_acc_grammar.table import dialect_of
from omp_acc_lsp.ir.attribute_kinds import fits
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.constraints import kind_title
from omp_acc_lsp.rules.core.types_and_attributes import dictionary_errors
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.rule import is_host_op, op_rule
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute, MalformedAttributeError
from omp_acc_lsp.syntax.formats.dialect_attributes import decoded
from omp_acc_lsp.syntax.formats.error_messages import expectation
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.tree import REGION_TOKEN
from omp_acc_lsp.text.phrases import quoted

# ODS does not list these.
_UNLISTED = {f"fir.{name}" for name in ("type_is", "class_is", "real", "point", "interval", "lower", "upper")}
_CHECKED_KINDS = ("unit", "bool", "integer", "string", "symbol_name", "flat_symbol", "symbol", "type", "dense")


def _has_attributes(layout: OpLayout) -> object:
    return layout.attributes or layout.dictionaries


@op_rule("malformed-attribute", is_host_op, only_if=_has_attributes, is_local=True)
def malformed_attribute(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A host dialect has no attribute of this name, or an enum has no such case.

    ```diff
     func.func @f(%x: f32) {
    -  %sum = arith.addf %x, %x fastmath<contrct> : f32
    +  %sum = arith.addf %x, %x fastmath<contract> : f32
       return
     }
    ```
    """
    assert op.definition is not None
    for key, attribute in op.attributes.items():
        slot = op.definition.attributes.get(key) or AttributeSlot(key)
        try:
            for value in (attribute, *attribute.items):
                _check_body(value, slot, context)
        except MalformedAttributeError as error:
            place = op.attribute_place(key)
            yield Finding(place, error.message, fixes=typo_fixes(place, error.corrected(place.text)))
        if slot.cases and attribute.kind == "string" and attribute.text not in slot.cases:
            message, suggestion = expectation(slot.cases, attribute.text)
            place = op.attribute_place(key)
            fixes = typo_fixes(place, suggestion and place.text.replace(f'"{attribute.text}"', f'"{suggestion}"'))
            yield Finding(place, f"in {quoted(op.name)}: {message}", fixes=fixes)


def _check_body(value: Attribute, slot: AttributeSlot, context: CheckContext) -> None:
    # Custom form leaves out the name of an attribute whose kind is known.
    is_bare = value.kind == "other" and slot.kind == "dialect" and value.text.startswith("<")
    name = slot.detail if is_bare else value.type if value.kind == "dialect" else ""
    dialect = dialect_of(name)
    if dialect in context.registry.complete_dialects and dialect not in OMP_AND_ACC and name not in _UNLISTED:
        decoded(context.registry, name, value.text)


def _may_have_inner_dictionaries(definition: Definition) -> bool:
    return AttributeValue("_", False, "dictionary") in walk(definition.syntax or ())


@op_rule("syntax-error", _may_have_inner_dictionaries, is_local=True)
def inner_dictionaries(op: Op, context: CheckContext) -> Iterator[Finding]:
    # Parses the dictionaries that are not the op's own, such as those of a function's parameters.
    for index, token in enumerate(op.node.tokens):
        if t.kind_of(token) == t.DICTIONARY and token is not REGION_TOKEN and index not in op.node.layout.dictionaries:
            yield from dictionary_errors(op, index)


@op_rule("attribute-kind", is_host_op, only_if=lambda layout: layout.is_generic or layout.dictionaries, is_local=True)
def host_attribute_kind(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for key, token in op.fields.dictionary_of.items():
        slot, value = op.definition.attributes.get(key), op.attributes[key]
        if slot is None or slot.kind not in _CHECKED_KINDS or slot.depth or value.kind in ("alias", "other"):
            continue
        # There LLVM drops an attribute of another class, and so rejects only an integer of another width.
        may_be_dropped = token in op.node.layout.dictionaries and (op.is_generic or op.has_trait(CPP_PARSER))
        is_comparable = slot.kind == value.kind if may_be_dropped else value.kind != "bool" or slot.kind != "integer"
        if is_comparable and not fits(value, slot) and (slot.detail or slot.kind != "dense"):
            yield Finding(op.attribute_place(key), f"{quoted(key)} must be {kind_title(slot)}")
