"""The rules of `omp.cancel` and `omp.cancellation_point`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, CANCELLED, TASKLOOP_WRAPPERS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_reliable_ancestors, text_of
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted

_REQUIRED_PLACES = {
    "parallel": "directly in an `omp.parallel`",
    "loop": "in the loop of an `omp.wsloop`",
    "sections": "in a section of `omp.sections`",
    "taskgroup": "in an `omp.task`, or in the loop of a `taskloop`",
}


def _cancelled_construct(op: Op, kind: str, context: CheckContext) -> Op | None:
    needs_parent = context.registry.holds(Verifies.CANCEL_NEEDS_DIRECT_PARENT)
    closest = next((ancestor for ancestor in op.ancestors() if ancestor.dialect == "omp" or needs_parent), None)
    itself, its_parent = CANCELLED[kind]
    is_taskgroup_point = (op.name, kind) == ("omp.cancellation_point", "taskgroup")
    if is_taskgroup_point and context.registry.holds(Verifies.CANCELLATION_POINT_NEEDS_TASK):
        its_parent = None
    if (
        closest is None
        or closest.name == itself
        or (
            closest.name == "omp.sections" == its_parent
            and context.registry.holds(Verifies.CANCEL_DIRECTLY_IN_SECTIONS)
        )
    ):
        return closest
    parents = TASKLOOP_WRAPPERS if its_parent in TASKLOOP_WRAPPERS else (its_parent,)
    return closest.parent if closest.parent and closest.parent.name in parents else None


@op_rule("cancellation", *CANCELLATION)
def cancellation(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A cancellation is not closely nested in the construct that it names, or that one has `nowait` or `ordered`.

    ```diff
     func.func @f() {
       omp.parallel {
    -    omp.cancel cancellation_construct_type(loop)
    +    omp.cancel cancellation_construct_type(parallel)
         omp.terminator
       }
       return
     }
    ```
    """
    kind = text_of(op, "cancel_directive")
    if kind not in CANCELLED or not has_reliable_ancestors(op):
        return
    if kind == "taskgroup" and not context.registry.holds(Verifies.CANCEL_TASKGROUP_IS_CHECKED):
        return
    construct = _cancelled_construct(op, kind, context)
    if construct is None:
        yield Finding(
            op.clause_place("cancel_directive"), f"{quoted(op.name)} of `{kind}` belongs {_REQUIRED_PLACES[kind]}"
        )
    elif op.name == "omp.cancel" and kind in ("loop", "sections"):
        for clause in ("nowait", "ordered") if kind == "loop" else ("nowait",):
            if clause in construct.attributes:
                related = [(construct.clause_place(clause), "the clause")]
                yield Finding(op.place, f"an {quoted(construct.name)} with `{clause}` cannot be cancelled", related)
