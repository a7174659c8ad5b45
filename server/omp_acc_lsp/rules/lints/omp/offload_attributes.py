"""The attributes that say how a module is offloaded. LLVM ignores one with another name, and so does without it."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dialects.omp.declare_target import DECLARE_TARGET
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.rule import chunk_rule, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted

_DEVICE_FLAGS = ("omp.is_target_device", "omp.is_gpu")
_ON_MODULES = (*_DEVICE_FLAGS, "omp.target_triples", "omp.host_ir_filepath", "omp.requires", "omp.version", "omp.flags")
_GPU_TRIPLES = ("amdgcn", "nvptx")


def _misspelt(op: Op, key: str, meant: str) -> Finding:
    place = op.attribute_place(key)
    fix = Fix.unsafe(f"Change to {quoted(meant)}", Change(place, place.text.replace(key, meant, 1)))
    return Finding(place, f"LLVM ignores an attribute named {quoted(key)}{did_you_mean(meant)}", fixes=[fix])


@op_rule(
    "ignored-attribute",
    *FUNCTIONS,
    *("llvm.mlir.global", "fir.global", "memref.global"),
    severity=Severity.WARNING,
    only_if=lambda layout: layout.dictionaries,
    is_local=True,
)
def ignored_mark(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The name of `omp.declare_target`, or of an omp attribute of a module, is misspelt.

    ```diff
    -llvm.func @f() attributes {omp.declaretarget = #omp.declaretarget<device_type = (any), capture_clause = (to)>}
    +llvm.func @f() attributes {omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (to)>}
    ```
    """
    for key, attribute in op.attributes.items() if DECLARE_TARGET not in op.attributes else ():
        if attribute.type == "omp.declaretarget":
            yield _misspelt(op, key, DECLARE_TARGET)


@chunk_rule("ignored-attribute", Severity.WARNING)
def ignored_module_attribute(chunk: Chunk) -> Iterator[Finding]:
    for op in (op for module in chunk.modules for op in (module.op, module.end) if op):
        for key in (key for key in op.attributes if key.startswith("omp.") and key not in _ON_MODULES):
            if meant := nearest(key, (name for name in _ON_MODULES if name not in op.attributes), cutoff=0.85):
                yield _misspelt(op, key, meant)


@chunk_rule("gpu-module-flags", Severity.WARNING)
def gpu_module_flags(chunk: Chunk) -> Iterator[Finding]:
    """A module for a GPU has omp ops, but does not say that it is for a device, so it is translated as for the host.

    If only `omp.is_gpu` is missing, which matters to reductions, it is an info.

    ```diff
    -module attributes {llvm.target_triple = "amdgcn-amd-amdhsa", omp.is_gpu = true} {
    +module attributes {llvm.target_triple = "amdgcn-amd-amdhsa", omp.is_gpu = true, omp.is_target_device = true} {
       llvm.func @f() {
         omp.barrier
         llvm.return
       }
     }
    ```
    """
    for module in chunk.modules:
        triple = module.attribute("llvm.target_triple")
        missing = [flag for flag in _DEVICE_FLAGS if module.attribute(flag) is None]
        if not (module.op and triple and triple.text.startswith(_GPU_TRIPLES) and missing):
            continue
        if any(op.dialect == "omp" for unit in module.units for op in unit.omp_acc_ops):
            outcome = f"{seen_on(Translates.NEEDS_DEVICE_FLAGS)} writes code for the host's runtime"
            for flag in missing:
                message = f"the module is for {quoted(triple.text)}, but without `{flag} = true`, {outcome}"
                yield Finding(module.op.place, message, severity=Severity.INFO if flag == "omp.is_gpu" else None)
