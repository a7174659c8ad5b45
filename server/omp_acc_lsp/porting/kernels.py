"""States the `kernel_type` of an `omp.target`, which LLVM 22 infers from the constructs inside it."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.constructs import COMBINED, COMPOSITE
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.dialects.omp.kernel import Kernel, kernel_of, nest_of
from omp_acc_lsp.dialects.omp.renamed import operands_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import has_field
from omp_acc_lsp.porting.dictionaries import without_tokens
from omp_acc_lsp.porting.rewriter import Rewriter
from omp_acc_lsp.rewrite.editing import append
from omp_acc_lsp.rules.fixes.hoisting import Hoister

_OVERSUBSCRIPTION = ("assume_teams_oversubscription", "assume_threads_oversubscription")


def state_kernel_type(target: Op, rewriter: Rewriter) -> None:
    kernel, nest = kernel_of(target), nest_of(target)
    if "kernel_type" in target.attributes or kernel is None or nest is None:
        return  # with a syntax error inside, the type would be a guess
    if "bare" in target.attributes:
        _write(target, "bare", rewriter)
        _remove_bare(target, rewriter)
        rewriter.set_attribute(target, COMBINED)
        return
    inside = _bounds_to_hoist(target, kernel, rewriter.module)
    if kernel.loop is None or (not kernel.is_spmd and len(inside) == len(kernel.loop.operands)):
        _write(target, "generic", rewriter)
        return
    is_no_loop = _is_no_loop(nest, rewriter.module)
    _write(target, "spmd_no_loop" if is_no_loop else "spmd" if kernel.is_spmd else "generic", rewriter)
    # A bound that the host may compute differently stays, and the rule `kernel-type` then reports it.
    hoister = Hoister(target, rewriter.unit, rewriter.names)
    if hoister.hoist(inside) and hoister.keeps_values(kernel.loop):
        rewriter.change(*hoister.changes(resizes=False))
        rewriter.added_operands[target]["host_eval_vars"] += len(hoister.entries)
    for op in (target, *nest):
        is_composite = op.name == "omp.parallel" and COMPOSITE in op.attributes
        if op.name in ("omp.target", "omp.teams", "omp.parallel") and not is_composite:
            rewriter.set_attribute(op, COMBINED)


def _write(target: Op, kernel_type: str, rewriter: Rewriter) -> None:
    if target.is_generic:
        rewriter.set_attribute(target, "kernel_type", f"#omp<kernel_type({kernel_type})>")
    else:
        rewriter.change(append(target.place, f" kernel_type({kernel_type})"))


def _remove_bare(target: Op, rewriter: Rewriter) -> None:
    rewriter.remove_attribute(target, "bare")
    for keyword, tokens in target.node.layout.clauses:
        if keyword == "ompx_bare":
            rewriter.change(without_tokens(target, tokens.first, tokens.first))


def _bounds_to_hoist(target: Op, kernel: Kernel, module: Module) -> list[Use]:
    """Returns the bounds and steps of the kernel's loop that a host module does not pass through `host_eval`."""
    if kernel.loop is None or is_device_module(module):
        return []
    on_host = set(arguments_of(target, "host_eval_vars"))
    return [use for use in kernel.loop.uses if use.value not in on_host]


def _is_no_loop(nest: list[Op], module: Module) -> bool:
    """Returns whether LLVM 22 would give each iteration a thread of its own."""
    constructs = {op.name: op for op in nest}
    teams, loop, flags = constructs.get("omp.teams"), constructs.get("omp.wsloop"), module.attribute("omp.flags")
    if not (teams and loop and flags):
        return False
    assumed = {flag.key for flag in flags.items if flag.text == "true"}
    has_size = bool(operands_of(teams, "num_teams_upper"))
    has_reduction = has_field(teams, "reduction_vars") or has_field(loop, "reduction_vars")
    return assumed.issuperset(_OVERSUBSCRIPTION) and not has_size and not has_reduction


def drop_composite(op: Op, rewriter: Rewriter) -> None:
    """Removes `omp.composite` from a construct on which it never meant anything."""
    if COMPOSITE in op.attributes:
        rewriter.remove_attribute(op, COMPOSITE)
