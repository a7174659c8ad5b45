"""Finds the transfers that a loop repeats, and that one data region around the loop could replace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from omp_acc_lsp.dialects.acc.data_ops import is_data_op
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.fir_types import is_box_address
from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.dialects.host.source_names import passed_by
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, Address, is_address, type_of
from omp_acc_lsp.dialects.transfers.calls import selects_device
from omp_acc_lsp.dialects.transfers.constructs import ROLES, STRUCTURED
from omp_acc_lsp.dialects.transfers.contents import Access, Contents
from omp_acc_lsp.dialects.transfers.items import Item, Kind, Storage
from omp_acc_lsp.dialects.transfers.presence import Transfer, Transfers
from omp_acc_lsp.ir.core import Op, Value

_DESCRIPTIONS = ("omp.map.info", "acc.copyout", "acc.update_host", "acc.reduction")
_SPECIAL = frozenset({"always_to", "always_from", "present", "delete", "zero"})
_UNMAPPED_GROUPS = ("private_vars", "use_device_addr_vars", "use_device_ptr_vars")
_ASYNCHRONOUS = ("nowait", "asyncOnly", "asyncOperands")


class Loop:
    """What a loop has that can prevent hoisting. It is collected once for all the constructs in the loop."""

    def __init__(self, body: Iterable[Op], transfers: Transfers) -> None:
        self.ops = {op for outer in body for op in outer.walk()}
        self.transfers = transfers
        self.calls = [op for op in self.ops if memory.is_user_call(op)]
        directives = [op for op in self.ops if op.dialect in ("omp", "acc")]
        self._is_opaque = any(op.is_erroneous or selects_device(op) or _uses_table(op) for op in self.ops)
        self._is_opaque |= not all(op.is_readable for op in directives)
        self.constructs = [op for op in directives if op in transfers.of]
        self.accesses: dict[Address, list[Access]] = defaultdict(list)
        contents = transfers.evaluator.contents
        accesses = [one for op in self.ops for one in contents.accesses_by_op.get(op, ()) if _is_to_data(one, contents)]
        for op in () if self._is_opaque else filter(contents.graph.is_on_host, directives):
            accesses += _unmapped_accesses(op, contents)
        for access in accesses:
            self.accesses[access.address].append(access)
        self.aliasing: dict[Address, tuple[bool, bool]] = {}  # whether each may be a pointer, and a pointer's target
        self._invariant: dict[Value, bool] = {}
        self._verdicts: dict[tuple[Storage, Address | None], bool] = {}

    def hoistable(self, construct: Op) -> Iterator[Transfer]:
        for transfer in () if self._is_opaque else self.transfers.of.get(construct, ()):
            item, holders = transfer.item, {one.op for case in transfer.before for one in case}
            is_moved = (transfer.to_device or transfer.from_device) and holders <= {self.transfers.function}
            if is_moved and item.kind is Kind.MAPPED and not item.remarks and self._can_stay(item, construct):
                yield transfer

    def _can_stay(self, item: Item, construct: Op) -> bool:
        variable = item.variable.value
        operands = [variable] if item.source.name in ROLES else list(item.source.operands)
        if not all(map(self._is_invariant, operands + [use.value for use in construct.group("device")])):
            return False
        key = item.storage, self.transfers.evaluator.addresses.of(variable) if variable else None
        if key not in self._verdicts:
            self._verdicts[key] = _Candidate(*key, self).can_stay_on_device()
        return self._verdicts[key]

    def _is_invariant(self, value: Value | None, depth: int = 0) -> bool:
        if value is None or depth > 64:
            return False
        if value not in self._invariant:
            self._invariant[value] = False  # this ends a cycle
            op = value.op
            if op is None:
                self._invariant[value] = self.ops.isdisjoint(value.block.ops[:1])
            else:
                self._invariant[value] = op not in self.ops or (
                    self._is_pure(op) and all(self._is_invariant(one, depth + 1) for one in op.operands)
                )
        return self._invariant[value]

    def _is_pure(self, op: Op) -> bool:
        if op.name in memory.LOADS and op.operands and op.operands[0]:
            contents = self.transfers.evaluator.contents
            return self.ops.isdisjoint(contents.writers(contents.addresses.of(op.operands[0])))
        return op.definition is not None and not op.regions and not memory.has_side_effect(op)


def _uses_table(op: Op) -> bool:
    """Returns whether it is I/O that finds its variables or the user's procedures in a table."""
    return op.name in CALLS and (callee_of(op) or ("",))[-1].endswith(("Namelist", "DerivedType"))


