"""Parses an op of an LLVM that is newer than the table, and so may have clauses that the table lacks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import AttributeSlot, Definition
from omp_acc_grammar.table import Table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.interpreter import Interpreter
from omp_acc_lsp.syntax.formats.layout import Argument, AttributePart, Clause, Operand, OpLayout, Tokens
from omp_acc_lsp.syntax.parser.lines import BARE_OPS

# This is the group of the block arguments that an unknown clause defines.
_UNKNOWN_GROUP = "?"


def unknown_clauses(definition: Definition, kinds: Sequence[str], clauses: Sequence[Clause]) -> list[Clause]:
    """Returns the clauses whose keyword is nowhere in the op's syntax, and which can be skipped."""
    known = {element.text for element in el.walk(definition.syntax or ()) if isinstance(element, el.Literal)}

    def can_be_skipped(clause: Clause) -> bool:
        inside = kinds[slice(*clause.tokens)]
        # In `%a = %b`, nothing tells whether `%a` is used or defined.
        is_ambiguous = bool(definition.regions) and (t.VALUE, "=") in pairwise(inside)
        is_op_name = "." in clause.keyword or clause.keyword in BARE_OPS
        return not (is_ambiguous or is_op_name or t.REGION in inside or t.EMPTY_BRACES in inside or t.JUNK in inside)

    return [
        clause
        for clause in clauses
        if clause.keyword not in known
        and (definition.is_omp_or_acc or clause.keyword in definition.attributes)
        and can_be_skipped(clause)
    ]


class SkippingInterpreter(Interpreter):
    """Skips the `unknown` clauses wherever they come between two elements of the syntax.

    LLVM is moving attributes out of the dictionary into clauses of the same name, as in `name("p")`. Such a clause
    is read as that attribute.
    """

    def __init__(
        self, table: Table, definition: Definition, kinds: Sequence[str], layout: OpLayout, unknown: Sequence[Clause]
    ) -> None:
        super().__init__(table, definition, kinds, layout, layout.name_token + 1)
        self._unknown = {clause.tokens.first: clause for clause in unknown}

    def read(self, *, allows_type_without_operand: bool = False) -> None:
        self._skip_unknown()
        super().read(allows_type_without_operand=allows_type_without_operand)
        # Their position is unknown, and at the end they leave the other arguments where their clauses expect them.
        self._layout.arguments.sort(key=lambda argument: argument.group == _UNKNOWN_GROUP)

    def _element(self, element: el.Element) -> bool:
        was_read = super()._element(element)
        if was_read:
            self._skip_unknown()
        return was_read

    def _skip_unknown(self) -> None:
        while clause := self._unknown.get(self.position):
            self._layout.newer_clauses.append(clause)
            slot = self._definition.attributes.get(clause.keyword)
            if slot and not slot.clause and (part := self._as_attribute(clause, slot)):
                self._add_attribute(slot.name, part)
            while self.position < clause.tokens.stop:
                self._note_value()
                self.advance()

    def _as_attribute(self, clause: Clause, slot: AttributeSlot) -> AttributePart | None:
        first, stop = clause.tokens
        if stop == first + 1 and slot.kind == "unit":
            return AttributePart(Tokens(stop, stop), "short", is_item=False)
        if stop == first + 1 and (slot.detail, slot.depth) == ("acc.device_type", 1):
            return AttributePart(clause.tokens, "implied", is_item=True, implied="#acc.device_type<none>")
        if stop != first + 4 or slot.depth:
            return None
        kind, value = self.kinds[first + 2], Tokens(first + 2, first + 3)
        if slot.kind == "dialect" and (enum := self._table.attributes.get(slot.detail)) and kind in enum.cases:
            return AttributePart(value, "case", is_item=False)
        if slot.kind == "dense" and kind == "array<>":
            return AttributePart(value, "full", is_item=False)
        fits = {"string": kind == t.STRING, "bool": kind in ("true", "false"), "integer": t.is_number(kind)}
        return AttributePart(value, "short", is_item=False) if fits.get(slot.kind) else None

    def _note_value(self) -> None:
        if self.next != t.VALUE:
            return
        if self._definition.argument_groups and self.kinds[self.position - 2 : self.position] == (t.VALUE, "->"):
            self._layout.arguments.append(Argument(self.position, 0, _UNKNOWN_GROUP))
        else:
            self._layout.operands.append(Operand(self.position))
