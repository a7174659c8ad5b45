"""Resolves the names of values and blocks by MLIR's rules.

A name is in scope from its definition to the end of its region, nested regions included, and may not be
defined again there, not even behind an op that is isolated from above. A use of a name that is not in scope
waits for the next definition of it. Dominance and isolation are checked once the name is resolved.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache

from omp_acc_lsp.ir.binding.builder import add_argument
from omp_acc_lsp.ir.core import Block, Op, Region, Use, Value
from omp_acc_lsp.ir.dominance import Dominance
from omp_acc_lsp.ir.unit import LinkErrors
from omp_acc_lsp.syntax.tokens import split_value

_NO_ERRORS = LinkErrors()


class Linker:
    def __init__(self) -> None:
        self._errors = LinkErrors()
        self._scope: dict[str, Value] = {}
        self._hidden: list[Value] = []  # values that a later definition of their name shadows
        self._waiting = self._errors.undefined
        self._open_blocks: set[Block] = set()
        self._unordered: list[Use] = []  # uses that need a dominance check

    def link(self, block: Block) -> LinkErrors:
        self._open_blocks.add(block)
        self._link_ops(block.ops, block)
        return self._finish()

    def _link_ops(self, ops: Sequence[Op], block: Block) -> None:
        scope, waiting, open_blocks, isolated_by = self._scope, self._waiting, self._open_blocks, block.isolated_by
        for op in ops:
            node = op.node
            tokens, layout = node.tokens, node.layout
            if layout.operands:
                operands: list[Value | None] = []
                op.operands = operands
                for token, stated in layout.operands:
                    value = scope.get(tokens[token]) or self._one_of_several(tokens[token])
                    operands.append(value)
                    if value is None:
                        self._note_unresolved(Use(op, len(operands) - 1))
                    elif (stated and stated(tokens) != value.type) or (
                        (defining_block := value.block) is not block
                        and (defining_block not in open_blocks or defining_block.isolated_by is not isolated_by)
                    ):
                        self._check(Use(op, len(operands) - 1), value)
                if not waiting:
                    op.operands = tuple(operands)  # this saves memory; a forward use needs a list to fill in
            if op.regions:
                self._link_regions(op)
            for value in op.results:
                if value.number:
                    continue
                if value.name not in scope and not waiting:
                    scope[value.name] = value
                # With no `=`, these may be operands of an op that has lost its name.
                elif layout.failure and "=" not in tokens and value.name in scope:
                    self._errors.scope_misses.append(op)
                else:
                    self._define(value)
            if layout.miscounts_results:
                self._errors.miscounted_results.append(op)
            elif layout.signature_alias is not None:
                self._check_signature(op)

    def _check_signature(self, op: Op) -> None:
        signature, layout = op.aliased_signature, op.node.layout
        if signature is None or len(signature.inner_texts) != len(layout.operands):
            self._errors.wrong_signatures.append(op)
        elif layout.result_names and len(signature.result_texts) != sum(name.size for name in layout.result_names):
            self._errors.miscounted_results.append(op)

    # ---- Uses

    def _one_of_several(self, spelling: str) -> Value | None:
        name, number = _split(spelling)
        first = self._scope.get(name)
        return first and _result(first, number)

    def _note_unresolved(self, use: Use) -> None:
        name = _split(use.spelling)[0]
        self._errors.scope_misses.append(use.op)
        if name in self._scope:
            self._note_if_missing(use, self._scope[name])
        elif not _may_define_operands(use.op):
            self._waiting.setdefault(name, []).append(use)

    def _note_if_missing(self, use: Use, first: Value) -> None:
        if _split(use.spelling)[1] >= first.size and first.node.layout.failure is None:
            self._errors.missing_results.append((use, first))

    def _check(self, use: Use, value: Value, *, is_forward: bool = False) -> None:
        stated = use.stated_type
        if stated and value.type and stated != value.type:
            self._errors.other_type_text.append(use)
        if is_forward or value.block not in self._open_blocks:
            self._unordered.append(use)
        elif value.block.isolated_by is not use.op.block.isolated_by:
            self._note_isolation(use)

    def _note_isolation(self, use: Use) -> None:
        if boundary := use.op.block.isolated_by:
            self._errors.across_isolation.append((use, boundary))

    # ---- Definitions

    def _define(self, value: Value) -> None:
        if hidden := self._scope.get(value.name):
            self._hidden.append(hidden)
            self._errors.scope_misses.append(value.owner)
            if not _may_shadow(value, hidden):
                self._errors.redefined.append((value, hidden))
        self._scope[value.name] = value
        for use in self._waiting.pop(value.name, ()):
            assert isinstance(use.op.operands, list)
            if linked := _result(value, _split(use.spelling)[1]):
                use.op.operands[use.position] = linked
                self._check(use, linked, is_forward=True)
            else:
                self._note_if_missing(use, value)

    def _leave(self, names: int, hidden: int) -> None:
        """Restores the scope to when it had `names` names, of which `hidden` were shadowed."""
        scope = self._scope
        while len(self._hidden) > hidden:
            value = self._hidden.pop()
            scope[value.name] = value
        for _ in range(len(scope) - names):
            scope.popitem()

    # ---- Regions

    def _link_regions(self, op: Op) -> None:
        before = len(self._scope), len(self._hidden)
        guessed = self._guess_arguments(op) if op.node.layout.is_opaque else []
        for region in op.regions:
            outside = len(self._scope), len(self._hidden)
            for block in region.blocks:
                self._open_blocks.add(block)
                for argument in block.arguments[len(guessed) :] if guessed else block.arguments:
                    self._define(argument)
                guessed = []
                self._link_ops(block.ops, block)
                self._open_blocks.remove(block)
            self._link_blocks(region)
            self._leave(*outside)
        self._leave(*before)

    def _guess_arguments(self, op: Op) -> list[Value]:
        """Takes each name that is not in scope to be a block argument of an op whose syntax is unknown."""
        region = op.regions[0]
        isolated_by = op if op.has_trait("IsIsolatedFromAbove") else op.block.isolated_by
        entry = region.blocks[0] if region.blocks else Block(region, isolated_by=isolated_by)
        labelled, entry.arguments = [argument for argument in entry.arguments if argument.node is not op.node], []
        for use in op.uses:
            if use.value is None and _split(use.spelling)[0] not in self._scope:
                self._define(add_argument(entry, op.node, op.node.layout.operands[use.position].token, None))
        guessed, entry.arguments = entry.arguments, entry.arguments + labelled
        for index, argument in enumerate(entry.arguments):
            argument.index = index
        if not region.node.blocks:
            region.blocks = [entry] if guessed else []
        return guessed

    def _link_blocks(self, region: Region) -> None:
        by_name: dict[str, Block] = {}
        for block in region.blocks:
            if block.label is None:
                continue
            if block.has_label_after_arguments:
                self._errors.labels_after_arguments.append(block)
            if by_name.setdefault(block.label.tokens[0], block) is not block:
                self._errors.redefined_blocks.append((block, by_name[block.label.tokens[0]]))
        for block in region.blocks:
            block.successors.clear()
            for op in block.ops:
                for token in op.node.layout.successors:
                    successor = by_name.get(op.node.tokens[token])
                    if successor is None:
                        self._errors.undefined_blocks.append((op, token))
                    elif successor is region.blocks[0]:
                        self._errors.branches_to_entry.append((op, token))
                    else:
                        block.successors.append(successor)

    # ---- Dominance

    def _finish(self) -> LinkErrors:
        dominance = cache(Dominance) if self._unordered else Dominance
        for use in self._unordered:
            value = use.value
            assert value is not None
            region = value.block.region
            user = next((op for op in (use.op, *use.op.ancestors()) if op.block.region is region), None)
            if user is None or (region and not _is_dominated(user, value, dominance(region))):
                if not use.op.block.region or dominance(use.op.block.region).is_reachable(use.op.block):
                    self._errors.not_dominated.append(use)
            elif value.block.isolated_by is not use.op.block.isolated_by:
                self._note_isolation(use)
        for name, uses in list(self._waiting.items()):
            # What looks like a use in an op with a syntax error may have been meant as a definition.
            if any(use.op.is_erroneous for use in uses):
                del self._waiting[name]
        return self._errors or _NO_ERRORS


@lru_cache(4096)
def _split(spelling: str) -> tuple[str, int]:
    name, number = split_value(spelling)
    return name, int(number.lstrip("0")[:9] or 0)


def _result(first: Value, number: int) -> Value | None:
    """Returns the result that `%first#number` refers to."""
    if not number:
        return first
    results = first.op.results if first.op and number < first.size else ()
    found = results[first.index + number] if first.index + number < len(results) else None
    return found if found and found.token == first.token else None


def _may_define_operands(op: Op) -> bool:
    """Returns whether the op's syntax is unknown, and it has a region or may be a function with no body."""
    if not op.node.layout.is_opaque:
        return False
    is_in_module = op.parent is None or op.parent.definition is None
    return bool(op.node.regions) or (is_in_module and any(token[0] == "@" for token in op.node.tokens))


def _is_dominated(user: Op, value: Value, dominance: Dominance) -> bool:
    """Returns whether `value` dominates `user`, which is in the same region but does not follow it in one block."""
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
    return hidden.node.layout.is_opaque and hidden.op is None
