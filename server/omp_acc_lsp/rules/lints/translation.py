"""IR that verifies, but that `mlir-translate` cannot yet turn into LLVM IR. The tests compare this with that tool."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import TRANSLATION_GAPS, Translates, TranslationGap
from omp_acc_lsp.dialects.omp.constructs import REWRITTEN_BY_FLANG
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.dialects.omp.privatizers import is_firstprivate
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.symbols import PRIVATIZER
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.lints.devices import device_type_of
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_OPS_WITH_GAPS = {f"omp.{name}" for gap in TRANSLATION_GAPS for name in gap.ops.split()}


def _has_target_triple(module: Module) -> bool:
    return module.attribute("llvm.target_triple") is not None


def _is_bound_for_llvm(op: Op, context: CheckContext) -> bool:
    return enclosing(op, "llvm.func") is not None or context.query(_has_target_triple)


@op_rule("untranslatable", *_OPS_WITH_GAPS, *REWRITTEN_BY_FLANG, "omp.loop_nest", severity=Severity.INFO)
def untranslatable(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause or an op verifies, but this release cannot translate it to LLVM IR.

    It is reported only in code that is bound for LLVM IR: in an `llvm.func`, or in a module with a target triple.
    The message names the releases on which that was seen. For any other release, such as 23, nothing is reported.

    ```diff
     llvm.func @f() {
    -  omp.taskwait nowait
    +  omp.taskwait
       llvm.return
     }
    ```
    """
    for gap, field, subject in _gaps_in(op, context):
        if not _is_bound_for_llvm(op, context) or (op.name in REWRITTEN_BY_FLANG and not enclosing(op, "llvm.func")):
            return
        # In a device module, only the kernels of a host function are translated.
        if op.name != "omp.target" and context.query(is_device_module) and device_type_of(op, context) == "host":
            return
        message = f"{seen_on(gap)} stops at {subject}, which is not yet implemented"
        yield Finding(op.clause_place(field) if field else op.place, message)


def _gaps_in(op: Op, context: CheckContext) -> Iterator[tuple[Translates | TranslationGap, str, str]]:
    """Yields for each part of the op that cannot be translated: the gap, its field if any, and a description."""
    registry = context.registry
    gaps = registry.translation_gaps.get(op.name, ())
    if op.name in REWRITTEN_BY_FLANG and registry.holds(Translates.NO_CONSTRUCTS_THAT_FLANG_LOWERS):
        yield Translates.NO_CONSTRUCTS_THAT_FLANG_LOWERS, "", quoted(op.name)
        return
    if whole_op := next((gap for gap in gaps if not gap.field), None):
        yield whole_op, "", quoted(op.name)
        return
    for gap in gaps:
        if op.fields.groups.get(gap.field) or gap.field in op.attributes:
            yield gap, gap.field, f"`{gap.keyword}` on {quoted(op.name)}"
    modifier = op.attributes.get("reduction_mod") if registry.holds(Translates.NO_REDUCTION_MODIFIERS) else None
    if modifier and modifier.text != "defaultmod" and op.name not in ("omp.teams", "omp.taskloop"):
        subject = f"a reduction with the modifier {quoted(modifier.text)}"
        yield Translates.NO_REDUCTION_MODIFIERS, "reduction_mod", subject
    collapse = op.attributes.get("collapse_num_loops") if registry.holds(Translates.NO_COLLAPSED_TASKLOOP) else None
    if collapse and (collapse.integer or 1) > 1 and op.parent and op.parent.name == "omp.taskloop":
        yield Translates.NO_COLLAPSED_TASKLOOP, "collapse_num_loops", "`collapse` in an `omp.taskloop`"
    if op.name == "omp.target" and op.group("private_vars"):
        if registry.holds(Translates.NO_PRIVATE_ON_DEFERRED_TARGET) and "nowait" in op.attributes:
            yield Translates.NO_PRIVATE_ON_DEFERRED_TARGET, "private_vars", "`private` on an `omp.target` with `nowait`"
        privatizers = (context.declaration(found) for found in context.references(op) if found.kind is PRIVATIZER)
        if registry.holds(Translates.NO_FIRSTPRIVATE_ON_TARGET) and any(
            map(is_firstprivate, filter(None, privatizers))
        ):
            yield Translates.NO_FIRSTPRIVATE_ON_TARGET, "private_vars", "a `firstprivate` variable of `omp.target`"
