"""Builds one function of the output, and maps the values of the input to their names in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from omp_acc_lsp.ir.core import Op, Region, Use, Value
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.lowering.llvm_text import Body, bits_of, call_of, is_llvm_type
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import GLOBAL_THREAD_NUM, PTR, Function, Ident
from omp_acc_lsp.lowering.to_runtime.name_hints import is_numbered, source_name_hint
from omp_acc_lsp.lowering.to_runtime.output import Output
from omp_acc_lsp.lowering.to_runtime.regions import copied, write_region
from omp_acc_lsp.lowering.to_runtime.table import is_description
from omp_acc_lsp.lowering.to_runtime.values import CONSTANTS, integer_of, is_static_allocation, type_of
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.inlining import RegionCopy, inline_copy
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.phrases import quoted

# Takes a name hint and a type, and allocates memory that outlives the stack frame.
Storage = Callable[[str, str], str]

_INHERITED = ("target_cpu", "tune_cpu", "target_features", "frame_pointer", "personality")


class Capture(NamedTuple):
    """A value that an outlined function takes from the one around it."""

    outer: str
    inner: str
    type: str


class Code(Body):
    """A function being built. `function` is the input function that it is or is outlined from.

    `reserved` has all names in that function, which new values avoid.
    """

    is_outlined = False

    def __init__(self, output: Output, function: Op, reserved: Collection[str], taken: Collection[str]) -> None:
        super().__init__(FreshNames([*taken, *output.module_values], reserved.__contains__))
        self.output = output
        self.function = function
        self._reserved = reserved
        self._bound: dict[Value, str] = {}
        self._rebound: set[Value] = set()
        self.find_thread: Callable[[], str] = self._query_thread  # to be replaced where a parameter has it
        self.parts: dict[Op, Callable[[], None]] = {}  # how a construct wants an op deep in its region to be written
        self.preludes: dict[Op, Callable[[], None]] = {}  # what a construct wants to be written before such an op
        self.exits: dict[Op, str] = {}  # the block at which each cancellable construct ends
        # What must be undone at a terminator, or when a cancellation jumps out of a construct.
        self.cleanups: defaultdict[Op, list[Callable[[], None]]] = defaultdict(list)

    def take_lines(self) -> list[str]:
        """Returns and clears the lines written since the last call, except for the prologue."""
        lines, self.lines = self.lines, []
        return lines

    def append_to_line(self, comment: str) -> None:
        self.lines[-1] += f"  {comment}"

    # ---- Values of the input

    def bind(self, value: Value, name: str) -> None:
        self._bound[value] = name

    def name_of(self, value: Value) -> str:
        return self._bound.get(value) or value.spelling

    def use(self, use: Use) -> str:
        assert use.value is not None  # the module has no errors
        return self.name_of(use.value)

    def operand(self, op: Op, group: str) -> str | None:
        use = op.operand(group)
        return use and self.use(use)

    def use_as(self, use: Use, wanted: str, name_hint: str) -> str:
        """Returns an integer operand, converted to another width."""
        type_, number = self.type_of(use), integer_of(use.value)
        if not parse_type(type_).is_signless_integer:
            raise UnsupportedError(use.op, f"{quoted(use.spelling)} is {quoted(type_)}, not an integer", use.place)
        if number is not None and type_ != wanted and abs(number).bit_length() < bits_of(wanted):
            return self.integer(number, wanted)
        return self.resized(name_hint, self.use(use), type_, wanted)

    def pointer(self, use: Use) -> str:
        """Returns an address, cast to the address space that the runtime takes."""
        type_ = self.type_of(use)
        if not use.op.context.types.parse(type_).is_opaque_pointer:
            raise UnsupportedError(use.op, f"{quoted(use.spelling)} is {quoted(type_)}, not a pointer", use.place)
        return self.cast("generic", "addrspacecast", self.use(use), type_, PTR)

    def type_of(self, source: Use | Value) -> str:
        """Returns a value's type, or raises `UnsupportedError` if the llvm dialect lacks it."""
        value = source if isinstance(source, Value) else source.value
        assert value is not None
        types = self.function.context.types
        type_ = source.type or type_of(value)
        if type_ is None:
            type_ = next(filter(None, (use.stated_type for use in self.output.uses_of(value))), None)
        if type_ is None or not is_llvm_type(type_, types):
            what = f"is {quoted(type_)}, which the llvm dialect lacks" if type_ else "has a type that could not be read"
            raise UnsupportedError(value.owner, f"{quoted(value.spelling)} {what}", value.place)
        parsed = types.parse(type_)
        return parsed.name if parsed.width or types.same(type_, PTR) else type_

    @contextmanager
    def rebinding(self, value: Value, name: str) -> Iterator[None]:
        """Binds `value` to another name for the duration of the `with` block."""
        before, was_rebound = self.name_of(value), value in self._rebound
        self._rebound.add(value)
        self.bind(value, name)
        yield
        self.bind(value, before)
        if not was_rebound:
            self._rebound.remove(value)

    def is_rebound(self, value: Value) -> bool:
        return value in self._rebound

    # ---- The runtime

    def call(self, function: Function, arguments: Sequence[str], name_hint: str = "result") -> str:
        self.output.declare(function)
        return super().call(function, arguments, name_hint)

    def ident(self, flags: Ident = Ident.KMPC) -> str:
        symbol = self.output.ident(flags)
        return self.address_of(symbol.removeprefix("@kmp."), symbol)

    @cached_property
    def thread(self) -> str:
        """The runtime's global number of the thread that runs this function."""
        return self.find_thread()

    def kmpc(self, function: Function, *arguments: str, name_hint: str = "result", flags: Ident = Ident.KMPC) -> str:
        """Calls a function of libomp that starts with the call site and the thread."""
        return self.call(function, [self.ident(flags), self.thread, *arguments], name_hint)

    def kmpc_as(self, name: str, function: Function, *arguments: str) -> None:
        """Works like `kmpc`, but gives the result a name that was chosen earlier."""
        self.output.declare(function)
        self.add(f"{name} = {call_of(function, [self.ident(), self.thread, *arguments])}")

    def _query_thread(self) -> str:
        self.output.declare(GLOBAL_THREAD_NUM)
        return self.invariant("thread", call_of(GLOBAL_THREAD_NUM, [self.ident()]))

    # ---- Regions

    def region(self, region: Region, name_hint: str) -> list[str]:
        """Copies a region here, with its arguments as they were bound. Returns what its only exit yields."""
        return write_region(self, region, name_hint)

    def inline(
        self, region: Region, arguments: Sequence[str], name_hint: str, storage: Storage | None = None
    ) -> str | None:
        """Writes a copy of a declaration's region, and returns what it yields.

        Its allocations go into `storage` if that is given, and otherwise to the entry block, so that no loop repeats
        them.
        """
        for op in (inner for outer in region.ops for inner in outer.walk()):
            if op.dialect == "omp" and op.name != "omp.yield":
                raise UnsupportedError(op, f"{quoted(op.name)} is not lowered inside {quoted(region.op.name)}")
        copy = RegionCopy(region, arguments, self.names, name_hint)
        moved = [op for op in region.blocks[0].ops if is_static_allocation(op)]
        sizes = list(dict.fromkeys(op.operands[0].op for op in moved if op.operands[0] and op.operands[0].op))
        for op in moved if storage else [*sizes, *moved]:
            if storage:
                held = f"!llvm.array<{integer_of(op.operands[0])} x {op.attributes['elem_type'].text}>"
                copy.substitute(op.results[0], storage(name_hint, held))
            else:
                self.at_start(*copy.lines(op.node))
        inlined = inline_copy(copy, omitted={*moved, *(() if storage else sizes)})
        self.add(*inlined.lines)
        return inlined.result

    def outline(self, op: Op, kind: str) -> Outlined:
        return Outlined(self, op, kind)


