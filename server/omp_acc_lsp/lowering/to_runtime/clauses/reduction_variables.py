"""Reads the entries of the three reduction clauses, and inlines the regions of their declarations."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from omp_acc_lsp.dialects.host.stored_types import stored_type
from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.ir.core import Op, Region, Use, Value
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import PTR
from omp_acc_lsp.lowering.to_runtime.code import Code, Storage
from omp_acc_lsp.lowering.to_runtime.name_hints import name_hint_for
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.rewrite.inlining import is_used
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.phrases import quoted


def fields_of(clause: str) -> tuple[str, str, str]:
    return f"{clause}_vars", f"{clause}_syms", f"{clause}_byref"


class Reduction(NamedTuple):
    clause: str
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

    def initialize(
        self, code: Code, original: Callable[[], str], storage: Storage | None = None, at: str | None = None
    ) -> str:
        """Makes a copy with the neutral value, and returns its address. With `at`, an earlier copy's place is reused.

        `original` gives the address of the original, if that is needed.
        """
        allocator, initializer, name_hint = self.region("alloc"), self.region("initializer"), self.name_hint
        assert initializer is not None
        code.comment(f"init of {self.symbol}")
        arguments = [self.operand(code, original(), "original") if is_used(initializer.arguments[0]) else "%unused"]
        kept = storage if self.is_by_reference else None
        if allocator:
            given = arguments[: len(allocator.arguments)]
            arguments.append(at or code.inline(allocator, given, f"{name_hint}.alloc", kept) or "")
        result = code.inline(initializer, arguments, f"{name_hint}.init", kept) or code.null()
        if self.is_by_reference:
            return result
        copy = at or (storage or code.slot)(f"{name_hint}.partial", self.type)
        code.store(result, copy, self.type)
        return copy

    def clean_up(self, code: Code, copy: str) -> None:
        if cleanup := self.region("cleanup"):
            code.comment(f"cleanup of {self.symbol}")
            code.inline(cleanup, [self.operand(code, copy, "last")], f"{self.name_hint}.cleanup")

    def bind(self, code: Code, copy: str) -> None:
        """Makes the region's ops use this copy."""
        pointer = code.type_of(self.argument)
        code.bind(self.argument, code.cast(f"{self.name_hint}.partial", "addrspacecast", copy, PTR, pointer))

    def refusal(self, why: str) -> UnsupportedError:
        return refusal(self.original.op, fields_of(self.clause)[0], self.clause, why)


def reductions_of(op: Op, clause: str, code: Code) -> list[Reduction]:
    group, symbols_field, by_reference_field = fields_of(clause)
    originals, arguments, symbols = op.group(group), arguments_of(op, group), op.items(symbols_field)
    by_reference = [item.text == "true" for item in op.items(by_reference_field)] or [False] * len(originals)
    if not len(originals) == len(arguments) == len(symbols) == len(by_reference):
        raise refusal(op, group, clause, "its variables, declarations and block arguments do not pair up")
    found = []
    for original, argument, symbol, is_by_reference in zip(originals, arguments, symbols, by_reference, strict=True):
        declaration = code.output.module.table.lookup(symbol_path(symbol.text))
        if declaration is None or declaration.name != "omp.declare_reduction":
            raise refusal(op, group, clause, f"{quoted(symbol.text)} is not a reduction of this module")
        found.append(Reduction(clause, original, argument, symbol.text, declaration, is_by_reference))
        if is_by_reference and op.context.types.differ(found[-1].type, PTR):
            raise refusal(op, group, clause, f"{quoted(symbol.text)} is by reference, but not for a pointer")
        if not is_by_reference:
            _check_width(found[-1], code)
    return found


def _check_width(reduction: Reduction, code: Code) -> None:
    """Combining would overrun a narrower variable, and change only a part of a wider one."""
    scope = code.output.scope_of(reduction.original.op)
    held, reduced = map(scope.types.parse, (stored_type(reduction.original.value, scope), reduction.type))
    if held.width and reduced.width and (held.width + 7) // 8 != (reduced.width + 7) // 8:
        variable = f"{quoted(reduction.original.spelling)} holds {quoted(held.text)}"
        raise reduction.refusal(f"{reduction.symbol} is for {quoted(reduced.text)}, but {variable}")
