"""Lowers `omp.threadprivate`."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.memory import sources
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import PTR, THREADPRIVATE_CACHED
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import construct
from omp_acc_lsp.lowering.to_runtime.values import global_type
from omp_acc_lsp.syntax.tokens import symbol_path

_LOCAL = re.compile(r"^(?:private|internal)$|linkage<(?:private|internal)>")


@construct("omp.threadprivate", "sym_addr")
def threadprivate(op: Op, code: Code) -> None:
    original = op.uses[0]
    source = original.value and sources(original.value, frozenset({"llvm.addrspacecast"}))[-1].op
    symbol = attribute_text(source, "global_name") if source and source.name == "llvm.mlir.addressof" else ""
    variable = code.output.module.table.lookup(symbol_path(symbol)) if symbol else None
    type_ = global_type(variable) if variable else None
    if variable is None or type_ is None:
        raise UnsupportedError(op, "its operand is not the address of a global, so its size is not known")

    name = symbol_path(symbol)[0]
    linkage = "internal" if any(map(_LOCAL.search, variable.node.tokens)) else "common"
    cache = code.address_of("threadprivate.cache", code.output.zeroed(f"{name}.cache", PTR, linkage))
    code.comment(f"omp.threadprivate: this thread's copy of {symbol}")
    arguments = [code.pointer(original), code.size_of("threadprivate", type_), cache]
    copy = code.name_of(op.results[0]) if op.results else code.names.value("copy")
    if (pointer := code.type_of(original)) == PTR:
        code.kmpc_as(copy, THREADPRIVATE_CACHED, *arguments)
    else:
        generic = code.kmpc(THREADPRIVATE_CACHED, *arguments, name_hint="copy")
        code.add(f"{copy} = llvm.addrspacecast {generic} : {PTR} to {pointer}")
