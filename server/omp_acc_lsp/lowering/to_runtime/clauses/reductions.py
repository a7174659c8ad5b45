"""Gives the variables of a `reduction` clause their private copies, and combines those into the originals."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.ir.core import Op, Region, Use, Value
from omp_acc_lsp.lowering.runtime import END_REDUCE_NOWAIT, I32, PTR, REDUCE_NOWAIT, Ident
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.name_hints import name_hint_for
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.rewrite.inlining import is_used
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.phrases import quoted

_GROUP = "reduction_vars"
REDUCTION = (_GROUP, "reduction_syms", "reduction_byref", "reduction_mod")


class _Reduction(NamedTuple):
    original: Use
    argument: Value
    symbol: str
    declaration: Op
    is_by_reference: bool  # the regions work on addresses, and not on values

    @property
    def type(self) -> str:
        return self.declaration.attributes["type"].text

    @property
    def name_hint(self) -> str:
        return name_hint_for(self.argument)

    def region(self, name: str) -> Region | None:
        return self.declaration.region(f"{name}Region")

    def operand(self, code: Code, address: str, role: str) -> str:
        return address if self.is_by_reference else code.load(f"{self.name_hint}.{role}", address, self.type)

    def combine(self, code: Code, into: str, other: str) -> None:
        combiner = self.region("reduction")
        assert combiner is not None
        code.comment(f"combiner of {self.symbol}")
        operands = [self.operand(code, into, "sum"), self.operand(code, other, "part")]
        result = code.inline(combiner, operands, f"{self.name_hint}.combiner")
        if result and not self.is_by_reference:
            code.store(result, into, self.type)


class Reductions:
    """Writes the setup into `code`, and binds the clause's block arguments there."""

    def __init__(self, op: Op, code: Code) -> None:
        self._op, self._code = op, code
        self._reductions = _reductions_of(op, code)
        self._copies = [self._initialize(reduction) for reduction in self._reductions]

    def combine_alone(self, *, is_shared: bool) -> None:
        """Combines the copies of a simd loop. If a team shares the loop, a shared original needs a lock."""
        owners = [each.original.value.owner for each in self._reductions if each.original.value]
        if is_shared and any(owner is not self._op.parent for owner in owners):
            self.combine_across_threads()
            return
        self._combine_all()
        self._clean_up()

    def combine_across_threads(self) -> None:
        """Combines the copies of all threads. The originals are complete only after the next barrier."""
        if not self._reductions:
            return
        code, count = self._code, len(self._reductions)
        is_atomic = all(each.region("atomicReduction") and not each.is_by_reference for each in self._reductions)
        flags = Ident.ATOMIC_REDUCE if is_atomic else Ident.KMPC
        code.comment(
            f"reduction of {self._op.name}: the runtime picks a method, and may combine lists of copies itself"
        )
        copies = code.slot("reduction.copies", f"!llvm.array<{count} x ptr>")
        for index, copy in enumerate(self._copies):
            code.store(copy, code.element("reduction.entry", copies, [str(index)], PTR), PTR)
        lock = code.address_of("reduction.lock", code.output.lock(".reduction"))
        arguments = [code.integer(count), code.constant(8 * count), copies, self._list_combiner(), lock]
        method = code.kmpc(REDUCE_NOWAIT, *arguments, name_hint="reduction.method", flags=flags)

        code.comment("1: this thread combines its copies into the originals")
        with code.when(code.compare("reduction.combines", "eq", method, code.integer(1), I32), "reduction.combine"):
            self._combine_all()
            code.kmpc(END_REDUCE_NOWAIT, lock, flags=flags)
        if is_atomic:
            code.comment("2: every thread does, atomically")
            with code.when(code.compare("reduction.is_atomic", "eq", method, code.integer(2), I32), "reduction.atomic"):
                for each, copy in zip(self._reductions, self._copies, strict=True):
                    if region := each.region("atomicReduction"):
                        code.inline(region, [code.pointer(each.original), copy], f"{each.name_hint}.atomic")
        self._clean_up()

    def _initialize(self, reduction: _Reduction) -> str:
        code, name_hint = self._code, reduction.name_hint
        allocator, initializer = reduction.region("alloc"), reduction.region("initializer")
        assert initializer is not None
        code.comment(f"init of {reduction.symbol}")
        arguments = ["%unused"]
        if is_used(initializer.arguments[0]):
            arguments = [reduction.operand(code, code.pointer(reduction.original), "original")]
        if allocator:
            arguments.append(code.inline(allocator, arguments[: len(allocator.arguments)], f"{name_hint}.alloc") or "")
        copy = code.inline(initializer, arguments, f"{name_hint}.init") or code.null()
        if not reduction.is_by_reference:
            neutral, copy = copy, code.slot(f"{name_hint}.partial", reduction.type)
            code.store(neutral, copy, reduction.type)
        pointer = code.type_of(reduction.argument)
        code.bind(reduction.argument, code.cast(f"{name_hint}.partial", "addrspacecast", copy, PTR, pointer))
        return copy

    def _combine_all(self) -> None:
        for reduction, copy in zip(self._reductions, self._copies, strict=True):
            reduction.combine(self._code, self._code.pointer(reduction.original), copy)

    def _clean_up(self) -> None:
        for reduction, copy in zip(self._reductions, self._copies, strict=True):
            if cleanup := reduction.region("cleanup"):
                self._code.comment(f"cleanup of {reduction.symbol}")
                self._code.inline(
                    cleanup, [reduction.operand(self._code, copy, "last")], f"{reduction.name_hint}.cleanup"
                )

    def _list_combiner(self) -> str:
        inner = self._code.outline(self._op, "reduction")
        lists = [inner.names.value("into"), inner.names.value("from")]
        for index, reduction in enumerate(self._reductions):
            entries = (inner.element(f"{list_[1:]}.entry", list_, [str(index)], PTR) for list_ in lists)
            reduction.combine(inner, *(inner.load(f"{reduction.name_hint}.copy", entry, PTR) for entry in entries))
        about = f"reduction of {self._op.name}: combines one thread's copies into another's"
        return self._code.address_of("reduction.combiner", inner.finish(about, [(name, PTR) for name in lists]).symbol)


def _reductions_of(op: Op, code: Code) -> list[_Reduction]:
    if (modifier := op.attributes.get("reduction_mod")) and modifier.text != "defaultmod":
        raise refusal(op, "reduction_mod", f"reduction(mod: {modifier.text})")
    originals, arguments, symbols = op.group(_GROUP), arguments_of(op, _GROUP), op.items("reduction_syms")
    by_reference = [item.text == "true" for item in op.items("reduction_byref")] or [False] * len(originals)
    if not len(originals) == len(arguments) == len(symbols) == len(by_reference):
        raise refusal(op, _GROUP, "reduction", "its variables, declarations and block arguments do not pair up")
    found = []
    for original, argument, symbol, is_by_reference in zip(originals, arguments, symbols, by_reference, strict=True):
        declaration = code.output.module.table.lookup(symbol_path(symbol.text))
        if declaration is None or declaration.name != "omp.declare_reduction":
            raise refusal(op, _GROUP, "reduction", f"{quoted(symbol.text)} is not a reduction of this module")
        found.append(_Reduction(original, argument, symbol.text, declaration, is_by_reference))
        if is_by_reference and op.context.types.differ(found[-1].type, PTR):
            raise refusal(op, _GROUP, "reduction", f"{quoted(symbol.text)} is by reference, but not for a pointer")
    return found
