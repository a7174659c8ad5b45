"""Reads the facts of ops, attributes and types out of `llvm-tblgen --dump-json`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from omp_acc_grammar.definitions import AttributeSlot, Group, RegionSlot

Record = dict[str, Any]

# The kind of an attribute, or the family of a type, whose constraint is not listed here. No table has it.
UNKNOWN = "opaque"

# The first name or superclass that a constraint has decides.
_TYPE_FAMILIES = {
    "AnyType": "",
    "AnyInteger": "integer",
    "AnySignlessInteger": "signless_integer",
    "AnyMemRef": "memref",
    "IntLikeType": "integer_or_index",
    "IntOrIndex": "integer_or_index",
    "OpenMP_PointerLikeType": "omp_pointer",
    "OpenACC_PointerLikeType": "acc_pointer",
    "OpenACC_PointerLikeTypeInterface": "acc_pointer",
    "OpenACC_AnyPointerOrMappableType": "acc_variable",
}
_ONLY_TYPES = {"Index": "index", "OpenACC_GPUAsyncTokenType": "!gpu.async.token"}
_NUMBER_TYPES = {"AnyInteger", "AnyFloat", "AnyComplex"}
_ATTRIBUTE_KINDS = {
    "UnitAttr": "unit",
    "UnitProp": "unit",
    "BoolAttr": "bool",
    "SymbolNameAttr": "symbol_name",
    "StrAttr": "string",
    "FlatSymbolRefAttr": "flat_symbol",
    "SymbolRefAttr": "symbol",
    "TypeAttrBase": "type",
    "AttrDef": "dialect",
    "IntEnumAttr": "keyword",
    "BitEnumAttr": "keyword",
    "SignlessIntegerAttrBase": "integer",
    "UnsignedIntegerAttrBase": "integer",
    "DenseArrayAttrBase": "dense",
    "Property": "property",
}
_PARAMETER_KINDS = {
    "bool": "bool",
    "BoolAttr": "bool",
    "uint32_t": "integer",
    "SymbolRefAttr": "symbol",
    "LocationAttr": "any",
}
_OTHER_OPS = {"FirEndOp": "fir.end"}  # hlfir names it without including its ODS file
_DENSE_ITEM_TYPES = {"Bool": "i1", "I32": "i32", "I64": "i64"}


class Records:
    """The records of one ODS file and of all that it includes."""

    def __init__(self, dump: str | bytes) -> None:
        self._all: Record = json.loads(dump)

    def __getitem__(self, reference: Record) -> Record:
        record: Record = self._all[reference["def"]]
        return record

    def instances(self, kind: str, dialect: str) -> Iterator[Record]:
        """Yields the `Op`, `AttrDef` or `TypeDef` records of `dialect` that can be written in IR."""
        for name in self._all["!instanceof"].get(kind, ()):
            record = self._all[name]
            if (record.get("opName") or record.get("mnemonic")) and self.name(record).startswith(f"{dialect}."):
                yield record

    def name(self, record: Record) -> str:
        dialect = self[record.get("opDialect") or record["dialect"]]["name"]
        return f"{dialect}.{record.get('opName') or record['mnemonic']}"

    def op_named(self, class_name: str) -> str:
        """Returns the op that a trait names by its C++ class, or an empty string if it is of another dialect."""
        wanted = class_name.strip().rpartition("::")[2]
        ops = (self._all[name] for name in self._all["!instanceof"]["Op"])
        return next(
            (self.name(op) for op in ops if op["!name"].split("_", 1)[-1] == wanted), _OTHER_OPS.get(wanted, "")
        )

    def type_of_class(self, class_name: str) -> str:
        """Returns the name of the type that has this qualified C++ class, or an empty string."""
        return self._types_by_class.get(class_name, "")

    @cached_property
    def _types_by_class(self) -> dict[str, str]:
        types = (self._all[name] for name in self._all["!instanceof"].get("TypeDef", ()))
        return {one["cppType"].removeprefix("::"): f"!{self.name(one)}" for one in types if one["mnemonic"]}

    def traits(self, record: Record) -> Iterator[Record]:
        for trait in map(self.__getitem__, record["traits"]):
            yield from self.traits(trait) if is_a(trait, "TraitList") else [trait]

    def fields(self, op: Record, key: str) -> Iterator[tuple[str, Record]]:
        """Yields the name and constraint of each of the op's `arguments`, `results`, `regions` or `successors`."""
        for index, (reference, name) in enumerate(op[key]["args"]):
            record = self[reference]
            name = name or ("result" if key == "results" and not index else f"{key}{index}")
            yield name, self[record["constraint"]] if is_a(record, "OpVariable") else record

    def argument_summaries(self, op: Record) -> dict[str, str]:
        """Returns what ODS says of each argument: its own summary, or else that of the OpenMP clause that brings it."""
        found: dict[str, str] = {}
        for clause in map(self.__getitem__, op.get("clauseList", ())):
            # OpenMP's clauses have no summary, so the first paragraph of the description serves.
            text = clause.get("summary") or re.split(r"\n\s*\n", (clause.get("description") or "").strip())[0]
            found |= {name: text for _, name in clause["arguments"]["args"]}
        for reference, name in op["arguments"]["args"]:
            if is_a(self[reference], "OpVariable") and self[reference]["summary"]:
                found[name] = self[reference]["summary"]
        return {name: " ".join(text.split()) for name, text in found.items() if text}

    def group(self, name: str, record: Record, family_of: Callable[[Records, Record], str]) -> Group:
        arity = "variadic" if is_a(record, "Variadic") else "optional" if is_a(record, "Optional") else "one"
        while record.get("baseType") and (is_a(record, "Variadic") or is_a(record, "Optional")):
            record = self[record["baseType"]]
        only_type = self._only_type(record)
        return Group(name, arity, only_type, "" if only_type else family_of(self, record))

    def family(self, record: Record) -> str:
        if is_a(record, "TypeDef") and record["mnemonic"]:
            return f"!{self.name(record)}"
        if {allowed["def"] for allowed in record.get("allowedTypes", ())} == _NUMBER_TYPES:
            return "number"
        return _TYPE_FAMILIES.get(record["!name"], UNKNOWN)

    def _only_type(self, record: Record) -> str:
        if is_a(record, "I"):
            return f"i{record['bitwidth']}"
        if is_a(record, "TypeDef") and record["mnemonic"] and not record["parameters"]["args"]:
            return f"!{self.name(record)}"
        return _ONLY_TYPES.get(record["!name"], "")

    def attribute(self, name: str, record: Record, *, is_host: bool) -> AttributeSlot:
        slot = AttributeSlot(name, required=not (record.get("isOptional") or record.get("defaultValue")))
        if default := record.get("defaultValue"):
            slot = slot._replace(default=default.rpartition("::")[2])
        while inner := record.get("elementAttr") or self._wrapped(record):
            if is_a(record, "ConfinedAttr"):
                slot = slot._replace(minimum=self._minimum(record))
            slot = slot._replace(depth=slot.depth + ("elementAttr" in record))
            record = self[inner]
        if record["!name"] == "ArrayAttr":
            return slot._replace(depth=slot.depth + 1)
        kind = next((kind for name, kind in _ATTRIBUTE_KINDS.items() if is_a(record, name)), "any")
        if is_host and (cases := self._cases(record)):
            return slot._replace(kind="property" if kind == "property" else "keyword", cases=cases)
        if is_host and (is_a(record, "FloatAttrBase") or record["!name"] == "Builtin_StringAttr"):
            return slot._replace(kind="float" if kind == "any" else "string")
        if not is_host and kind == "any" and record.get("valueType"):
            # Custom form leaves out the type of such an attribute, so it cannot be read as any other is.
            kind = "integer" if record["!name"] == "IndexAttr" else UNKNOWN
        return slot._replace(kind=kind, detail=self._detail(kind, record))

    def _cases(self, constraint: Record) -> tuple[str, ...]:
        """Returns the keywords of an enum that has no attribute of its own in custom form."""
        if is_a(constraint, "Property") and constraint.get("mnemonic"):
            return (constraint["mnemonic"],)
        # The llvm dialect wraps some enums, such as `LinkageEnum`, in an attribute that ODS knows only by its name.
        enum = self._all.get(f"{constraint['!name']}Enum", constraint)
        enum = self[constraint["enum"]] if is_a(constraint, "Property") and "enum" in constraint else enum
        cases = (self[case]["str"] for case in enum.get("enumerants", ()))
        return () if is_a(constraint, "AttrDef") else tuple(filter(None, cases))

    @staticmethod
    def _wrapped(record: Record) -> Record | None:
        wrappers = ("OptionalAttr", "DefaultValuedAttr", "DefaultValuedOptionalAttr", "ConfinedAttr")
        return record["baseAttr"] if any(is_a(record, wrapper) for wrapper in wrappers) else None

    def _minimum(self, confined: Record) -> int | None:
        for constraint in map(self.__getitem__, confined["attrConstraints"]):
            if constraint["!name"] == "IntPositive":
                return 1
            if is_a(constraint, "IntMinValue"):
                return int(constraint["summary"].split()[-1])
        return None

    def _detail(self, kind: str, record: Record) -> str:
        if kind == "dialect":
            return self.name(record) if record["mnemonic"] else ""
        if kind == "integer":
            width = self[record["valueType"]].get("bitwidth")
            return f"{'u' * is_a(record, 'UnsignedIntegerAttrBase')}i{width}" if width else "index"
        if kind == "dense":
            return _DENSE_ITEM_TYPES.get(record["!name"].removeprefix("Dense").removesuffix("ArrayAttr"), "")
        return ""

    def parameters(self, attribute: Record) -> Iterator[AttributeSlot]:
        """Yields the parameters of a dialect's attribute. ODS gives only their C++ types."""
        definitions = (self._all[name] for name in self._all["!instanceof"]["AttrDef"])
        by_class = {record["cppClassName"]: record for record in definitions}
        for parameter, name in attribute["parameters"]["args"]:
            record = self[parameter] if isinstance(parameter, dict) else {"cppType": parameter}
            class_name = re.findall(r"\w+", record["cppType"])[-1]
            slot = AttributeSlot(
                name, depth=int("ArrayRef" in record["cppType"]), required=not record.get("defaultValue")
            )
            if "enum" in attribute:
                yield slot._replace(kind="dialect", detail=self.name(attribute))
            elif class_name in _PARAMETER_KINDS:
                yield slot._replace(kind=_PARAMETER_KINDS[class_name])
            elif class_name.startswith("String"):
                yield slot._replace(kind="string")
            elif class_name in by_class and by_class[class_name]["mnemonic"]:
                yield slot._replace(kind="dialect", detail=self.name(by_class[class_name]))
            else:
                yield slot._replace(kind=UNKNOWN)

    @staticmethod
    def region(name: str, record: Record) -> RegionSlot:
        blocks = record.get("blocks")
        if is_a(record, "VariadicRegion"):
            return RegionSlot(name, is_variadic=True)
        if is_a(record, "SizedRegion"):
            return RegionSlot(name, blocks or 1, blocks or 1)
        if is_a(record, "MinSizedRegion"):
            return RegionSlot(name, blocks or 1)
        return RegionSlot(name, 0, blocks or 1) if is_a(record, "MaxSizedRegion") else RegionSlot(name)


def is_a(record: Record, name: str) -> bool:
    return name == record["!name"] or name in record["!superclasses"]
