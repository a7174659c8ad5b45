"""Builds the rows of a table: one for each op, attribute and type of a dialect."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import CPP_PARSER, OMP_AND_ACC, AttributeSlot, Definition, RegionSlot
from omp_acc_grammar.extract.clauses import argument_groups, clause_keywords
from omp_acc_grammar.extract.formats import Formats
from omp_acc_grammar.extract.opaque import with_unknown_constraints, without_unknown_kinds
from omp_acc_grammar.extract.predicates import allowed_kinds
from omp_acc_grammar.extract.records import UNKNOWN, Record, Records, is_a
from omp_acc_grammar.table import Row

# The traits and interfaces that something asks about.
_KEPT_TRAITS = {
    "AttrSizedOperandSegments",
    "ComposableOpInterface",
    "HasOnlyGraphRegion",
    "IsIsolatedFromAbove",
    "IsTerminator",
    "LoopLikeOpInterface",
    "LoopWrapperInterface",
    "NoTerminator",
    "SameVariadicOperandSize",
    "SingleBlock",
    "SymbolOpInterface",
    "SymbolTable",
}

_OPENERS = [el.Literal(bracket) for bracket in "([{<"]
_DIRECTIVE = re.compile(r"custom<\w+>\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")

# How `TypesMatchWith` derives a type, by a piece of its C++.
_DERIVATIONS = {
    "getI1SameShape": "boolean",
    "MemRefType>($_self).getElementType": "pointee",
    "VectorType>($_self).getElementType": "element",
    "ComplexType>($_self).getElementType": "element",
    "getValAndBoolStructType": "with_flag",
}


def op_row(
    records: Records, op: Record, formats: Formats, attributes: Mapping[str, Definition], *, for_user: bool
) -> Row:
    """Returns the op's row of the table. `attributes` defines the omp and acc attributes that it may have."""
    definition = _op_definition(records, op)
    if definition.is_omp_or_acc:
        definition = with_unknown_constraints(definition, attributes)
    elif op["hasCustomAssemblyFormat"] or "custom<" in (op["assemblyFormat"] or ""):
        definition = replace(definition, traits=definition.traits | {CPP_PARSER})
    if op["assemblyFormat"] is not None or op["hasCustomAssemblyFormat"]:
        definition = formats.compile(definition, op["assemblyFormat"])
    syntax = definition.syntax
    row = to_row(replace(definition, syntax=syntax and (*syntax, *definition.derived_types)))
    if for_user and not definition.is_omp_or_acc:
        row |= {"summary": op["summary"] or "", "cpp_clauses": ["*"] * (CPP_PARSER in definition.traits)}
    elif for_user:
        texts = records.argument_summaries(op)
        # Where a clause has several arguments, the first of them speaks for it.
        # The keyword of one that C++ parses is not in ODS, but by convention it is in the name of the operands.
        fields = reversed(clause_keywords(syntax or ()).items())
        clauses = {key or name.rpartition("_vars")[0]: texts[name] for name, key in fields if name in texts}
        row |= {"summary": op["summary"] or "", "clause_summaries": {key: clauses[key] for key in clauses if key}}
        row["cpp_clauses"] = _cpp_clauses(op["assemblyFormat"], clause_keywords(syntax or ()))
    return row


def _cpp_clauses(ods_format: str | None, keywords: Mapping[str, str]) -> list[str]:
    if ods_format is None:
        return ["*"]
    fields = re.findall(r"\$(\w+)", " ".join(_DIRECTIVE.findall(ods_format)))
    return sorted({keywords.get(name, "") for name in fields} - {""})


def attribute_definition(records: Records, attribute: Record, formats: Formats) -> Definition:
    name = records.name(attribute)
    definition = Definition(name, attributes={slot.name: slot for slot in records.parameters(attribute)})
    if "enum" in attribute:
        enum = records[attribute["enum"]]
        cases = tuple(records[case]["str"] for case in enum["enumerants"])
        definition = replace(definition, cases=cases, separator=enum.get("separator", "").strip())
    has_syntax = attribute["assemblyFormat"] is not None or attribute["hasCustomAssemblyFormat"]
    return with_attribute_syntax(definition, attribute["assemblyFormat"] if has_syntax else "", formats)


def host_attribute_definition(records: Records, attribute: Record, formats: Formats) -> Definition:
    """Only an enum gets its syntax. Of any other attribute, the table has the name alone."""
    is_enum = "enum" in attribute or records.name(attribute) in formats.cases
    return attribute_definition(records, attribute, formats) if is_enum else Definition(records.name(attribute))


