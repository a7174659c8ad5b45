"""Derives the table of a release whose ODS files are not at hand, from an earlier table and a file of changes.

`llvm-23.toml` says how such a file is written.
"""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import OMP_AND_ACC, AttributeSlot, Definition, Group, RegionSlot
from omp_acc_grammar.extract.formats import Formats
from omp_acc_grammar.extract.rows import to_row, with_attribute_syntax
from omp_acc_grammar.table import REMOVED, TABLES, Sections, load_table, read_sections

Change = Mapping[str, Any]
_Slot = TypeVar("_Slot", bound=Group | AttributeSlot)


def derived_sections(file: Path) -> tuple[int, Sections, Sections]:
    """Returns the release, its omp and acc dialects, and the rows of the host dialects that it changes."""
    changes = tomllib.loads(file.read_text(encoding="utf-8"))
    base, formats = load_table(changes["base"]), Formats(changes["release"])
    ops = dict(base.ops)
    for names, change in changes.get("ops", {}).items():
        for name in names.split():
            start = ops[change["like"]] if "like" in change else ops.get(name, Definition(name))
            ops[name] = _changed_op(replace(start, name=name), change, formats)
    ops = {name: _with_types_renamed(op, changes.get("renamed_types", {})) for name, op in ops.items()}
    for name in changes.get("removed", ()):
        del ops[name]
    for keyword, change in changes.get("clauses", {}).items():
        owners = [name for name, op in ops.items() if name.startswith("omp.") and keyword in op.clauses]
        for name in change.get("ops", owners):
            ops[name] = _with_clause(ops[name], keyword, change, formats)

    own = read_sections(TABLES / f"llvm-{base.release}.json")
    own["ops"] = {name: to_row(op) for name, op in ops.items() if op.is_omp_or_acc}
    for name, change in changes.get("attributes", {}).items():
        own["attributes"][name] = to_row(_changed_attribute(base.attributes.get(name), name, change, formats))
    host: Sections = {
        "ops": {},
        "types": {},
        "dialects": dict.fromkeys(base.extracted_dialects - {*OMP_AND_ACC}, REMOVED),
    }
    host["ops"] = {
        name: to_row(op) for name, op in ops.items() if not op.is_omp_or_acc and op is not base.ops.get(name)
    }
    for name in changes.get("types", ()):
        (own if name.partition(".")[0] in OMP_AND_ACC else host)["types"][name] = {}
    return changes["release"], own, host


def _with_types_renamed(op: Definition, new_names: Mapping[str, str]) -> Definition:
    def renamed(groups: Mapping[str, Group]) -> dict[str, Group]:
        return {
            name: one._replace(constraint=new_names.get(one.constraint, one.constraint)) for name, one in groups.items()
        }

    operands, results = renamed(op.operands), renamed(op.results)
    return op if (operands, results) == (op.operands, op.results) else replace(op, operands=operands, results=results)


def _changed_op(op: Definition, change: Change, formats: Formats) -> Definition:
    dropped = change.get("without", ())
    operands, attributes = _slots(change)
    results = {name: _group(name, text) for name, text in change.get("results", {}).items()}
    op = replace(
        op,
        operands={name: group for name, group in op.operands.items() if name not in dropped} | operands,
        attributes={name: slot for name, slot in op.attributes.items() if name not in dropped} | attributes,
        results={**op.results, **results},
        regions={"region": _REGIONS[change["region"]]} if "region" in change else op.regions,
        traits=op.traits.union(change.get("traits", ())).difference(dropped),
        parents=tuple(change.get("parents", op.parents)),
        ancestors=tuple(change.get("ancestors", op.ancestors)),
        implicit_terminator=change.get("implicit_terminator", op.implicit_terminator),
        same_type=(tuple(change["same_type"]),) if "same_type" in change else op.same_type,
    )
    if "format" in change or op.syntax is None:
        return formats.compile(op, change.get("format"))
    if dropped and op.is_omp_or_acc:
        op = _with_oilist(op, [clause for clause in _oilist(op) if not _sets_any(clause, dropped)])
    prefix = formats.compile(op, change["prefix"]).syntax if "prefix" in change else ()
    return replace(op, syntax=(*(prefix or ()), *(op.syntax or ())))


