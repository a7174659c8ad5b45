"""The clauses of omp ops, and the entry block arguments that each defines."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import TASKLOOPS
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.syntax.attribute import Attribute

REDUCTION_GROUPS = ("reduction_vars", "in_reduction_vars", "task_reduction_vars")


# An op cannot have both fields of a pair.
EXCLUSIVE_FIELDS = {
    **{name: [("grainsize", "num_tasks"), ("nogroup", "reduction_vars")] for name in TASKLOOPS},
    "omp.declare_simd": [("inbranch", "notinbranch")],
    "omp.scan": [("inclusive_vars", "exclusive_vars")],
}
# The synchronization hints, in the order of their bits.
HINTS = ("uncontended", "contended", "nonspeculative", "speculative")
# The pairs of hints that exclude each other, by their two bits.
OPPOSITE_HINTS = {0b0011: HINTS[:2], 0b1100: HINTS[2:]}


class ClauseRange(NamedTuple):
    """The consecutive block arguments of one clause: one for each of its operands."""

    op: Op  # the op that has the clause
    keyword: str
    group: str
    indices: range

    def sibling(self, suffix: str) -> str:
        """Returns the name of an attribute that goes with the operands, such as `private_syms`."""
        return self.group.removesuffix("vars") + suffix

    @property
    def label(self) -> str:
        first, last = self.indices[0], self.indices[-1]
        return str(first) if first == last else f"{first}-{last}"


class ClauseEntry(NamedTuple):
    """One operand of a clause that defines block arguments."""

    clause: ClauseRange
    position: int  # within the clause

    @property
    def argument_index(self) -> int:
        return self.clause.indices[self.position]

    @property
    def operand(self) -> Use:
        return Use(self.clause.op, self.clause.op.fields.groups[self.clause.group][self.position])

    def item(self, suffix: str) -> Attribute | None:
        items = self.clause.op.items(self.clause.sibling(suffix))
        return items[self.position] if self.position < len(items) else None


def clause_ranges(op: Op) -> list[ClauseRange]:
    """Returns the ranges of the clauses that `op` has, in order. An `omp.section` has those of its parent."""
    if op.name == "omp.section" and op.parent and op.parent.name == "omp.sections":
        op = op.parent
    definition = op.definition
    if definition is None or not definition.argument_groups:
        return []
    ranges, start, groups = [], 0, op.fields.groups
    for group in definition.argument_groups:
        if group in groups and (size := len(groups[group])):
            ranges.append(ClauseRange(op, definition.operands[group].clause, group, range(start, start + size)))
            start += size
    return ranges


def clause_entries(op: Op) -> list[ClauseEntry]:
    """Returns the entry for each block argument that a clause of `op` defines, in the order of the arguments."""
    return [ClauseEntry(clause, position) for clause in clause_ranges(op) for position in range(len(clause.indices))]


def argument_count(op: Op) -> int:
    """Returns how many entry block arguments the op's clauses define."""
    ranges = clause_ranges(op)
    return ranges[-1].indices.stop if ranges else 0


def entry_of(argument: Value) -> ClauseEntry | None:
    region = argument.block.region
    if argument.op is not None or region is None or argument.block is not region.blocks[0]:
        return None
    clause = next((one for one in clause_ranges(region.op) if argument.index in one.indices), None)
    return ClauseEntry(clause, argument.index - clause.indices.start) if clause else None


def maps_a_descriptor(entry: ClauseEntry) -> bool:
    """Returns whether the operand maps a FIR box. flang then gives the argument the box's type, and not the map's."""
    source = entry.operand.defining_op
    if source is None or source.name != "omp.map.info":
        return False
    # Until `omp-map-info-finalization` has run, the map has only the address in the box.
    if (pointer := source.operand("var_ptr")) and (address := pointer.defining_op) and address.name == "fir.box_addr":
        return True
    held = source.attributes.get(field_name(source, "var_type"))
    return held is not None and entry.operand.op.context.types.parse(held.text).is_box


def arguments_of(op: Op, group: str) -> list[Value]:
    """Returns the block arguments that one clause defines, without any that the region lacks."""
    arguments = op.regions[0].arguments if op.regions else []
    indices = next((clause.indices for clause in clause_ranges(op) if clause.group == group), range(0))
    return arguments[indices.start : indices.stop]


def ranges_in_words(op: Op) -> str:
    return ", ".join(f"{clause.keyword} {clause.label}" for clause in clause_ranges(op))