def with_attribute_syntax(definition: Definition, text: str | None, formats: Formats) -> Definition:
    """Compiles an attribute's assembly format, or takes its syntax from `custom.formats` if `text` is None."""
    if cases := formats.cases.get(definition.name):
        value = AttributeSlot("value", "dialect", definition.name, required=True)
        definition = replace(definition, cases=cases, attributes={"value": value})
    slots = dict(definition.attributes)
    if unknown := [name for name, slot in slots.items() if slot.kind == UNKNOWN]:
        return Definition(definition.name, opaque_parts=tuple(f"the type of `{name}`" for name in unknown))
    for name, slot in slots.items():
        if text is None and slot.depth:
            slots[name] = slot._replace(required=False)  # an empty list leaves no trace in the text
        elif text and (definition.cases or slot.depth):
            # Unlike an op's attributes, an enum's parameter is a bare case, and an array has no brackets.
            spelling = f"case(${name})" if definition.cases else f"list(${name}[])"
            text = re.sub(rf"enum\(\${name}\)|\${name}\b", spelling, text) if "struct(" not in text else text
    definition = formats.compile(replace(definition, attributes=slots), text)
    if definition.syntax and definition.syntax[0] not in _OPENERS and not _is_bare_case(definition):
        # Inside an op, only brackets show where the body of an attribute ends.
        return Definition(definition.name, opaque_parts=("its assembly format, which is not in brackets",))
    # An attribute is small, so one that is opaque in part is opaque as a whole.
    return Definition(definition.name, opaque_parts=definition.opaque_parts) if definition.opaque_parts else definition


def _is_bare_case(attribute: Definition) -> bool:
    return bool(attribute.cases) and not any(isinstance(one, el.Literal) for one in attribute.syntax or ())


def form_rows(formats: Formats) -> dict[str, Row]:
    """Returns rows for the generic form and the block label, as if they were ops."""
    definitions = {
        "generic": Definition(
            "generic",
            attributes={"properties": AttributeSlot("properties", "dialect")},
            regions={"regions": RegionSlot("regions")},
        ),
        "label": Definition("label"),
    }
    return {name: to_row(formats.compile(definition, None)) for name, definition in definitions.items()}


def _op_definition(records: Records, op: Record) -> Definition:
    name = records.name(op)
    is_host = name.partition(".")[0] not in OMP_AND_ACC
    family_of = allowed_kinds if is_host else Records.family
    arguments = dict(records.fields(op, "arguments"))
    operands = [key for key, record in arguments.items() if is_a(record, "TypeConstraint")]
    results = dict(records.fields(op, "results"))
    traits = list(records.traits(op))
    trait_names = {
        (trait.get("cppInterfaceName") or trait.get("trait") or "").removeprefix("::mlir::OpTrait::")
        for trait in traits
    }

    def ops_named_by(trait: str) -> tuple[str, ...]:
        found = (re.fullmatch(rf"{trait}<(.*)>::Impl", text, re.DOTALL) for text in sorted(trait_names))
        return tuple(records.op_named(name) for match in found if match for name in match[1].split(","))

    same_type = [tuple(trait["values"]) for trait in traits if is_a(trait, "AllTypesMatch")]
    same_type += [(trait["lhs"], trait["rhs"]) for trait in traits if trait.get("transformer") == "$_self"]
    if "SameOperandsAndResultType" in trait_names:
        same_type.append((*operands, *results))
    if "SameTypeOperands" in trait_names:
        same_type.append(tuple(operands))
    parents = ops_named_by("HasParent")
    return Definition(
        name,
        operands={key: records.group(key, arguments[key], family_of) for key in operands},
        results={key: records.group(key, record, family_of) for key, record in results.items()},
        attributes={
            key: records.attribute(key, record, is_host=is_host)
            for key, record in arguments.items()
            if key not in operands
        },
        regions={key: records.region(key, record) for key, record in records.fields(op, "regions")},
        traits=frozenset(trait_names & _KEPT_TRAITS),
        parents=() if is_host and "" in parents else parents,
        ancestors=ops_named_by("HasAncestor"),
        successors={
            key: "variadic" if is_a(one, "VariadicSuccessor") else "one"
            for key, one in records.fields(op, "successors")
        },
        derived_types=tuple(_derived_types(records, op)),
        implicit_terminator=next(iter(ops_named_by("SingleBlockImplicitTerminator")), ""),
        same_type=tuple(same_type),
    )


def _derived_types(records: Records, op: Record) -> Iterator[el.InferredType]:
    for trait in records.traits(op):
        for code, derivation in _DERIVATIONS.items():
            if code in trait.get("transformer", ""):
                yield el.InferredType(trait["rhs"], derivation, trait["lhs"])


def to_row(definition: Definition) -> Row:
    """Reverses `Definition.from_row`, and leaves out the fields that have their default."""
    definition = without_unknown_kinds(definition)
    keywords = clause_keywords(definition.syntax or ()) if definition.is_omp_or_acc else {}

    arguments = argument_groups(definition.syntax or ()) if definition.is_omp_or_acc else ()

    def slots(by_name: Mapping[str, Any]) -> list[Row]:
        filled = (slot._replace(clause=keywords.get(name, "")) for name, slot in by_name.items())
        return [
            {key: value for key, value in slot._asdict().items() if value != slot._field_defaults.get(key, ...)}
            for slot in filled
        ]

    row = {
        "operands": slots(definition.operands),
        "results": slots(definition.results),
        "attributes": slots(definition.attributes),
        "regions": slots(definition.regions),
        "traits": sorted(definition.traits),
        "parents": definition.parents,
        "ancestors": definition.ancestors,
        "implicit_terminator": definition.implicit_terminator,
        "same_type": definition.same_type,
        "derived_types": el.to_json(definition.derived_types),
        "successors": definition.successors,
        "argument_groups": [name for name in arguments if name in definition.operands],
        "cases": definition.cases,
        "separator": definition.separator,
        "opaque_parts": definition.opaque_parts,
        "syntax": el.to_json(definition.syntax),
    }
    return {key: value for key, value in row.items() if value}
