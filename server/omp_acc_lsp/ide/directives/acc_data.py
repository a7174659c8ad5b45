"""Reconstructs the clause that an acc data op represents."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.constructs import PRIVATIZING
from omp_acc_lsp.dialects.acc.data_ops import is_data_op
from omp_acc_lsp.ide.directives.directive import Clause
from omp_acc_lsp.ide.directives.expressions import data_item, source_text
from omp_acc_lsp.ide.directives.reductions import reduction_identifier
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot

# For these data clauses and ops, the keyword differs from the name.
_KEYWORDS = {
    "nocreate": "no_create",
    "update_host": "host",
    "update_self": "self",
    "update_device": "device",
    "declare_device_resident": "device_resident",
    "declare_link": "link",
    "firstprivate_map": "firstprivate",
}
_GROUPS = {"dataClauseOperands": ""} | {group: group.removesuffix("Operands") for group in PRIVATIZING}


def keyword_and_modifier(data_clause: str) -> tuple[str, str]:
    """Splits an enum case such as `acc_copyin_readonly` into the clause's keyword and its modifier."""
    name = data_clause.removeprefix("acc_")
    keyword, _, last = name.rpartition("_")
    return (keyword, last) if last in ("readonly", "zero") else (_KEYWORDS.get(name, name), "")


def data_clause(op: Op, snapshot: Snapshot) -> Clause:
    keyword, modifier = keyword_and_modifier(attribute_text(op, "dataClause") or op.name.removeprefix("acc."))
    stated = op.attributes.get("modifiers")
    modifier = ", ".join(sorted({modifier, *(stated.cases if stated else ())} - {"", "none"}))
    if keyword == "reduction" and op.name != "acc.reduction":
        keyword = "copy"  # a reduction implies a copy
    elif keyword == "reduction" and (recipe := attribute_text(op, "recipe")):
        modifier = reduction_identifier(recipe, op, snapshot)
    return Clause(keyword, (data_item(op),), modifier, is_implicit=attribute_text(op, "implicit") == "true")


def clauses_by_data_op(construct: Op, snapshot: Snapshot) -> Iterator[tuple[Op | None, Clause]]:
    """Yields each data op with its clause. An operand without a data op has a clause only if its group tells which."""
    for group, keyword in _GROUPS.items():
        # Before 22, the construct names the recipes.
        recipes = construct.items("reductionRecipes") if keyword == "reduction" else ()
        for position, use in enumerate(construct.group(group)):
            source = use.defining_op
            if source and is_data_op(source) and source.is_readable:
                clause = data_clause(source, snapshot)
            elif keyword:
                clause = Clause(keyword, (source_text(use),))
            else:
                continue
            if position < len(recipes):
                clause = clause._replace(modifier=reduction_identifier(recipes[position].text, construct, snapshot))
            yield source, clause
