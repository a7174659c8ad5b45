"""Reads and writes one location atomically: with instructions if its type has them, else through libatomic."""

from __future__ import annotations

from collections.abc import Callable

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import PTR
from omp_acc_lsp.lowering.to_runtime.code import Code

# The types that have atomic instructions, with their sizes in bytes.
_NATIVE = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "f16": 2, "bf16": 2, "f32": 4, "f64": 8, PTR: 8}
# LLVM's orderings, with the numbers that C gives them.
_ORDERINGS = {"monotonic": 0, "acquire": 2, "release": 3, "acq_rel": 4, "seq_cst": 5}
_FOR_LOADS = {"release": "monotonic", "acq_rel": "acquire"}
_FOR_STORES = {"acquire": "monotonic", "acq_rel": "release"}

Compute = Callable[[str], str]


def access_to(construct: Op, op: Op, type_: str, code: Code) -> Access:
    """Returns an accessor for the `x` operand of `op`, with the memory order of `construct`."""
    stated = construct.attributes.get("memory_order")
    order = stated.text if stated else "relaxed"
    plain = next((native for native in _NATIVE if op.context.types.same(native, type_)), type_)
    kind = Access if plain in _NATIVE else _LibraryAccess
    remark = "" if kind is Access else ", through libatomic" + f", where that is {_ORDERINGS.get(order, 0)}"
    code.comment(f"{construct.name}: {order} order{remark}")
    ordering = "monotonic" if order == "relaxed" else order
    return kind(code, code.pointer(op.group("x")[0]), plain, ordering)


class Access:
    is_native = True

    def __init__(self, code: Code, address: str, type_: str, ordering: str) -> None:
        self._code, self._address, self._type, self._ordering = code, address, type_, ordering
        self._load_ordering = _FOR_LOADS.get(ordering, ordering)
        self._store_ordering = _FOR_STORES.get(ordering, ordering)

    def load(self) -> str:
        return self._load("atomic.value", self._load_ordering, self._type)

    def store(self, value: str) -> None:
        how = f"atomic {self._store_ordering} {{alignment = {_NATIVE[self._type]} : i64}}"
        self._code.add(f"llvm.store {value}, {self._address} {how} : {self._type}, {PTR}")

    def apply(self, instruction: str, operand: str) -> str:
        """Writes an `atomicrmw`, and returns the old value."""
        op = f"llvm.atomicrmw {instruction} {self._address}, {operand} {self._ordering} : {PTR}, {self._type}"
        return self._code.value("atomic.old", op)

    def replace(self, compute: Compute) -> tuple[str, str]:
        """Writes a compare-and-swap loop around `compute`, and returns the old and the new value."""
        code, type_ = self._code, self._type
        # Floats are compared by their bits.
        bits = type_ if type_[0] in "i!" else f"i{8 * _NATIVE[type_]}"
        attempt, done = code.names.block("atomic.attempt"), code.names.block("atomic.done")
        expected = code.names.value("atomic.expected")
        code.add(f"llvm.br {attempt}({self._load('atomic.first', 'monotonic', bits)} : {bits})")
        code.label(attempt, (expected, bits))
        old = code.cast("atomic.old", "bitcast", expected, bits, type_)
        new = compute(old)
        operands = f"{self._address}, {expected}, {code.cast('atomic.desired', 'bitcast', new, type_, bits)}"
        outcome = code.value(
            "atomic.outcome", f"llvm.cmpxchg {operands} {self._ordering} {self._load_ordering} : {PTR}, {bits}"
        )
        found, is_done = (
            code.value(name_hint, f"llvm.extractvalue {outcome}[{index}] : !llvm.struct<({bits}, i1)>")
            for index, name_hint in enumerate(("atomic.found", "atomic.is_done"))
        )
        code.add(f"llvm.cond_br {is_done}, {done}, {attempt}({found} : {bits})")
        code.label(done)
        return old, new

    def _load(self, name_hint: str, ordering: str, type_: str) -> str:
        how = f"atomic {ordering} {{alignment = {_NATIVE[self._type]} : i64}}"
        return self._code.value(name_hint, f"llvm.load {self._address} {how} : {PTR} -> {type_}")


class _LibraryAccess(Access):
    """Accesses a location through libatomic, which takes and returns values in stack slots."""

    is_native = False

    def load(self) -> str:
        return self._code.load("atomic.value", self._fetch(self._load_ordering), self._type)

    def store(self, value: str) -> None:
        self._call(runtime.ATOMIC_STORE, [self._spill(value)], self._store_ordering)

    def apply(self, instruction: str, operand: str) -> str:
        assert instruction == "xchg"
        return self.replace(lambda _: operand)[0]

    def replace(self, compute: Compute) -> tuple[str, str]:
        code, expected = self._code, self._fetch("monotonic")
        attempt, done = code.names.block("atomic.attempt"), code.names.block("atomic.done")
        code.add(f"llvm.br {attempt}")
        code.label(attempt)
        old = code.load("atomic.old", expected, self._type)
        new = compute(old)
        slots = [expected, self._spill(new)]
        is_done = self._call(runtime.ATOMIC_COMPARE_EXCHANGE, slots, self._ordering, self._load_ordering)
        code.add(f"llvm.cond_br {is_done}, {done}, {attempt}")
        code.label(done)
        return old, new

    def _fetch(self, ordering: str) -> str:
        slot = self._code.slot("atomic.current", self._type)
        self._call(runtime.ATOMIC_LOAD, [slot], ordering)
        return slot

    def _spill(self, value: str) -> str:
        slot = self._code.slot("atomic.desired", self._type)
        self._code.store(value, slot, self._type)
        return slot

    def _call(self, function: runtime.Function, slots: list[str], *orderings: str) -> str:
        code = self._code
        numbers = [code.integer(_ORDERINGS[ordering]) for ordering in orderings]
        size = code.size_of("atomic", self._type)
        return code.call(function, [size, self._address, *slots, *numbers], "atomic.is_done")
