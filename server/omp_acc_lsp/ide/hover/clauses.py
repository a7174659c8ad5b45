"""Builds the hover text for the block arguments that clauses define."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from omp_acc_grammar.unfamiliar import if_familiar
from omp_acc_lsp.dialects.host.source_names import boxed_name, source_name, stated_name
from omp_acc_lsp.dialects.omp.clauses import ClauseEntry, arguments_of, clause_ranges
from omp_acc_lsp.dialects.omp.maps import map_type_in_words
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.short_types import abbreviated
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.snapshot import Snapshot

_MAX_NAMES = 32


@if_familiar(otherwise="")
def describe_entry(entry: ClauseEntry, owner: Op, snapshot: Snapshot) -> str:
    clause = entry.clause
    whose = "its" if clause.op is owner else f"the enclosing {md.code(clause.op.name)}'s"
    headline = (
        f"Block argument {entry.argument_index} of {md.code(owner.name)}, "
        f"defined by {whose} {md.code(clause.keyword)} clause."
    )
    pairs = [
        ("Clause range", md.code(f"{clause.keyword} {clause.label}")),
        ("Operand", _with_source_name(entry.operand)),
        *_declaration_facts(entry, snapshot),
        *_map_facts(entry.operand.defining_op),
    ]
    return md.paragraphs(headline, md.facts(pairs))


def _with_source_name(use: Use) -> str:
    """Formats the value, with the name that the frontend recorded for its variable."""
    is_map = use.defining_op is not None and use.defining_op.name == "omp.map.info"  # a map's name is listed separately
    name = "" if is_map else source_name(use.value) or boxed_name(use)
    return md.code(use.spelling) + (f" ({md.code(name)})" if name else "")


def _declaration_facts(entry: ClauseEntry, snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    symbol = entry.item("syms")
    if symbol is None:
        return
    declaration = snapshot.resolve(symbol.text, entry.clause.op) if symbol.kind == "symbol" else None
    attributes = declaration.attributes if declaration else {}
    notes = [md.code(abbreviated(attributes[key].text)) for key in ("data_sharing_type", "type") if key in attributes]
    by_reference = entry.item("byref")
    notes += ["by reference"] * bool(by_reference and by_reference.text == "true") + ["not declared"] * (
        not declaration
    )
    title = "Privatizer" if entry.clause.keyword == "private" else "Reduction"
    yield title, md.code(symbol.text) + (f" ({', '.join(notes)})" if notes else "")
    map_index, maps = entry.item("maps"), entry.clause.op.group("map_vars")
    if map_index and map_index.integer is not None and 0 <= map_index.integer < len(maps):
        yield "Mapped by", md.code(maps[map_index.integer].spelling)


def _map_facts(source: Op | None) -> Iterator[tuple[str, str]]:
    if source is None or source.name != "omp.map.info" or (variable := source.operand("var_ptr")) is None:
        return
    texts = {key: attribute.text for key, attribute in source.attributes.items()}
    name = stated_name(source) or source_name(variable.value)
    type_ = f", of type {md.code(abbreviated(texts['var_type']))}" if "var_type" in texts else ""
    yield "Variable", md.code(variable.spelling) + (f" ({md.code(name)})" if name else "") + type_
    yield "Map type", md.code(map_type_in_words(source))
    yield from (
        (title, md.code(texts[key]))
        for title, key in (("Capture", "map_capture_type"), ("Mapper", "mapper_id"))
        if key in texts
    )


def listed_names(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join([*map(md.code, names[:_MAX_NAMES]), *["…"] * (len(names) > _MAX_NAMES)])


def ranges_table(op: Op) -> str:
    """Returns a table of which clause defines which block arguments."""
    rows = [
        (
            md.code(f"{clause.keyword} {clause.label}"),
            listed_names(argument.name for argument in arguments_of(op, clause.group)) or "missing",
            listed_names(use.spelling for use in clause.op.group(clause.group)),
        )
        for clause in clause_ranges(op)
    ]
    return md.table(("Clause and range", "Block arguments", "Operands"), rows) if rows else ""


def segment_sizes_table(op: Op) -> str:
    groups = op.definition.operands if op.definition else {}
    rows = [
        (str(index), md.code(name), listed_names(use.spelling for use in op.group(name)))
        for index, name in enumerate(groups)
    ]
    return md.table(("Position", "Group", "Operands"), rows)
