"""Implements the pass `omp-lower-mappers`."""

from __future__ import annotations

from itertools import count

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.value_names import module_values
from omp_acc_lsp.lowering.abi import extensions_for
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.mappers.entries import Entry, entries_of, function_of, mappers_in
from omp_acc_lsp.lowering.mappers.function import MapperFunction, name_global
from omp_acc_lsp.lowering.rewriter import CannotRewriteError, Rewriter
from omp_acc_lsp.lowering.runtime import MAPPER_NUM_COMPONENTS, PUSH_MAPPER_COMPONENT, Function
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

_RUNTIME = (MAPPER_NUM_COMPONENTS, PUSH_MAPPER_COMPONENT)


def _declaration(function: Function, module: Module) -> Op | None:
    return module.table.lookup(symbol_path(function.symbol))


def _entries(mapper: Op, module: Module) -> list[Entry]:
    """Returns a mapper's entries. Raises `CannotRewriteError` if it, or any mapper that it calls, cannot be lowered."""
    entries = entries_of(mapper, module)
    seen, waiting = {mapper}, list(mappers_in(entries))
    while waiting:
        if (other := waiting.pop()) not in seen and not _declaration(function_of(other), module):
            seen.add(other)
            try:
                waiting += mappers_in(entries_of(other, module))
            except CannotRewriteError:
                raise CannotRewriteError(f"it needs that of {_title(other)}, which gets none") from None
    for function in (*_RUNTIME, *map(function_of, mappers_in(entries))):
        if (declared := _declaration(function, module)) and declared.name != "llvm.func":
            raise CannotRewriteError(f"{quoted(function.symbol)} is taken, and is no `llvm.func`")
    return entries


def _title(mapper: Op) -> str:
    return quoted(symbol_token(declared_name(mapper) or ""))


def _gets_a_function(op: Op, module: Module) -> bool:
    """Returns whether `op` is a mapper that the pass lowers, or a map that names one."""
    symbol = op.attributes.get("mapper_id") if op.name == "omp.map.info" else None
    mapper = module.table.lookup(symbol_path(symbol.text)) if symbol else op
    if mapper is None or mapper.name != "omp.declare_mapper" or _declaration(function_of(mapper), module):
        return False
    try:
        _entries(mapper, module)
    except CannotRewriteError:
        return False
    return True


class _MapNames:
    """Makes the globals that hold the names of maps, which the runtime prints in its messages."""

    def __init__(self, module: Module) -> None:
        self._free = (f"@omp_map_name.{n}" for n in count() if not module.table.lookup((f"omp_map_name.{n}",)))
        self._symbols: dict[str, str] = {}
        self._unwritten: list[str] = []

    def symbol(self, name: str) -> str:
        if name not in self._symbols:
            self._symbols[name] = next(self._free)
            self._unwritten.append(name_global(self._symbols[name], name))
        return self._symbols[name]

    def new_globals(self) -> list[str]:
        lines, self._unwritten = self._unwritten, []
        return lines


@module_pass("omp-lower-mappers", affects=_gets_a_function)
def lower_mappers(module: Module, rewrite: Rewriter) -> None:
    """Give each `omp.declare_mapper` the function that the offload runtime calls (llvm dialect only).

    The declaration stays, since maps name it.
    """
    map_names, taken = _MapNames(module), module_values(module)
    extensions = extensions_for(module)
    undeclared = [function.declaration(extensions) for function in _RUNTIME if not _declaration(function, module)]
    for mapper in module.ops:
        if mapper.name != "omp.declare_mapper" or _declaration(function_of(mapper), module):
            continue
        try:
            function = MapperFunction(mapper, _entries(mapper, module), FreshNames(taken), map_names.symbol)
        except CannotRewriteError as error:
            rewrite.note(mapper, f"{_title(mapper)} gets no function: {error}")
            continue
        rewrite.lines_after(mapper, [*undeclared, *map_names.new_globals(), *function.lines])
        undeclared = []
