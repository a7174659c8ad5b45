"""Colours one segment, by what the model knows of its ops."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache

from omp_acc_grammar.definitions import VERIFIED_DIALECTS
from omp_acc_lsp.ide.colours.lexical import Piece, pieces_of
from omp_acc_lsp.ide.colours.roles import DECLARED, Role, symbol_role
from omp_acc_lsp.ide.colours.words import word_roles
from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.clauses import clause_ranges
from omp_acc_lsp.model.ir import Op, Value
from omp_acc_lsp.syntax.tokens import skip_trivia, symbol_path
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node, RegionNode

_OP_NAME = re.compile(r'"?[A-Za-z_][^\r\n]*').fullmatch


@lru_cache(maxsize=8192)
def _pieces_of_token(token: str) -> Sequence[Piece]:
    return pieces_of(token)


class Painter:
    """Goes through a segment's text once, from its start to its end."""

    def __init__(self, text: str, lookup: Callable[[tuple[str, ...]], Op | None]) -> None:
        """`lookup` finds a symbol in the module around the segment."""
        self._text = text
        self._lookup = lookup
        self._position = 0
        self._argument_roles: dict[Value | None, int] = {}
        self._pieces: list[int] = []

    def paint(self, root: Op | None) -> array[int]:
        """The start, the end and the role of each piece in turn."""
        if root is not None:
            self._op(root)
        self._skip_to(len(self._text))
        return array("I", self._pieces)

    def _skip_to(self, end: int) -> None:
        start = self._position
        if end <= start:
            return
        if not (between := self._text[start:end]).isspace():
            for first, last, role in pieces_of(between):
                self._pieces += start + first, start + last, role
        self._position = end

    def _op(self, op: Op) -> None:
        node, reading = op.node, op.node.reading
        is_directive = op.dialect in VERIFIED_DIALECTS
        roles = word_roles(node, is_directive=is_directive).copy()
        if reading.name_token < len(node.tokens) and _OP_NAME(node.tokens[reading.name_token]):
            roles[reading.name_token] = Role.OP if is_directive else Role.HOST_OP
        for operand, value in zip(reading.operands, op.operands, strict=True):
            roles[operand.token] = self._argument_roles.get(value, Role.VALUE)
        for result in reading.result_names:
            roles[result.token] = Role.VALUE + DECLARED
        if op.regions:
            self._note_arguments(op)
            for region in op.regions:
                roles |= self._declared(region.arguments, node)
        roles |= {each.token: Role.PARAMETER + DECLARED for each in reading.arguments if each.token not in roles}
        self._node(node, roles, op)

    def _note_arguments(self, op: Op) -> None:
        for region in op.regions:
            for block in region.blocks:
                self._argument_roles |= dict.fromkeys(block.arguments, Role.PARAMETER)
        if ranges := clause_ranges(op):
            from_clauses = op.regions[0].arguments[: ranges[-1].indices.stop]
            self._argument_roles |= dict.fromkeys(from_clauses, Role.CLAUSE_ARGUMENT)

    def _declared(self, arguments: Sequence[Value], node: Node) -> dict[int, int]:
        return {value.token: self._argument_roles[value] + DECLARED for value in arguments if value.node is node}

    def _node(self, node: Node, roles: dict[int, int], op: Op) -> None:
        text, pieces, regions = self._text, self._pieces, iter(node.regions)
        self._skip_to(node.start)
        position = self._position
        for index, token in enumerate(node.tokens):
            if token is REGION_TOKEN:
                self._position = position
                self._region(next(regions), op)
                position = self._position
                continue
            start = text.find(token, position, position + len(token) + 1)
            if start < 0:
                self._position, start = position, skip_trivia(text, position)
                self._skip_to(start)
                if not text.startswith(token, start):
                    position = start
                    continue
            position = start + len(token)
            if role := roles.get(index):
                pieces += start, position, role
            elif "@" in token or "sym_name" in token:
                self._with_symbols(token, start, op)
            else:
                for first, last, role in _pieces_of_token(token):
                    pieces += start + first, start + last, role
        self._position = position

    def _region(self, written: RegionNode, op: Op) -> None:
        region = next((region for region in op.regions if region.node is written), None)
        for block in region.blocks if region else ():
            if block.label is not None:
                self._node(block.label, {0: Role.BLOCK + DECLARED} | self._declared(block.arguments, block.label), op)
            for inner in block.ops:
                self._op(inner)
        self._skip_to(written.span.end)

    def _with_symbols(self, token: str, start: int, op: Op) -> None:
        declared = symbols.declared_name_place(op).span.start if symbols.declared_name(op) is not None else None
        path: tuple[str, ...] = ()
        for first, last, spelled in _pieces_of_token(token):
            role = spelled
            if start + first == declared:
                role = symbol_role(op) + DECLARED
            elif spelled == Role.SYMBOL:
                path = (path if token.endswith("::", 0, first) else ()) + symbol_path(token[first:last])
                role = symbol_role(symbols.resolve(path, op, self._lookup))
            self._pieces += start + first, start + last, role
