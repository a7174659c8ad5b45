"""Which ops of a function access each variable, and what a variable holds at an op."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.dialects.acc.data_ops import COPYING_EXIT_OPS
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.constants import CONVERSIONS
from omp_acc_lsp.dialects.host.fir_types import entity_of, is_box_address
from omp_acc_lsp.dialects.host.functions import CALLS, callee_of
from omp_acc_lsp.dialects.host.source_names import variable_operand
from omp_acc_lsp.dialects.omp.maps import map_flags
from omp_acc_lsp.dialects.transfers.addresses import (
    DERIVING,
    POINTEE,
    Address,
    Addresses,
    is_address,
    member_of,
    type_of,
)
from omp_acc_lsp.dialects.transfers.flow_graph import FlowGraph
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.syntax.types.model import Type

_MAX_COPIES = 6
# These look at an address or a descriptor, and not at the data.
_INQUIRIES = frozenset(
    {
        *("fir.box_dims", "fir.box_elesize", "fir.box_rank", "fir.is_present", "fir.boxchar_len", "memref.dim"),
        *("llvm.icmp", "llvm.intr.lifetime.start", "llvm.intr.lifetime.end", "llvm.intr.dbg.declare"),
        "fircg.ext_declare",
    }
)
_BORROWING = (*CALLS, "fir.freemem", "memref.dealloc")  # these keep no address
_READING_CALLS = ("_FortranAioOutput", "_FortranASum", "_FortranASize", "_FortranAMaxval", "_FortranAMinval")
_UPDATED_GROUPS = ("reduction_vars", "in_reduction_vars", "task_reduction_vars", "linear_vars", "copyprivate_vars")


class Access(NamedTuple):
    use: Use
    address: Address
    may_write: bool


class Cell(NamedTuple):
    """Memory whose value is not known. It is the same wherever the same ops can have written it last."""

    address: Address
    writers: frozenset[Op | None]


class Contents:
    def __init__(self, function: Op) -> None:
        self.function = function
        self.graph = FlowGraph(function)
        self.addresses = Addresses()
        self.accesses: dict[Value | str, list[Access]] = defaultdict(list)
        self._escaped: dict[Value | str, list[Address]] = defaultdict(list)  # the addresses that are kept somewhere
        self._calls: list[Op] = []
        self._writers: dict[Address, list[Op]] = {}
        self._held: dict[tuple[Address, Op], Value | Cell] = {}
        ops = list(function.walk())
        self._mapped = {use.value for op in ops if op.is_readable and (use := variable_operand(op))}
        for op in ops:
            if memory.is_user_call(op) and callee_of(op) not in (("malloc",), ("free",)):
                self._calls.append(op)
            if op.name in memory.DECLARES and op.results:
                self.addresses.of(op.results[0])
            elif op.operands and op.name not in DERIVING and op.name not in _INQUIRIES:
                self._add(op)

    def _add(self, op: Op) -> None:
        if op.name in memory.STORES and (located := _located(op.operands[0])):
            address = self.addresses.of(located)
            self._escaped[address.root].append(address)
        for use in _updated(op) if op.dialect in ("omp", "acc") else op.uses:
            if use.value is None or not is_address(use.value):
                continue
            address, is_read = self.addresses.of(use.value), memory.is_read(use)
            if _keeps_shape(use):
                address = address.then(POINTEE)
            if not (is_read or memory.is_write(use) or op.name in _BORROWING or op.dialect in ("omp", "acc", "hlfir")):
                target = memory.target_of(op)
                if target and target.value and type_of(use.value).is_box and _is_temporary(target.value):
                    if target.value not in self._mapped:  # the runtime gets the descriptor, as for `a = b` in FIR
                        self.accesses[address.root].append(Access(use, address, may_write=True))
                    continue
                self._escaped[address.root].append(address)
            is_read |= op.name in CALLS and (callee_of(op) or ("",))[-1].startswith(_READING_CALLS)
            is_read |= op.dialect == "hlfir" and op.name != "hlfir.assign" and bool(op.results)
            self.accesses[address.root].append(Access(use, address, not is_read and not _is_kept(use)))

    def has_escaped(self, address: Address) -> bool:
        return any(_may_contain(one, address) for one in self._escaped.get(address.root, ()))

    def can_reach(self, call: Op, address: Address) -> bool:
        """Returns whether a call can reach the variable without being passed it."""
        if not isinstance(address.root, str) or self.has_escaped(address):
            return self.has_escaped(address)
        # Only an internal procedure can name a static variable of a Fortran procedure or program.
        return not address.root.startswith("_QF") or (callee_of(call) or ("_QF",))[-1].startswith("_QF")

    @cached_property
    def accesses_by_op(self) -> dict[Op, list[Access]]:
        found = defaultdict(list)
        for access in (access for accesses in self.accesses.values() for access in accesses):
            found[access.use.op].append(access)
        return found

    @cached_property
    def _indirect_writers(self) -> list[Op]:
        every = (access for accesses in self.accesses.values() for access in accesses)
        return [access.use.op for access in every if access.may_write and POINTEE in access.address.path]

    def writers(self, address: Address) -> list[Op]:
        """Returns the ops that may change what is at the address."""
        if address not in self._writers:
            accesses = self.accesses.get(address.root, ())
            self._writers[address] = [
                *(one.use.op for one in accesses if one.may_write and _may_contain(one.address, address)),
                *(call for call in self._calls if self.can_reach(call, address)),
                *(self._indirect_writers if not address.path and self.has_escaped(address) else ()),
            ]
        return self._writers[address]

    def held(self, address: Address, at: Op, depth: int = 0) -> Value | Cell:
        """Returns the value that is at the address before `at` runs, if every path has stored the same one."""
        if (address, at) not in self._held:
            writers = self.graph.latest(self.writers(address), at)
            cell = self._held[address, at] = Cell(address, writers)
            # A local variable is not read before it is written.
            relevant = writers - {None} if address.is_on_stack and POINTEE not in address.path else writers
            found = {writer and depth < _MAX_COPIES and self.written(writer, address, depth) for writer in relevant}
            only = found.pop() if len(found) == 1 else None
            is_better = isinstance(only, Cell) and self.addresses.is_temporary(address)
            self._held[address, at] = only if only and (is_better or isinstance(only, Value)) else cell
        return self._held[address, at]

    def written(self, writer: Op, address: Address, depth: int = 0) -> Value | Cell | None:
        target, source = memory.target_of(writer), memory.source_of(writer)
        if not (target and target.value and source and source.value and self.graph.is_on_host(writer)):
            return None
        rest = address.rest_after(self.addresses.of(target.value))
        if rest is None or POINTEE in rest:
            return None
        if writer.name in memory.COPIES:
            return self.held(self.addresses.of(source.value).then(*rest), writer, depth + 1)
        is_assignment = writer.name == "hlfir.assign"
        if is_assignment and (is_address(source.value) or is_box_address(type_of(target.value))):
            return None
        is_plain = is_assignment or (writer.name in memory.STORES and len(writer.operands) == 2)
        return member_of(source.value, rest) if is_plain else None


def _is_temporary(target: Value) -> bool:
    return target.op is not None and target.op.name == "fir.alloca" and "bindc_name" not in target.op.attributes


def _located(number: Value | None) -> Value | None:
    """Returns the address that an integer was made from, as by `loc`."""
    op = number.op if number else None
    source = op.operands[0] if op and op.name == "fir.convert" and op.operands else None
    return source if number and source and is_address(source) and not is_address(number) else None


def _may_contain(one: Address, other: Address) -> bool:
    """Returns whether an access through the first address may reach the second. Data does not reach its descriptor."""
    return not one.is_apart_from(other) and POINTEE not in one.path[len(other.path) :]


def _keeps_shape(use: Use) -> bool:
    """Returns whether it is an allocatable array that a scalar is assigned to, which does not allocate it anew."""
    op = use.op
    position = 1 if op.name == "hlfir.assign" else 0 if callee_of(op) == ("_FortranAAssign",) else None
    if use.position != position or len(op.operands) < 2:
        return False
    values = op.operands[1 - use.position], use.value
    source, target = (type_of(memory.sources(one, CONVERSIONS)[-1]) if one else Type() for one in values)
    return is_box_address(target) and entity_of(source).rank == 0 and entity_of(target).rank != 0


def _is_kept(use: Use) -> bool:
    """Returns whether the op stores the address itself."""
    return use.op.name in memory.STORES and not memory.is_write(use)


def _updated(op: Op) -> Iterator[Use]:
    """Yields the host's variables that an omp or acc op changes. A descriptor comes back as it was."""
    if not op.is_readable:
        return
    yield from (use for group in _UPDATED_GROUPS for use in op.group(group))
    yield from filter(None, (memory.target_of(op), memory.source_of(op)))
    is_map = op.name == "omp.map.info" and not op.operand("var_ptr_ptr") and not op.group("members")
    if op.name in (*COPYING_EXIT_OPS, "acc.reduction") or (is_map and "from" in map_flags(op)):
        variable = variable_operand(op)
        if variable and variable.value and type_of(variable.value).layers[-1].is_integer:
            yield from [variable] * (len(type_of(variable.value).layers) == 2)
        elif variable and variable.value and type_of(variable.value).name in ("!llvm.ptr", "memref"):
            yield variable
