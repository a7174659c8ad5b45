"""Computes the semantic tokens of one segment from what the IR knows of its ops."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, MutableMapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_lsp.dialects.omp.clauses import clause_ranges
from omp_acc_lsp.ide.semantic_tokens.lexical import Piece, pieces_of
from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role, symbol_role
from omp_acc_lsp.ide.semantic_tokens.runs import Statement, is_split, node_of, runs, statements
from omp_acc_lsp.ide.semantic_tokens.words import word_roles
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op, Region, Value
from omp_acc_lsp.syntax.tokens import skip_trivia, symbol_path, without_trivia
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node, RegionNode
from omp_acc_lsp.text.spans import Span

Lookup: TypeAlias = Callable[[tuple[str, ...]], Op | None]

_OP_NAME = re.compile(r'"?[A-Za-z_][^\r\n]*').fullmatch


@lru_cache(maxsize=8192)
def _pieces_of_token(token: str) -> Sequence[Piece]:
    return pieces_of(token)


class Run(NamedTuple):
    """Some statements of a large op. Their tokens are computed only when they are requested."""

    owner: Op
    span: Span
    statements: Sequence[Statement]
    argument_roles: MutableMapping[Value | None, int]  # the roles of the block arguments of the large ops around it

    def cache_key(self, ops: Sequence[Op]) -> Hashable:
        """Returns all that its tokens depend on, besides its text and its symbols. `ops` are those of its segment."""
        first, stop = (bisect_left(ops, offset, key=lambda op: op.node.start) for offset in self.span)
        own, outer = ops[first:stop], self.argument_roles
        operands = [value and value.op is None and outer.get(value, -1) for op in own for value in op.operands]
        labels = [outer[value] for each in self.statements if not isinstance(each, Op) for value in each.arguments]
        return self.owner.context, self.owner.name, *[op.node.layout for op in own], *operands, *labels

    def classify(self, lookup: Lookup) -> array[int]:
        return Classifier(self.owner.segment.text, lookup).classify_run(self)


class Classifier:
    """Classifies a segment's text in one pass, from its start to its end."""

    def __init__(self, text: str, lookup: Lookup) -> None:
        """`lookup` finds a symbol in the module around the segment."""
        self._text = text
        self._lookup = lookup
        self._position = 0
        self._argument_roles: MutableMapping[Value | None, int] = {}
        self._pieces: list[int] = []
        self._parts: list[tuple[Span, Run | array[int]]] | None = None  # set while runs are being left out

    def classify(self, root: Op | None) -> array[int]:
        """Returns the start, the end and the role of each piece in turn."""
        if root is not None:
            self._op(root)
        self._skip_to(len(self._text))
        return array("I", self._pieces)

    def classify_around_runs(self, root: Op) -> list[tuple[Span, Run | array[int]]]:
        """Returns the parts of the text in order. Each is a run, or pieces that count from the start of that part."""
        parts = self._parts = []
        self._op(root)
        self._skip_to(len(self._text))
        self._end_part(parts)
        return parts

    def classify_run(self, run: Run) -> array[int]:
        self._position, self._argument_roles = run.span.start, ChainMap({}, run.argument_roles)
        self._statements(run.statements, run.owner)
        return self._taken(run.span.start)

    def _taken(self, start: int) -> array[int]:
        pieces = array("I", [number - start * (index % 3 < 2) for index, number in enumerate(self._pieces)])
        self._pieces.clear()
        return pieces

    def _end_part(self, parts: list[tuple[Span, Run | array[int]]]) -> None:
        start = parts[-1][0].end if parts else 0
        if start < self._position:
            parts.append((Span(start, self._position), self._taken(start)))

    def _skip_to(self, end: int) -> None:
        start = self._position
        if end <= start:
            return
        if not (between := self._text[start:end]).isspace():
            for first, last, role in pieces_of(between):
                self._pieces += start + first, start + last, role
        self._position = end

    def _op(self, op: Op) -> None:
        node, layout = op.node, op.node.layout
        is_directive = op.dialect in OMP_AND_ACC
        roles = word_roles(node, is_directive=is_directive).copy()
        if layout.name_token < len(node.tokens) and _OP_NAME(node.tokens[layout.name_token]):
            # A terminator is not a directive in the source, and should not be highlighted like one.
            own_role = Role.CLAUSE if is_directive and op.has_trait("IsTerminator") else Role.OP
            roles[layout.name_token] = own_role if is_directive else Role.HOST_OP
        for operand, value in zip(layout.operands, op.operands, strict=True):
            roles[operand.token] = self._argument_roles.get(value, Role.VALUE)
        for result in layout.result_names:
            roles[result.token] = Role.VALUE + DECLARED
        if op.regions:
            self._note_arguments(op)
            for region in op.regions:
                roles |= self._declared(region.arguments, node)
        roles |= {each.token: Role.PARAMETER + DECLARED for each in layout.arguments if each.token not in roles}
        self._node(node, roles, op)

    def _note_arguments(self, op: Op) -> None:
        for region in op.regions:
            for block in region.blocks:
                self._argument_roles.update(dict.fromkeys(block.arguments, Role.PARAMETER))
        if ranges := clause_ranges(op):
            from_clauses = op.regions[0].arguments[: ranges[-1].indices.stop]
            self._argument_roles.update(dict.fromkeys(from_clauses, Role.CLAUSE_ARGUMENT))

    def _declared(self, arguments: Sequence[Value], node: Node) -> dict[int, int]:
        return {value.token: self._argument_roles[value] + DECLARED for value in arguments if value.node is node}

    def _node(self, node: Node, roles: dict[int, int], op: Op) -> None:
        text, pieces, regions = self._text, self._pieces, iter(node.regions)
        bound = {id(region.node): region for region in op.regions} if node.regions else {}
        self._skip_to(node.start)
        position = self._position
        for index, token in enumerate(node.tokens):
            if token is REGION_TOKEN:
                self._position = position
                written = next(regions)
                self._region(written, bound.get(id(written)), op)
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

    def _region(self, written: RegionNode, region: Region | None, op: Op) -> None:
        if region and self._parts is not None:
            for run in runs(region):
                if is_split(run[0]):
                    self._statements(run, op)
                    continue
                self._end_part(self._parts)
                span = Span(self._position, max(node_of(run[-1]).end, self._position))
                self._parts.append((span, Run(op, span, run, self._argument_roles)))
                self._position = span.end
        elif region:
            self._statements(statements(region), op)
        self._skip_to(written.span.end)

    def _statements(self, run: Iterable[Statement], owner: Op) -> None:
        for statement in run:
            if isinstance(statement, Op):
                self._op(statement)
            else:
                label = node_of(statement)
                self._node(label, {0: Role.BLOCK + DECLARED} | self._declared(statement.arguments, label), owner)

    def _with_symbols(self, token: str, start: int, op: Op) -> None:
        declared = symbols.declared_name_place(op).span.start if symbols.declared_name(op) is not None else None
        path: tuple[str, ...] = ()
        previous_end = 0
        for first, last, lexical_role in _pieces_of_token(token):
            role = lexical_role
            if start + first == declared:
                role = symbol_role(op) + DECLARED
            elif lexical_role == Role.SYMBOL:
                goes_on = without_trivia(token[previous_end:first]) == "::"
                path, previous_end = (path if goes_on else ()) + symbol_path(token[first:last]), last
                role = symbol_role(symbols.resolve(path, op, self._lookup))
            self._pieces += start + first, start + last, role
