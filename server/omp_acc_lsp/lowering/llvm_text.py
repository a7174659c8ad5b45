"""Writes ops of the llvm dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager

from omp_acc_lsp.lowering.runtime import I32, I64, PTR, Function
from omp_acc_lsp.rewrite.builder import OpBuilder
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.op_text import in_region
from omp_acc_lsp.rewrite.variables import llvm_variable
from omp_acc_lsp.syntax.types.comparison import Types
from omp_acc_lsp.syntax.types.model import parse_type


def is_llvm_type(type_: str, types: Types) -> bool:
    parsed = types.parse(type_)
    is_float = parsed.is_float and bits_of(parsed.name) >= 16
    return parsed.dialect == "llvm" or parsed.name == "vector" or parsed.is_signless_integer or is_float


def bits_of(type_: str) -> int:
    return parse_type(type_).width or 0


class Body(OpBuilder):
    """Builds the body of a function or of a global's initializer in the llvm dialect."""

    def __init__(self, names: FreshNames) -> None:
        super().__init__(names)
        self.prologue: list[str] = []  # the ops that go first in the function, so that any block can use them

    @property
    def region_lines(self) -> list[str]:
        return in_region([*self.prologue, *self.lines])

    # ---- Ops in the prologue

    def invariant(self, name_hint: str, op: str) -> str:
        return self.once(name_hint, op, self.prologue)

    def constant(self, number: int, name_hint: str = "") -> str:
        spelling = f"0x{number:X}" if number > 9 and name_hint else str(number)
        return self.invariant(name_hint or f"c{number}", f"llvm.mlir.constant({spelling} : i64) : i64")

    def integer(self, number: int, type_: str = I32) -> str:
        if type_ == I64:
            return self.constant(number)
        return self.invariant(f"c{number}_{type_}", f"llvm.mlir.constant({number} : {type_}) : {type_}")

    def address_of(self, name_hint: str, symbol: str) -> str:
        return self.invariant(name_hint, f"llvm.mlir.addressof {symbol} : {PTR}")

    def null(self) -> str:
        return self.invariant("null", f"llvm.mlir.zero : {PTR}")

    def size_of(self, name_hint: str, type_: str) -> str:
        """Returns the size of a type as the address of element 1 of a null array, which leaves the layout to LLVM."""
        second = self.invariant(f"{name_hint}.stride", element_op(self.null(), ["1"], type_))
        return self.invariant(f"{name_hint}.size", f"llvm.ptrtoint {second} : {PTR} to i64")

    def alignment_of(self, name_hint: str, type_: str) -> str:
        """Returns the alignment of a type as its offset behind one byte."""
        behind = element_op(self.null(), ["0", "1"], f"!llvm.struct<(i8, {type_})>")
        offset = self.invariant(f"{name_hint}.offset", behind)
        return self.invariant(f"{name_hint}.alignment", f"llvm.ptrtoint {offset} : {PTR} to i64")

    def at_start(self, *lines: str) -> None:
        self.prologue += lines

    def slot(self, name_hint: str, type_: str) -> str:
        """Allocates on the stack in the entry block, so that no loop repeats the allocation."""
        one, name = self.constant(1), self.names.value(name_hint)
        self.at_start(f"{name} = {llvm_variable(type_).alloca(one)}")
        return name

    # ---- Ops at the current position

    def load(self, name_hint: str, address: str, type_: str) -> str:
        return self.value(name_hint, llvm_variable(type_).load(address))

    def store(self, value: str, address: str, type_: str) -> None:
        self.add(llvm_variable(type_).store(value, address))

    def load_at_start(self, name: str, address: str, type_: str) -> None:
        self.at_start(f"{name} = {llvm_variable(type_).load(address)}")

    def cast(self, name_hint: str, op: str, value: str, type_: str, wanted: str) -> str:
        return value if type_ == wanted else self.value(name_hint, f"llvm.{op} {value} : {type_} to {wanted}")

    def address_bits(self, name_hint: str, address: str) -> str:
        return self.cast(name_hint, "ptrtoint", address, PTR, I64)

    def intrinsic(self, name_hint: str, name: str, left: str, right: str, type_: str = I64) -> str:
        return self.value(name_hint, f"llvm.intr.{name}({left}, {right}) : ({type_}, {type_}) -> {type_}")

    def select(self, name_hint: str, condition: str, if_true: str, if_false: str, type_: str = I64) -> str:
        return self.value(name_hint, f"llvm.select {condition}, {if_true}, {if_false} : i1, {type_}")

    def resized(self, name_hint: str, value: str, type_: str, wanted: str) -> str:
        """Extends or truncates a signed integer to another width."""
        if type_ == wanted:
            return value
        op = "trunc" if bits_of(wanted) < bits_of(type_) else "zext" if type_ == "i1" else "sext"
        return self.cast(name_hint, op, value, type_, wanted)

    def arithmetic(self, name_hint: str, op: str, left: str, right: str, type_: str = I64) -> str:
        return self.value(name_hint, f"llvm.{op} {left}, {right} : {type_}")

    def compare(self, name_hint: str, predicate: str, left: str, right: str, type_: str = I64) -> str:
        return self.value(name_hint, f'llvm.icmp "{predicate}" {left}, {right} : {type_}')

    def element(self, name_hint: str, address: str, indices: Sequence[str], type_: str) -> str:
        """Returns the address of an element. Each index is a number or an `i64` value."""
        return self.value(name_hint, element_op(address, indices, type_))

    def aggregate(self, name_hint: str, type_: str, fields: Mapping[int, str]) -> str:
        """Builds a struct or array that is zero except for `fields`, whose keys are positions."""
        whole = self.value(name_hint, f"llvm.mlir.zero : {type_}")
        for position, value in fields.items():
            whole = self.value(name_hint, f"llvm.insertvalue {value}, {whole}[{position}] : {type_}")
        return whole

    def distance(self, name_hint: str, low: str, high: str) -> str:
        """Returns the number of bytes from one address to another."""
        start, end = self.address_bits(f"{name_hint}.from", low), self.address_bits(f"{name_hint}.to", high)
        return self.arithmetic(name_hint, "sub", end, start)

    def call(self, function: Function, arguments: Sequence[str], name_hint: str = "result") -> str:
        """Calls a function, and returns the name of its result, or an empty string if it has none."""
        op = call_of(function, arguments)
        if function.result:
            return self.value(name_hint, op)
        self.add(op)
        return ""

    # ---- Control flow

    @contextmanager
    def when(self, condition: str, name_hint: str) -> Iterator[None]:
        """Makes the ops that are written in the `with` block run only if `condition` holds."""
        then, done = self.names.block(name_hint), self.names.block(f"{name_hint}.done")
        self.add(f"llvm.cond_br {condition}, {then}, {done}")
        self.label(then)
        yield
        self.add(f"llvm.br {done}")
        self.label(done)

    def either(self, condition: str, name_hint: str, **branches: Callable[[], object]) -> None:
        """Writes an if-else.

        The first of the two `branches` runs if `condition` holds; their keywords name the blocks.
        """
        *blocks, done = (self.names.block(f"{name_hint}.{name}") for name in (*branches, "done"))
        self.add(f"llvm.cond_br {condition}, {', '.join(blocks)}")
        for block, write in zip(blocks, branches.values(), strict=True):
            self.label(block)
            write()
            self.add(f"llvm.br {done}")
        self.label(done)

    def counting(self, name_hint: str, first: str, last: str, step: str | None = None) -> AbstractContextManager[str]:
        """Writes a loop over the `i64` values from `first` to `last` inclusive, and yields its counter."""
        return self._loop(name_hint, first, "sle", last, step, I64, "")

    def repeating(self, name_hint: str, count: str, type_: str, attributes: str) -> AbstractContextManager[str]:
        """Writes a loop from 0 to below an unsigned `count`. The `attributes` go on the branch back to its head."""
        return self._loop(name_hint, self.integer(0, type_), "ult", count, None, type_, attributes)

    @contextmanager
    def _loop(
        self, name_hint: str, first: str, predicate: str, end: str, step: str | None, type_: str, attributes: str
    ) -> Iterator[str]:
        head, body, done = (self.names.block(f"{name_hint}.{part}") for part in ("head", "body", "done"))
        counter = self.names.value(name_hint)
        self.add(f"llvm.br {head}({first} : {type_})")
        self.label(head, (counter, type_))
        goes_on = self.compare(f"{name_hint}.in_range", predicate, counter, end, type_)
        self.add(f"llvm.cond_br {goes_on}, {body}, {done}")
        self.label(body)
        yield counter
        following = self.arithmetic(f"{name_hint}.next", "add", counter, step or self.integer(1, type_), type_)
        self.add(f"llvm.br {head}({following} : {type_}) {attributes}".rstrip())
        self.label(done)


