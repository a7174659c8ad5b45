"""Collects what lowering adds to a module: functions, globals, declarations of the runtime, and type aliases."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence

from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.signatures import parameter_types
from omp_acc_lsp.ir.symbol_scope import ModuleScope
from omp_acc_lsp.ir.value_names import module_values
from omp_acc_lsp.lowering.abi import extensions_for
from omp_acc_lsp.lowering.llvm_text import Body, initialized_global, string_global
from omp_acc_lsp.lowering.rewriter import Rewriter, UnsupportedError
from omp_acc_lsp.lowering.runtime import Function, Ident, flag_names
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

_IDENT = "!llvm.struct<(i32, i32, i32, i32, ptr)>"
_NO_SOURCE = ";unknown;unknown;0;0;;"


class Output:
    def __init__(self, module: Module, rewrite: Rewriter, lowers: Callable[[Op], bool]) -> None:
        self.module = module
        self.module_values = module_values(module)
        self.rewrite = rewrite
        self._lowers = lowers  # false of an omp op that is to stay
        self.functions: list[list[str]] = []  # these go after the current function
        self.aliases: list[str] = []  # these go before it, or before its module
        self.globals: list[str] = []
        self.declarations: dict[Function, str | None] = {}
        self._symbols: dict[Hashable, str] = {}
        self._symbol_names = FreshNames(is_reserved=module.table.symbols.__contains__)
        self._alias_names = FreshNames(is_reserved=lambda name: name in module.units[0].context.aliases)

    def is_replaced(self, op: Op) -> bool:
        return op.dialect == "omp" and self._lowers(op)

    def uses_of(self, value: Value) -> Sequence[Use]:
        return self.rewrite.snapshot.locate(value.owner).unit.uses_of(value)

    def scope_of(self, op: Op) -> ModuleScope:
        return ModuleScope(self.rewrite.snapshot.locate(op).unit, self.module)

    def symbol(self, name_hint: str) -> str:
        """Returns a fresh symbol, with its `@`."""
        return symbol_token(self._symbol_names.fresh(name_hint))

    def alias(self, name_hint: str, op: Op) -> str:
        """Returns a fresh type alias, with its `!`. The caller adds its definition to `aliases`."""
        # The modules of a chunk share their aliases.
        modules = [module for module in self.rewrite.snapshot.locate(op).chunk.modules if module.units]
        number = modules.index(self.module)
        name = re.sub(r"\W", "_", name_hint, flags=re.ASCII) + f"_in_{number}" * (number > 0)
        return self._alias_names.fresh(f"!{'t' * name[0].isdigit()}{name}")

    def shared_alias(self, name_hint: str, op: Op, type_: str, about: str) -> str:
        """Returns the alias for a fixed type. It is defined once, under the comment `about`."""
        if type_ not in self._symbols:
            self._symbols[type_] = self.alias(name_hint, op)
            self.aliases += [f"// {about}", f"{self._symbols[type_]} = {type_}"]
        return self._symbols[type_]

    def new_body(self) -> Body:
        """Returns a builder for the initializer of a global."""
        return Body(FreshNames(self.module_values))

    def once(self, key: Hashable, name_hint: str, define: Callable[[str], Iterable[str]]) -> str:
        """Returns the symbol of the global for `key`. The first time, `define` turns a fresh symbol into its lines."""
        if key not in self._symbols:
            self._symbols[key] = self.symbol(name_hint)
            lines = list(define(self._symbols[key]))
            self.globals += lines
        return self._symbols[key]

    def zeroed(self, name: str, type_: str, linkage: str = "common") -> str:
        """Returns a zero-initialized global. Object files share a common one, so its name is part of the ABI."""
        if (existing := self.module.table.symbols.get(name)) and _is_common(existing):
            return symbol_token(name)

        def define(symbol: str) -> list[str]:
            body = self.new_body()
            zero = body.aggregate("zero", type_, {})
            return initialized_global(f"{linkage} {symbol}", type_, body, zero, ", alignment = 8 : i64")

        return self.once(name, name, define)

    def lock(self, name: str) -> str:
        return self.zeroed(f".gomp_critical_user_{name}.var", "!llvm.array<8 x i32>")

    def ident(self, flags: Ident) -> str:
        """Returns a global `ident_t`. The runtime reads its flags, and shows its source location in messages."""
        name_hint = f"ident.{flag_names(flags & ~Ident.KMPC, '.')}".rstrip(".")
        return self.once(("ident", flags), f"kmp.{name_hint}", lambda symbol: self._ident(symbol, flags | Ident.KMPC))

    def declare(self, function: Function) -> None:
        """Declares a runtime function. Raises `UnsupportedError` if the module uses its name for something else."""
        name = symbol_path(function.symbol)[0]
        if function in self.declarations or name in self._symbol_names:
            return
        existing = self.module.table.symbols.get(name)
        declaration = function.declaration(extensions_for(self.module))
        if existing and not _has_signature(existing, function):
            raise UnsupportedError(existing, f"the lowered code needs this name for {quoted(declaration)}")
        self.declarations[function] = None if existing else declaration

    def _ident(self, symbol: str, flags: Ident) -> list[str]:
        source = self.once("source", "kmp.source", lambda symbol: [string_global(symbol, _NO_SOURCE)])
        body = self.new_body()
        body.comment(f"flags {int(flags)} ({flag_names(flags)})")
        ident = body.aggregate("ident", _IDENT, {1: body.integer(int(flags)), 4: body.address_of("source", source)})
        return initialized_global(f"private unnamed_addr constant {symbol}", _IDENT, body, ident)


def _is_common(op: Op) -> bool:
    return op.name == "llvm.mlir.global" and any(re.search(r"^common$|<common>", token) for token in op.node.tokens)


def _has_signature(declared: Op, function: Function) -> bool:
    parameters = parameter_types(declared) if declared.name == "llvm.func" else None
    if parameters is None or len(parameters) != len(function.parameters):
        return False
    tokens = declared.node.tokens
    if declared.is_generic:
        stated = declared.context.types.parse(declared.attributes["function_type"].text)
        result, is_variadic = next(iter(stated.result_texts), None), "..." in stated.parameters
    else:
        after = [token for token in tokens[tokens.index("->") + 1 :] if token != "("] if "->" in tokens else []
        result, is_variadic = next(iter(after), None), "..." in "".join(tokens[: tokens.index(")")])
    pairs = zip([*parameters, result or "none"], [*function.parameters, function.result or "none"], strict=True)
    return is_variadic == function.is_variadic and not any(declared.context.types.differ(*pair) for pair in pairs)