def _is_to_data(access: Access, contents: Contents) -> bool:
    op, target = access.use.op, access.use.value
    if op.name in _DESCRIPTIONS or (op.name == "fir.load" and op.results and is_address(op.results[0])):
        return False  # the load reads a descriptor
    is_for_map = op.name == "fir.store" and target is not None and is_box_address(type_of(target))
    return not (is_for_map and contents.addresses.is_temporary(access.address))


def _unmapped_accesses(op: Op, contents: Contents) -> Iterator[Access]:
    """Yields what a directive on the host reads for a private copy, or hands out as a device address."""
    if op.name == "omp.map.info" or (is_data_op(op) and op.name != "acc.use_device"):
        return
    for use in [use for group in _UNMAPPED_GROUPS for use in op.group(group)] if op.name in ROLES else op.uses:
        variable = (passed_by(use.value) or use).value if use.value else None
        if variable and is_address(variable):
            yield Access(use, contents.addresses.of(variable), may_write=True)


class _Candidate:
    def __init__(self, storage: Storage, variable: Address | None, loop: Loop) -> None:
        self._storage, self._loop, self._transfers = storage, loop, loop.transfers
        self._contents = loop.transfers.evaluator.contents
        self._addresses = {storage.address, variable or storage.address}

    def can_stay_on_device(self) -> bool:
        address, contents, loop = self._storage.address, self._contents, self._loop
        if self._has_attribute(address, "volatile", "asynchronous"):
            return False
        # The caller may have passed a global, which a callee can name.
        is_foreign = self._may_alias(address) or (isinstance(address.root, Value) and address.root.op is None)
        if any(is_foreign or contents.can_reach(call, address) for call in loop.calls):
            return False
        accesses = [one for place, some in loop.accesses.items() if self._may_overlap(place) for one in some]
        if any(contents.graph.is_on_host(one.use.op) for one in accesses):
            return False
        writers = {outer for one in accesses if one.may_write for outer in one.use.op.ancestors()}
        return all(self._allows(op, one, op in writers) for op in loop.constructs for one in self._transfers.of[op])

    def _allows(self, construct: Op, other: Transfer, is_written: bool) -> bool:
        """Returns whether another map in the loop would compute the same if the data stayed on the device."""
        if not self._may_overlap(other.item.storage.address):
            return True
        is_plain = ROLES[construct.name] in STRUCTURED and self._transfers.runs(construct)
        is_plain = is_plain and not any(name in construct.attributes or construct.group(name) for name in _ASYNCHRONOUS)
        if not is_plain or other.item.kind is not Kind.MAPPED or other.item.storage != self._storage:
            return False
        if other.is_present and any(one.op in self._loop.ops for case in other.before for one in case):
            return not other.item.flags & {"always_to", "always_from"}  # a data region in the loop decides
        # What a kernel writes and does not copy back is lost today, and would then be seen by the next one.
        return not other.item.flags & _SPECIAL and (other.from_device or not is_written)

    def _may_overlap(self, address: Address) -> bool:
        if not all(map(address.is_apart_from, self._addresses)):
            return True
        is_pointer, is_target = self._aliasing(self._storage.address)
        is_other_pointer, is_other_target = self._aliasing(address)
        return (is_pointer and (is_other_pointer or is_other_target)) or (is_other_pointer and is_target)

    def _aliasing(self, address: Address) -> tuple[bool, bool]:
        known = self._loop.aliasing
        if address not in known:
            known[address] = self._may_alias(address), self._can_be_target(address)
        return known[address]

    def _can_be_target(self, address: Address) -> bool:
        declared = self._contents.addresses.declared.get(address.root)
        if self._contents.has_escaped(address) or self._has_attribute(address, "target"):
            return True
        return not (address.is_on_stack or (declared and declared.op and declared.op.name in memory.DECLARES))

    def _has_attribute(self, address: Address, *names: str) -> bool:
        declared = self._contents.addresses.declared.get(address.root)
        tokens = declared.op.node.tokens if declared and declared.op else ()
        lists = (token.partition("var_attrs<")[2].partition(">")[0] for token in tokens)
        return any(name in one for one in lists for name in names)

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