def _with_clause(op: Definition, keyword: str, change: Change, formats: Formats) -> Definition:
    """Puts a clause and its fields in the place of the old one, or else where the change says."""
    operands, attributes = _slots(change)
    op = replace(
        op,
        operands=_spliced(op.operands, operands, keyword, change.get("operands_before", ())),
        attributes=_spliced(op.attributes, attributes, keyword, ()),
        traits=op.traits.union(change.get("traits", ())),
    )
    clause, clauses = formats.compile(op, change["format"]).syntax or (), _oilist(op)
    keywords = [one[0].text if isinstance(one[0], el.Literal) else "" for one in clauses]
    later = (keyword, *change.get("before", ()))
    index = next((index for index, one in enumerate(keywords) if one in later), len(clauses))
    clauses[index : index + (keyword in keywords)] = [clause]
    return _with_oilist(op, clauses)


def _spliced(
    old: Mapping[str, _Slot], new: Mapping[str, _Slot], keyword: str, later: Sequence[str]
) -> dict[str, _Slot]:
    slots = list(old.values())
    index = next((i for i, slot in enumerate(slots) if slot.clause == keyword or slot.name in later), len(slots))
    rest = [slot for slot in slots[index:] if slot.clause != keyword and slot.name not in new]
    return {slot.name: slot for slot in (*slots[:index], *new.values(), *rest)}


def _oilist(op: Definition) -> list[el.Syntax]:
    return [clause for one in op.syntax or () if isinstance(one, el.AnyOrder) for clause in one.alternatives]


def _with_oilist(op: Definition, clauses: list[el.Syntax]) -> Definition:
    oilist = el.AnyOrder(tuple(clauses))
    return replace(op, syntax=tuple(oilist if isinstance(one, el.AnyOrder) else one for one in op.syntax or ()))


def _sets_any(clause: el.Syntax, names: list[str]) -> bool:
    return any(isinstance(one, el.Operands | el.AttributeValue) and one[0] in names for one in el.walk(clause))


def _changed_attribute(old: Definition | None, name: str, change: Change, formats: Formats) -> Definition:
    cases = tuple(change.get("cases", "").split())
    if old is not None:
        return replace(old, cases=cases)
    value = {"value": AttributeSlot("value", "dialect", name, required=True)}
    definition = Definition(name, attributes=value if cases else _slots(change)[1], cases=cases)
    return with_attribute_syntax(definition, change.get("format"), formats)


_REGIONS = {"any": RegionSlot("region"), "one block": RegionSlot("region", 1, 1)}


def _slots(change: Change) -> tuple[dict[str, Group], dict[str, AttributeSlot]]:
    return (
        {name: _group(name, text) for name, text in change.get("operands", {}).items()},
        {name: _attribute(name, text) for name, text in change.get("attributes", {}).items()},
    )


def _group(name: str, text: str) -> Group:
    *arity, type_ = text.split()
    group = Group(name, *arity)
    if type_ == "any":
        return group
    if type_.endswith("<...>") or not (type_[0] == "!" or type_ == "index" or type_[1:].isdigit()):
        return group._replace(constraint=type_.removesuffix("<...>"))
    return group._replace(type=type_)


def _attribute(name: str, text: str) -> AttributeSlot:
    *words, kind = text.split()
    minimum = 1 if "positive" in words else None
    slot = AttributeSlot(name, kind, depth=words.count("array"), required="optional" not in words, minimum=minimum)
    if kind == "unit":
        return slot._replace(required=False, default="false")
    if kind[0] == "#":
        return slot._replace(kind="dialect", detail=kind[1:])
    return slot._replace(kind="integer", detail=kind) if kind[1:].isdigit() else slot
