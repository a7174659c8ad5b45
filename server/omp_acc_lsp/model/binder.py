"""Builds the model of ops from their syntax, and resolves values and blocks by MLIR's rules.

A name is in scope from its definition to the end of its region, nested regions included, and may not be
defined again there, not even behind an op that is isolated from above. A use of a name that is not in scope
waits for the next definition of it. Dominance and isolation are checked once the name is resolved.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from omp_acc_lsp.model.dominance import Dominance
from omp_acc_lsp.model.fields import Context
from omp_acc_lsp.model.ir import Block, Op, Region, Use, Value
from omp_acc_lsp.model.unit import ScopeFaults, Unit
from omp_acc_lsp.syntax.tree import Node, Segment


def bind(segments: Sequence[Segment], context: Context) -> Unit:
    binder = _Binder(context)
    block = Block(None)
    for segment in segments:
        binder.add_ops([segment.node] if segment.node else [], segment, block, [])
    return Unit(context, block.ops, binder.ops, binder.finish())


class _Binder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._faults = ScopeFaults()
        self._scope: dict[str, Value] = {}
        self._waiting = self._faults.undefined
        self._open_blocks: set[Block] = set()
        self._unordered: list[Use] = []  # whose definition is not simply earlier in a block around them
        self.ops: list[Op] = []

    def add_ops(
        self, nodes: Sequence[Node], segment: Segment, block: Block, defined: list[tuple[str, Value | None]]
    ) -> None:
        """`defined` gathers the names that the region defines, each with the value that it hides."""
        context, lookup = self._context, self._scope.get
        self._open_blocks.add(block)
        for node in nodes:
            op = Op(node.name, node, segment, context, block)
            block.ops.append(op)
            self.ops.append(op)
            tokens, reading = node.tokens, node.reading
            if reading.operands:
                operands: list[Value | None] = []
                op.operands = operands
                for token, stated in reading.operands:
                    value = lookup(tokens[token])
                    operands.append(value)
                    if value is None:
                        self._resolve(Use(op, len(operands) - 1))
                    elif value.block is not block or (stated and stated(tokens) != value.type):
                        self._check(Use(op, len(operands) - 1), value)
            if node.regions:
                self._add_regions(op)
            if reading.result_names:
                self._add_results(op, defined)
        self._open_blocks.remove(block)

    # ---- Uses

    def _resolve(self, use: Use) -> None:
        name = use.spelling.partition("#")[0]
        if name in self._scope:
            if value := self._link(use, self._scope[name]):
                self._check(use, value)
        elif not _may_define_operands(use.op):
            self._waiting.setdefault(name, []).append(use)

    def _link(self, use: Use, first: Value) -> Value | None:
        number = int(use.spelling.partition("#")[2][:9] or 0)
        if number >= first.size:
            if first.node.reading.failure is None:
                self._faults.missing_results.append((use, first))
            return None
        value = first.op.results[first.index + number] if first.op else first
        assert isinstance(use.op.operands, list)
        use.op.operands[use.position] = value
        return value

    def _check(self, use: Use, value: Value, *, is_forward: bool = False) -> None:
        stated = use.stated_type
        if stated and value.type and stated != value.type:
            self._faults.respelled.append(use)
        if is_forward or value.block not in self._open_blocks:
            self._unordered.append(use)
        elif value.block.isolated_by is not use.op.block.isolated_by:
            self._note_isolation(use)

    def _note_isolation(self, use: Use) -> None:
        if boundary := use.op.block.isolated_by:
            self._faults.across_isolation.append((use, boundary))

    # ---- Definitions

    def _define(self, value: Value, defined: list[tuple[str, Value | None]]) -> None:
        name = value.name
        hidden = self._scope.get(name)
        if hidden is not None and not _may_shadow(value, hidden):
            self._faults.redefined.append((value, hidden))
        self._scope[name] = value
        defined.append((name, hidden))
        if name in self._waiting:
            for use in self._waiting.pop(name):
                if linked := self._link(use, value):
                    self._check(use, linked, is_forward=True)

    def _add_results(self, op: Op, defined: list[tuple[str, Value | None]]) -> None:
        node, block = op.node, op.block
        tokens, names, sources = node.tokens, node.reading.result_names, node.reading.result_types
        count = names[0].size if len(names) == 1 else sum(name.size for name in names)
        if sources is not None and len(sources) != count:
            self._faults.miscounted_results.append(op)
            sources = None
        results: list[Value] = []
        op.results = results
        for token, size in names:
            for number in range(size):
                source = sources and sources[len(results)]
                type_ = source(tokens) if source else None
                results.append(Value(tokens[token], type_, block, op, len(results), node, token, size, number))
            # With no `=`, these may be operands of an op that has lost its name.
            if not (node.reading.failure and "=" not in tokens and tokens[token] in self._scope):
                self._define(results[-size], defined)

    def _add_argument(self, block: Block, node: Node, token: int, type_: str | None) -> Value:
        argument = Value(node.tokens[token], type_, block, None, len(block.arguments), node, token)
        block.arguments.append(argument)
        return argument

    # ---- Regions

    def _add_regions(self, op: Op) -> None:
        node, reading, definition = op.node, op.node.reading, op.definition
        names = list(definition.regions) if definition and reading.is_generic else reading.regions
        written = [
            (number, Region(op, region, names[number] if number < len(names) else "?"))
            for number, region in enumerate(node.regions)
            if reading.regions[number]
        ]
        op.regions = [region for _, region in written]
        isolated_by = op if op.has_trait("IsIsolatedFromAbove") else op.block.isolated_by
        guessed: list[tuple[str, Value | None]] = []
        for number, region in written:
            entry = Block(region, isolated_by=isolated_by)
            defined: list[tuple[str, Value | None]] = []
            for argument in reading.arguments:
                if argument.region == number:
                    type_ = argument.type and argument.type(node.tokens)
                    self._define(self._add_argument(entry, node, argument.token, type_), defined)
            if reading.is_opaque and region is op.regions[0]:
                self._guess_arguments(op, entry, guessed)
            self._add_blocks(region, entry, defined)
            self._leave(defined)
        self._leave(guessed)

    def _guess_arguments(self, op: Op, entry: Block, defined: list[tuple[str, Value | None]]) -> None:
        """In an op whose syntax is unknown, a name that is not in scope is taken to be defined by it."""
        for use in op.uses:
            if use.value is None and use.spelling.partition("#")[0] not in self._scope:
                token = op.node.reading.operands[use.position].token
                self._define(self._add_argument(entry, op.node, token, None), defined)

    def _add_blocks(self, region: Region, entry: Block, defined: list[tuple[str, Value | None]]) -> None:
        by_name: dict[str, Block] = {}
        for label, nodes in region.node.blocks:
            block = Block(region, isolated_by=entry.isolated_by) if region.blocks else entry
            region.blocks.append(block)
            if label is not None:
                block.label = label
                if block.arguments and not region.op.node.reading.is_opaque:
                    self._faults.labels_after_arguments.append(block)
                if by_name.setdefault(label.tokens[0], block) is not block:
                    self._faults.redefined_blocks.append((block, by_name[label.tokens[0]]))
                # A label that could not be read lists its arguments as operands.
                for token, source in [(a.token, a.type) for a in label.reading.arguments] or label.reading.operands:
                    self._define(self._add_argument(block, label, token, source and source(label.tokens)), defined)
            self.add_ops(nodes, region.op.segment, block, defined)
        if entry.arguments and not region.blocks:
            region.blocks.append(entry)
        for block in region.blocks:
            for op in block.ops:
                if op.node.reading.successors:
                    self._add_successors(op, by_name, entry)

    def _add_successors(self, op: Op, by_name: dict[str, Block], entry: Block) -> None:
        for token in op.node.reading.successors:
            successor = by_name.get(op.node.tokens[token])
            if successor is None:
                self._faults.undefined_blocks.append((op, token))
            elif successor is entry:
                self._faults.branches_to_entry.append((op, token))
            else:
                op.block.successors.append(successor)

    def _leave(self, defined: list[tuple[str, Value | None]]) -> None:
        for name, hidden in reversed(defined):
            if hidden is None:
                del self._scope[name]
            else:
                self._scope[name] = hidden

    # ---- Dominance

    def finish(self) -> ScopeFaults:
        dominance = cache(Dominance)
        for use in self._unordered:
            value = use.value
            assert value is not None
            region = value.block.region
            user = next((op for op in (use.op, *use.op.ancestors()) if op.block.region is region), None)
            if user is None or (region and not _is_dominated(user, value, dominance(region))):
                if not use.op.block.region or dominance(use.op.block.region).is_reachable(use.op.block):
                    self._faults.not_dominated.append(use)
            elif value.block.isolated_by is not use.op.block.isolated_by:
                self._note_isolation(use)
        for name, uses in list(self._waiting.items()):
            # What looks like a use in an op with a slip may have been meant as a definition.
            if any(use.op.is_debris for use in uses):
                del self._waiting[name]
        return self._faults


def _may_define_operands(op: Op) -> bool:
    """Whether the op's syntax is unknown, and it has a region or may be a function with no body."""
    if not op.node.reading.is_opaque:
        return False
    is_in_module = op.parent is None or op.parent.definition is None
    return bool(op.node.regions) or (is_in_module and any(token[0] == "@" for token in op.node.tokens))


def _is_dominated(user: Op, value: Value, dominance: Dominance) -> bool:
    """`user` is in the same region as `value`, and is not simply after it in one block."""
    if user.block is not value.block:
        return dominance.dominates(value.block, user.block)
    region = user.block.region
    assert region is not None
    # The one block of an unknown op may be a graph, where order does not matter.
    return len(region.blocks) == 1 and (region.op.definition is None or region.op.has_trait("HasOnlyGraphRegion"))


def _may_shadow(value: Value, hidden: Value) -> bool:
    """The custom syntax of an op that we do not know may start a new scope for names."""
    owner = value.block.parent
    for op in (owner, *owner.ancestors()) if owner else ():
        if op is hidden.block.parent:
            break
        if op.definition is None and not op.is_generic:
            return True
    return hidden.node.reading.is_opaque and hidden.op is None
