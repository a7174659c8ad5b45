"""Writes the globals and functions that offloading adds to a module."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_grammar.behaviours import Translates
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.lowering.llvm_text import initialized_global, string_global
from omp_acc_lsp.lowering.mappers.entries import DeviceGlobal, entries_of, function_of, mappers_in
from omp_acc_lsp.lowering.mappers.function import MapperFunction, name_global
from omp_acc_lsp.lowering.rewriter import CannotRewriteError, UnsupportedError
from omp_acc_lsp.lowering.runtime import MAPPER_NUM_COMPONENTS, PTR, PUSH_MAPPER_COMPONENT
from omp_acc_lsp.lowering.to_runtime.output import Output
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

# An offload entry: a reserved word, the version, the language, flags, address, name, size, and two extra words.
_ENTRY = "!llvm.struct<(i64, i16, i16, i32, ptr, ptr, i64, i64, ptr)>"


def address_table(output: Output, name_hint: str, symbols: Sequence[str | None]) -> str:
    def define(symbol: str) -> list[str]:
        body, type_ = output.new_body(), f"!llvm.array<{len(symbols)} x ptr>"
        items = {index: body.address_of("item", each) for index, each in enumerate(symbols) if each}
        return initialized_global(f"private constant {symbol}", type_, body, body.aggregate("table", type_, items))

    return output.once(("addresses", *symbols), name_hint, define)


def type_table(output: Output, name_hint: str, types: Sequence[int]) -> str:
    values = f"dense<[{', '.join(f'0x{type_:X}' for type_ in types)}]> : tensor<{len(types)}xi64>"
    rest = f"({values}) {{addr_space = 0 : i32}} : !llvm.array<{len(types)} x i64>"
    return output.once(
        values, name_hint, lambda symbol: [f"llvm.mlir.global private unnamed_addr constant {symbol}{rest}"]
    )


def map_name(output: Output, name: str) -> str:
    return output.once(("map name", name), "offload.name", lambda symbol: [name_global(symbol, name)])


def mapper_function(output: Output, mapper: Op, construct: Op) -> str:
    """Returns the symbol of a mapper's function, and writes it unless `omp-lower-mappers` has done so."""
    function = function_of(mapper)
    name = symbol_path(function.symbol)[0]
    if name in output.module.table.symbols:
        output.declare(function)
        return function.symbol

    def define(_: str) -> list[str]:
        try:
            entries = entries_of(mapper, output.module)
        except CannotRewriteError as error:
            raise UnsupportedError(mapper, f"this mapper gets no function: {error}") from None
        for inner in mappers_in(entries):
            mapper_function(output, inner, construct)
        output.declare(MAPPER_NUM_COMPONENTS)
        output.declare(PUSH_MAPPER_COMPONENT)
        names = FreshNames(output.module_values)
        return MapperFunction(mapper, entries, names, lambda name: map_name(output, name), construct.name).lines

    return output.once(mapper, name, define)


def add_reference(output: Output, device_global: DeviceGlobal) -> None:
    """Adds the pointer through which a declare-target variable is mapped. LLVM's translation registers it."""
    variable, _, reference = device_global
    if reference is None or (name := symbol_path(reference)[0]) in output.module.table.symbols:
        return
    if (visibility := variable.attributes.get("sym_visibility")) and visibility.text == "private":
        raise UnsupportedError(variable, f"it is private, so {quoted(name)} would need the source file's identity")

    def define(symbol: str) -> list[str]:
        body = output.new_body()
        address = body.address_of("variable", symbol_token(declared_name(variable) or ""))
        return initialized_global(f"weak {symbol}", PTR, body, address)

    output.once(("reference", variable), name, define)


def region_id(output: Output, fallback: str, registry: Registry) -> str:
    """Returns a byte whose address identifies a target region, and adds the entry that pairs it with a kernel."""
    name = symbol_path(fallback)[0]
    byte = output.once(
        ("region", name),
        f"{name}.region_id",
        lambda symbol: [f"llvm.mlir.global internal constant {symbol}(0 : i8) {{addr_space = 0 : i32}} : i8"],
    )
    kernel = output.once(("kernel", name), f"{name}.kernel_name", lambda symbol: [string_global(symbol, name)])

    def define(symbol: str) -> list[str]:
        body = output.new_body()
        one = body.integer(1, "i16")
        fields = {1: one, 2: one, 4: body.address_of("region_id", byte), 5: body.address_of("name", kernel)}
        prefix = "omp_offloading" if registry.holds(Translates.OMP_OFFLOADING_SECTION) else "llvm_offload"
        section = f', alignment = 8 : i64, section = "{prefix}_entries"'
        return [
            "// The linker gathers these, and the runtime looks for a kernel of that name in each device's image.",
            *initialized_global(
                f"weak constant {symbol}", _ENTRY, body, body.aggregate("entry", _ENTRY, fields), section
            ),
        ]

    output.once(("entry", name), f"{name}.offload_entry", define)
    return byte
