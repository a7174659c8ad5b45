"""What verifies, but `mlir-translate` cannot yet turn into LLVM IR. The tests hold the tables against that tool."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_grammar.table import LATEST_RELEASE
from omp_acc_lsp.dialects.omp.clauses import is_firstprivate
from omp_acc_lsp.dialects.omp.constructs import CANCELLATION
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import PRIVATIZER
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.lints.devices import device_type_of
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


class _Gap(NamedTuple):
    field: str  # an operand group or an attribute
    keyword: str
    ops: str
    last_release: int = LATEST_RELEASE


_GAPS = (
    _Gap(
        "allocate_vars", "allocate", "parallel teams sections single task taskgroup taskloop target wsloop distribute"
    ),
    _Gap("private_vars", "private", "teams sections single"),
    _Gap("in_reduction_vars", "in_reduction", "task taskloop target"),
    _Gap("task_reduction_vars", "task_reduction", "taskgroup"),
    _Gap("reduction_vars", "reduction", "taskloop"),
    _Gap("reduction_vars", "reduction", "teams simd", 20),
    _Gap("depend_vars", "depend", "taskwait target_enter_data target_exit_data target_update"),
    _Gap("nowait", "nowait", "taskwait"),
    _Gap("order", "order", "wsloop distribute"),
    _Gap("par_level_simd", "par_level_simd", "ordered.region"),
    _Gap("bare", "ompx_bare", "target"),
    _Gap("device", "device", "target", 21),
    _Gap("is_device_ptr_vars", "is_device_ptr", "target", 21),
    _Gap("linear_vars", "linear", "wsloop simd", 21),
    _Gap("dist_schedule_chunk_size", "dist_schedule_chunk_size", "distribute", 21),
    _Gap("nontemporal_vars", "nontemporal", "simd", 20),
)
_GAPS_BY_OP = {
    f"omp.{name}": [gap for gap in _GAPS if name in gap.ops.split()] for gap in _GAPS for name in gap.ops.split()
}
# With the last release that cannot translate them.
_WHOLE_OPS = {
    "omp.allocate_dir": LATEST_RELEASE,
    "omp.taskloop": 21,
    **dict.fromkeys(("omp.distribute", *CANCELLATION), 20),
}
# flang rewrites these before it reaches the llvm dialect.
_LOWERED_EARLIER = ("omp.loop", "omp.workshare", "omp.workdistribute")


def _has_target_triple(module: Module) -> bool:
    return module.attribute("llvm.target_triple") is not None


@op_rule("untranslatable", *_GAPS_BY_OP, *_WHOLE_OPS, *_LOWERED_EARLIER, "omp.loop_nest", severity=Severity.INFO)
def untranslatable(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A clause or an op verifies, but this release cannot translate it to LLVM IR.

    It is reported only in code that is bound for LLVM IR: in an `llvm.func`, or in a module with a target triple.

    ```diff
     llvm.func @f() {
    -  omp.taskwait nowait
    +  omp.taskwait
       llvm.return
     }
    ```
    """
    for field, subject in _gaps_in(op, context):
        is_llvm = any(outer.name == "llvm.func" for outer in op.ancestors())
        if not is_llvm and (op.name in _LOWERED_EARLIER or not context.ask(_has_target_triple)):
            return
        # Of host code, a device module translates only the kernels.
        if op.name != "omp.target" and context.ask(is_device_module) and device_type_of(op, context) == "host":
            return
        message = f"`mlir-translate` of LLVM {context.release} stops at {subject}, which is not yet implemented"
        yield Finding(op.clause_place(field) if field else op.place, message)


def _gaps_in(op: Op, context: CheckContext) -> Iterator[tuple[str, str]]:
    """The field of each, if it has one, and its name in words."""
    if op.name in _LOWERED_EARLIER or context.release <= _WHOLE_OPS.get(op.name, 0):
        yield "", quoted(op.name)
        return
    for gap in _GAPS_BY_OP.get(op.name, ()):
        if context.release <= gap.last_release and (op.fields.groups.get(gap.field) or gap.field in op.attributes):
            yield gap.field, f"`{gap.keyword}` on {quoted(op.name)}"
    modifier = op.attributes.get("reduction_mod")
    if modifier and modifier.text != "defaultmod" and op.name not in ("omp.teams", "omp.taskloop"):
        yield "reduction_mod", f"a reduction with the modifier {quoted(modifier.text)}"
    collapse = op.attributes.get("collapse_num_loops")
    if collapse and (collapse.integer or 1) > 1 and op.parent and op.parent.name == "omp.taskloop":
        yield "collapse_num_loops", "`collapse` in an `omp.taskloop`"
    if op.name == "omp.target" and op.group("private_vars"):
        if context.release == 21 and "nowait" in op.attributes:
            yield "private_vars", "`private` on an `omp.target` with `nowait`"
        privatizers = (context.declaration(found) for found in context.references(op) if found.kind is PRIVATIZER)
        if context.release == 20 and any(privatizer and is_firstprivate(privatizer) for privatizer in privatizers):
            yield "private_vars", "a `firstprivate` variable of `omp.target`"
