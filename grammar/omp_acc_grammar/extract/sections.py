"""Turns the JSON of `llvm-tblgen` into the sections of a table."""

from __future__ import annotations

from collections.abc import Iterable

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.extract.formats import Formats
from omp_acc_grammar.extract.records import Records
from omp_acc_grammar.extract.rows import attribute_definition, host_attribute_definition, op_row, to_row
from omp_acc_grammar.table import Sections


def sections_of(dumps: Iterable[tuple[str, str | bytes]], release: int, *, for_user: bool = False) -> Sections:
    """Each dump is a dialect's name with the output of its command in `OdsTree.commands`.

    The result can be stored as JSON, and `table_of` makes a table of it. Whatever is new in the ODS becomes an opaque
    part of that table. `for_user` adds what no bundled table has, such as the summaries, which are LLVM's own text.
    """
    formats = Formats(release)
    sections: Sections = {"ops": {}, "attributes": {}, "types": {}}
    for dialect, dump in dumps:
        records = Records(dump)
        define = attribute_definition if dialect in OMP_AND_ACC else host_attribute_definition
        attributes = {records.name(one): define(records, one, formats) for one in records.instances("AttrDef", dialect)}
        if dialect not in OMP_AND_ACC:
            sections.setdefault("dialects", {})[dialect] = {}
        sections["attributes"] |= {name: to_row(definition) for name, definition in attributes.items()}
        for op in records.instances("Op", dialect):
            sections["ops"][records.name(op)] = op_row(records, op, formats, attributes, for_user=for_user)
        sections["types"] |= {records.name(type_): {} for type_ in records.instances("TypeDef", dialect)}
    return sections