def call_of(function: Function, arguments: Sequence[str]) -> str:
    types = [*function.parameters, *[PTR] * (len(arguments) - len(function.parameters))]
    signature = f"({', '.join(types)}) -> {function.result or '()'}"
    variadic = f" vararg(!llvm.func<{function.result or 'void'} ({function.parameter_list})>)" * function.is_variadic
    return f"llvm.call {function.symbol}({', '.join(arguments)}){variadic} : {signature}"


def element_op(address: str, indices: Sequence[str], type_: str) -> str:
    operands = [PTR, *(I64 for index in indices if index.startswith("%"))]
    return f"llvm.getelementptr {address}[{', '.join(indices)}] : ({', '.join(operands)}) -> {PTR}, {type_}"


def initialized_global(head: str, type_: str, body: Body, value: str, attributes: str = "") -> list[str]:
    """Returns a global whose initializer is `body`, which defines `value`. `head` ends with the global's symbol."""
    body.add(f"llvm.return {value} : {type_}")
    return [f"llvm.mlir.global {head}() {{addr_space = 0 : i32{attributes}}} : {type_} {{", *body.region_lines, "}"]


def string_global(symbol: str, text: str) -> str:
    """Returns a global that holds a null-terminated string."""
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in text.encode()
    )
    return f'llvm.mlir.global private unnamed_addr constant {symbol}("{escaped}\\00") {{addr_space = 0 : i32}}'
