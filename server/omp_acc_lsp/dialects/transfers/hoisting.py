"""Finds the transfers that a loop repeats, and that one data region around the loop could replace."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.fir_types import is_box_address
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, is_address, type_of
from omp_acc_lsp.dialects.transfers.constructs import ROLES, SEQUENTIAL_LOOPS, STRUCTURED, Role
from omp_acc_lsp.dialects.transfers.contents import Access
from omp_acc_lsp.dialects.transfers.items import Item, Kind
from omp_acc_lsp.dialects.transfers.presence import Transfer, Transfers
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.dominance import reachable_from

_DESCRIPTIONS = ("omp.map.info", "acc.copyout", "acc.update_host", "acc.reduction")
_SPECIAL = frozenset({"always_to", "always_from", "present", "delete"})
_ASYNCHRONOUS = ("nowait", "asyncOnly", "asyncOperands")


def loop_around(construct: Op) -> set[Op]:
    """Returns the ops of the nearest sequential loop, unless something else than a data region lies between."""
    for op in (construct, *construct.ancestors()):
        if op is not construct and ROLES.get(op.name) is not Role.REGION:
            return set(op.walk()) - {op} if op.name in SEQUENTIAL_LOOPS else set()
        if op.block.successors and op.block in (later := reachable_from(op.block)):
            cycle = {op.block}
            while more := {block for block in later - cycle if not cycle.isdisjoint(block.successors)}:
                cycle |= more
            return {inner for block in cycle for outer in block.ops for inner in outer.walk()}
    return set()


def hoistable(construct: Op, loop: set[Op], transfers: Transfers) -> Iterator[Transfer]:
    for transfer in transfers.of.get(construct, ()):
        holders = {one.op for case in transfer.before for one in case}
        is_moved = (transfer.to_device or transfer.from_device) and holders <= {transfers.function}
        if is_moved and transfer.item.kind is Kind.MAPPED and _Candidate(transfer.item, loop, transfers).is_hoistable():
            yield transfer


class _Candidate:
    def __init__(self, item: Item, loop: set[Op], transfers: Transfers) -> None:
        self._item, self._loop, self._transfers = item, loop, transfers
        self._contents = transfers.evaluator.contents
        variable = item.variable.value
        self._addresses = {item.storage.address, *([self._contents.addresses.of(variable)] if variable else [])}
        self._invariant: dict[Value, bool] = {}

    def is_hoistable(self) -> bool:
        item, contents = self._item, self._contents
        operands = [item.variable.value] if item.source.name in ROLES else list(item.source.operands)
        if item.remarks or not all(self._is_invariant(value) for value in operands):
            return False
        if any(op.is_erroneous or (op.dialect in ("omp", "acc") and not op.is_readable) for op in self._loop):
            return False
        address = item.storage.address
        # The caller may have passed a global, which a callee can name.
        is_foreign = self._may_alias(address) or (isinstance(address.root, Value) and address.root.op is None)
        if any(memory.is_user_call(op) and (is_foreign or contents.can_reach(op, address)) for op in self._loop):
            return False
        accesses = [one for some in contents.accesses.values() for one in some if one.use.op in self._loop]
        accesses = [one for one in accesses if self._touches(one)]
        if any(contents.graph.is_on_host(one.use.op) for one in accesses):
            return False
        writers = {outer for one in accesses if one.may_write for outer in one.use.op.ancestors()}
        constructs = (op for op in self._transfers.of if op in self._loop)
        return all(self._allows(op, one, op in writers) for op in constructs for one in self._transfers.of[op])

    def _allows(self, construct: Op, other: Transfer, is_written: bool) -> bool:
        """Returns whether another map in the loop would compute the same if the data stayed on the device."""
        if not self._may_overlap(other.item.storage.address):
            return True
        is_plain = ROLES[construct.name] in STRUCTURED and self._transfers.runs(construct)
        is_plain = is_plain and not any(name in construct.attributes or construct.group(name) for name in _ASYNCHRONOUS)
        if not is_plain or other.item.kind is not Kind.MAPPED or other.item.storage != self._item.storage:
            return False
        if other.is_present and any(one.op in self._loop for case in other.before for one in case):
            return not other.item.flags & {"always_to", "always_from"}  # a data region in the loop decides
        # What a kernel writes and does not copy back is lost today, and would then be seen by the next one.
        return not other.item.flags & _SPECIAL and (other.from_device or not is_written)

    def _touches(self, access: Access) -> bool:
        op = access.use.op
        if op.name in _DESCRIPTIONS or not self._may_overlap(access.address):
            return False
        if op.name == "fir.load" and op.results and is_address(op.results[0]):
            return False  # it reads a descriptor
        target = access.use.value
        is_for_map = op.name == "fir.store" and target is not None and is_box_address(type_of(target))
        return not (is_for_map and self._contents.addresses.is_temporary(access.address))

    def _may_overlap(self, address: Address) -> bool:
        if not all(map(address.is_apart_from, self._addresses)):
            return True
        own = self._item.storage.address
        return any(
            self._may_alias(one) and (self._may_alias(other) or self._can_be_target(other))
            for one, other in ((own, address), (address, own))
        )

    def _can_be_target(self, address: Address) -> bool:
        declared = self._contents.addresses.declared.get(address.root)
        if declared and declared.op and declared.op.name in memory.DECLARES:
            return any("var_attrs" in token and "target" in token for token in declared.op.node.tokens)
        return self._contents.has_escaped(address) or not address.is_on_stack

    def _may_alias(self, address: Address) -> bool:
        """Returns whether the address may lead into another variable. Fortran forbids that, except for pointers."""
        root, declared = address.root, self._contents.addresses.declared.get(address.root)
        if declared and type_of(declared).dialect == "fir":
            has_pointer = POINTEE in address.path and any(one.name == "!fir.ptr" for one in type_of(declared).walk())
            is_variable = isinstance(root, str) or root.op is None or root.op.name in memory.ALLOCATIONS
            is_dummy_target = isinstance(root, Value) and root.op is None and self._can_be_target(address)
            return has_pointer or is_dummy_target or not is_variable
        if isinstance(root, str) or (root.op and root.op.name in memory.ALLOCATIONS):
            return POINTEE in address.path
        after = root.node.tokens[root.token + 3 : root.token + 4] if root.op is None else ()
        return POINTEE in address.path or not any("llvm.noalias" in token for token in after)

    def _is_invariant(self, value: Value | None, depth: int = 0) -> bool:
        if value is None or depth > 64:
            return False
        if value not in self._invariant:
            self._invariant[value] = False  # this ends a cycle
            op = value.op
            if op is None:
                self._invariant[value] = self._loop.isdisjoint(value.block.ops[:1])
            else:
                self._invariant[value] = op not in self._loop or (
                    self._is_pure(op) and all(self._is_invariant(one, depth + 1) for one in op.operands)
                )
        return self._invariant[value]

    def _is_pure(self, op: Op) -> bool:
        if op.name in memory.LOADS and op.operands and op.operands[0]:
            return self._loop.isdisjoint(self._contents.writers(self._contents.addresses.of(op.operands[0])))
        return op.definition is not None and not op.regions and not memory.has_side_effect(op)