class Outlined(Code):
    """A new function for a part of `op`. Once it is written, its `captures` are complete."""

    is_outlined = True

    def __init__(self, outer: Code, op: Op, kind: str) -> None:
        super().__init__(outer.output, outer.function, outer._reserved, ())
        self.outer = outer
        self.op = op
        self.title = f"{declared_name(self.function)}.{kind}"
        self.symbol = self.output.symbol(self.title)
        self._captures: dict[str, Capture] = {}
        self._text: list[str] = []
        self.output.functions.append(self._text)

    @property
    def captures(self) -> list[Capture]:
        return list(self._captures.values())

    def capture(self, outer: str, type_: str, name_hint: str | None = None) -> str:
        """Returns this function's name for a value that is called `outer` in the function around it."""
        if outer not in self._captures:
            self._captures[outer] = Capture(outer, self._name_for(outer, name_hint), type_)
        return self._captures[outer].inner

    def name_of(self, value: Value) -> str:
        if value not in self._bound:
            if value.op and value.op.name in CONSTANTS and not self.outer.is_rebound(value):
                self.bind(value, self._name_for(value.name, source_name_hint(value)))
                self.at_start(*copied(self, value.op))
            elif value.op and is_description(value.op):
                raise UnsupportedError(value.op, f"it is outside the {quoted(self.op.name)} whose ops use it")
            else:
                self.bind(value, self.capture(self.outer.name_of(value), self.type_of(value), source_name_hint(value)))
        return self._bound[value]

    def _name_for(self, outer: str, name_hint: str | None) -> str:
        if name_hint and is_numbered(outer):
            return self.names.value(name_hint)
        return self.names.value(outer[1:].replace("#", "_")) if "#" in outer else self.names.keep(outer)

    def is_rebound(self, value: Value) -> bool:
        return super().is_rebound(value) or self.outer.is_rebound(value)

    def finish(self, about: str, parameters: Sequence[tuple[str, str]], result: str | None = None) -> Function:
        """Adds the function to the module, under the comment `about`. It returns nothing, or 0 of type `result`."""
        self.add(f"llvm.return {self.integer(0, result)} : {result}" if result else "llvm.return")
        attributes = self.function.fields.dictionary_of
        inherited = ", ".join(self.function.attribute_place(name).text for name in _INHERITED if name in attributes)
        declared = ", ".join(f"{name}: {type_}" for name, type_ in parameters)
        rest = (f" -> {result}" if result else "") + (f" attributes {{{inherited}}}" if inherited else "")
        self._text += [f"// {about}", f"llvm.func internal {self.symbol}({declared}){rest} {{", *self.region_lines, "}"]
        return Function(self.symbol, tuple(type_ for _, type_ in parameters), result)
