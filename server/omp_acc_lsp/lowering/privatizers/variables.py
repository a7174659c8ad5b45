"""Reads the entries of a `private` clause, and allocates the storage that each needs."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.dialects.host.flang_names import privatized_variable
from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.ir.core import Op, Region, Use, Value
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.lowering.llvm_text import is_llvm_type
from omp_acc_lsp.lowering.rewriter import CannotRewriteError
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.inlining import exits_of, is_used
from omp_acc_lsp.rewrite.variables import Variable, llvm_variable
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

GROUP = "private_vars"
NEEDS_BARRIER = "private_needs_barrier"
ATTRIBUTES = ("private_syms", NEEDS_BARRIER)

_ALLOCA_SPACE = re.compile(r'(?:alloca_memory_space"?\s*[=,]\s*|data_layout\s*=\s*"(?:[^"]*-)?A)([1-9][0-9]*)')


class PrivateVariable(NamedTuple):
    original: Use
    argument: Value
    privatizer: Op

    @property
    def symbol(self) -> str:
        return symbol_token(declared_name(self.privatizer) or "")

    @property
    def name_hint(self) -> str:
        """The base of new values' names. It is the Fortran variable's name, if flang named the privatizer."""
        found = privatized_variable(self.symbol[1:])
        return found.name if found else self.argument.name[1:]

    @property
    def setup(self) -> Region | None:
        """The `init` region, or the `alloc` region of release 20, which allocates the storage itself."""
        return self.privatizer.region("init_region") or self.privatizer.region("alloc_region")

    @property
    def copy(self) -> Region | None:
        return self.privatizer.region("copy_region")

    @property
    def dealloc(self) -> Region | None:
        return self.privatizer.region("dealloc_region")

    @property
    def needs_storage(self) -> bool:
        return self.setup is None or any(map(is_used, self.setup.arguments[1:]))

    @property
    def is_its_storage(self) -> bool:
        """Whether the construct works on the allocation itself, and not on something that `init` makes."""
        if self.setup is None:
            return True
        return [op.operands[:1] for op in exits_of(self.setup)] == [self.setup.arguments[1:]]


def variables_of(op: Op, module: Module) -> list[PrivateVariable]:
    """Returns the variables of an op's `private` clause, or raises `CannotRewriteError`."""
    originals, arguments, symbols = op.group(GROUP), arguments_of(op, GROUP), op.items("private_syms")
    if not len(originals) == len(arguments) == len(symbols):
        raise CannotRewriteError("its variables, privatizers and block arguments do not pair up")
    variables = []
    for original, argument, symbol in zip(originals, arguments, symbols, strict=True):
        path = symbol_path(symbol.text)
        privatizer = module.table.lookup(path) if len(path) == 1 else None
        if privatizer is None or privatizer.name != "omp.private" or not privatizer.is_readable:
            raise CannotRewriteError(f"{quoted(symbol.text)} is not a privatizer of this module")
        types = [argument.type, *(value.type for region in privatizer.regions for value in region.arguments)]
        if any(op.context.types.differ(original.type, type_) for type_ in types):
            raise CannotRewriteError(
                f"{quoted(symbol.text)} is for another type than that of {quoted(original.spelling)}"
            )
        variables.append(PrivateVariable(original, argument, privatizer))
        if (setup := variables[-1].setup) and not exits_of(setup):
            raise CannotRewriteError(f"{quoted(symbol.text)} never yields a variable")
        if variables[-1].needs_storage:
            allocation(variables[-1], "%trial", FreshNames(), module)
    return variables


def allocation(variable: PrivateVariable, name: str, names: FreshNames, module: Module) -> list[str]:
    """Returns the lines that define `name` as a stack allocation, or raises `CannotRewriteError`."""
    types = variable.privatizer.context.types
    pointer, held = variable.argument.type or "", variable.privatizer.attributes["type"].text
    address, content = types.parse(pointer), types.parse(held)
    if address.is_opaque_pointer and is_llvm_type(held, types):
        one = names.value(f"{variable.name_hint}.count")
        lines = [f"{one} = llvm.mlir.constant(1 : i64) : i64"]
        space = alloca_space(module)
        stack = f"!llvm.ptr<{space}>" if space else "!llvm.ptr"
        if not types.differ(stack, pointer):
            return [*lines, f"{name} = {llvm_variable(held, pointer).alloca(one)}"]
        slot = names.value(f"{variable.name_hint}.slot")
        lines.append(f"{slot} = {llvm_variable(held, stack).alloca(one)}")
        return [*lines, f"{name} = llvm.addrspacecast {slot} : {stack} to {pointer}"]
    if address.is_fir_pointer and not content.is_fir_pointer and not content.has_dynamic_size:
        # Unless it is pinned, flang may move an allocation out of the construct, where threads would share it.
        reference = f"!fir.ref<{held}>"
        alloca = f"{Variable('fir', reference, held).alloca()} {{pinned}}"
        if types.same(reference, pointer):
            return [f"{name} = {alloca}"]
        slot = names.value(f"{variable.name_hint}.slot")
        convert = "fir.volatile_cast" if address.is_volatile else "fir.convert"
        return [f"{slot} = {alloca}", f"{name} = {convert} {slot} : ({reference}) -> {pointer}"]
    has_symbols = "?" in address.layout or address.layout.startswith("affine_map")
    if address.name == "memref" and not address.has_dynamic_size and not has_symbols:
        return [f"{name} = {Variable('memref', pointer, held).alloca()}"]
    raise CannotRewriteError(f"there is no known way to allocate {quoted(held)} as {quoted(pointer)}")


def alloca_space(module: Module) -> str | None:
    """Returns the address space of the stack if the data layout sets one, as it does for AMD's GPUs."""
    for op in (module.op, module.end):
        if op and (found := _ALLOCA_SPACE.search(" ".join(op.node.tokens))):
            return found[1]
    return alloca_space(module.parent) if module.parent else None
