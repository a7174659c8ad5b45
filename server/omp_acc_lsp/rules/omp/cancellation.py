"""`omp.cancel` and `omp.cancellation_point`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.constructs import CANCELLATION, CANCELLED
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
    "taskgroup": "in an `omp.task`, or in the loop of an `omp.taskloop`",
}


def _cancelled_construct(op: Op, kind: str, context: CheckContext) -> Op | None:
    # Before 21, not even an `scf.if` could be in between.
    closest = next(
        (ancestor for ancestor in op.ancestors() if ancestor.dialect == "omp" or context.release == 20), None
    )
    itself, its_parent = CANCELLED[kind]
    if (op.name, kind, context.release) == ("omp.cancellation_point", "taskgroup", 21):
        its_parent = None
    if (
        closest is None
        or closest.name == itself
        or (context.release == 20 and closest.name == "omp.sections" == its_parent)
    ):
        return closest
    return closest.parent if closest.parent and closest.parent.name == its_parent else None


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
    if kind not in CANCELLED or not has_reliable_ancestors(op) or (context.release == 20 and kind == "taskgroup"):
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
