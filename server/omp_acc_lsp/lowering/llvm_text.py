"""Writes ops of the llvm dialect."""

from __future__ import annotations

import re
from collections.abc import Sequence

from omp_acc_lsp.lowering.fresh_names import Names
from omp_acc_lsp.lowering.runtime import I64, PTR, Function
from omp_acc_lsp.model.types import Types

_LLVM_TYPE = re.compile(r"!llvm\.|vector<|(?:i[0-9]+|b?f[0-9]+)$")


def is_llvm_type(type_: str, types: Types) -> bool:
    return _LLVM_TYPE.match(types.canonical(type_)) is not None


class Body:
    """The lines of a function. A method that makes a value takes a stem for its name, and returns the name."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._start: list[str] = []  # what depends on nothing, and so can be used anywhere
        self._invariants: dict[str, str] = {}
        self._lines: list[str] = []

    @property
    def lines(self) -> list[str]:
        return [*self._start, *self._lines]

    def add(self, *lines: str) -> None:
        self._lines += [f"  {line}" for line in lines]

    def comment(self, text: str) -> None:
        self.add(f"// {text}")

    def label(self, block: str, *arguments: tuple[str, str]) -> None:
        declared = ", ".join(f"{name}: {type_}" for name, type_ in arguments)
        self._lines.append(f"{block}({declared}):" if arguments else f"{block}:")

    def value(self, stem: str, op: str) -> str:
        name = self.names.value(stem)
        self.add(f"{name} = {op}")
        return name

    # ---- At the start of the function, once each

    def invariant(self, stem: str, op: str) -> str:
        if op not in self._invariants:
            self._invariants[op] = self.names.value(stem)
            self._start.append(f"  {self._invariants[op]} = {op}")
        return self._invariants[op]

    def constant(self, number: int, stem: str = "") -> str:
        spelling = f"0x{number:X}" if number > 9 and stem else str(number)
        return self.invariant(stem or f"c{number}", f"llvm.mlir.constant({spelling} : i64) : i64")

    def null(self) -> str:
        return self.invariant("null", f"llvm.mlir.zero : {PTR}")

    def size_of(self, stem: str, type_: str) -> str:
        """The address of the second of an array at null, which leaves the data layout to LLVM."""
        second = self.invariant(f"{stem}.stride", _element(self.null(), ["1"], type_))
        return self.invariant(f"{stem}.size", f"llvm.ptrtoint {second} : {PTR} to i64")

    # ---- In place

    def arithmetic(self, stem: str, op: str, left: str, right: str, type_: str = I64) -> str:
        return self.value(stem, f"llvm.{op} {left}, {right} : {type_}")

    def compare(self, stem: str, predicate: str, left: str, right: str, type_: str = I64) -> str:
        return self.value(stem, f'llvm.icmp "{predicate}" {left}, {right} : {type_}')

    def element(self, stem: str, address: str, indices: Sequence[str], type_: str) -> str:
        """Each index is a number or an `i64` value."""
        return self.value(stem, _element(address, indices, type_))

    def distance(self, stem: str, low: str, high: str) -> str:
        """In bytes."""
        start = self.value(f"{stem}.from", f"llvm.ptrtoint {low} : {PTR} to i64")
        end = self.value(f"{stem}.to", f"llvm.ptrtoint {high} : {PTR} to i64")
        return self.arithmetic(stem, "sub", end, start)

    def call(self, function: Function, arguments: Sequence[str], stem: str = "result") -> str:
        """The result is empty if the function has none."""
        signature = f"({', '.join(function.parameters)}) -> {function.result or '()'}"
        op = f"llvm.call {function.symbol}({', '.join(arguments)}) : {signature}"
        if function.result:
            return self.value(stem, op)
        self.add(op)
        return ""


def _element(address: str, indices: Sequence[str], type_: str) -> str:
    operands = [PTR, *(I64 for index in indices if index.startswith("%"))]
    return f"llvm.getelementptr {address}[{', '.join(indices)}] : ({', '.join(operands)}) -> {PTR}, {type_}"


def string_global(symbol: str, text: str) -> str:
    """A C string."""
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in text.encode()
    )
    return f'llvm.mlir.global private unnamed_addr constant {symbol}("{escaped}\\00") {{addr_space = 0 : i32}}'
