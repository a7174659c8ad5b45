"""The ops that an acc data clause becomes: an entry op before the construct, and often an exit op after it."""

from __future__ import annotations

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import text_of

# The entry ops that an exit op may follow.
ENTRY_OPS = (
    "acc.copyin",
    "acc.create",
    "acc.present",
    "acc.nocreate",
    "acc.attach",
    "acc.getdeviceptr",
    "acc.update_device",
)
EXIT_OPS = ("acc.copyout", "acc.delete", "acc.detach", "acc.update_host")
# These exit ops copy data back, so they also name the host's variable.
COPYING_EXIT_OPS = ("acc.copyout", "acc.update_host")
RECIPES = ("acc.private.recipe", "acc.firstprivate.recipe", "acc.reduction.recipe")
# These make a private copy, as a recipe describes it.
RECIPE_USERS = ("acc.private", "acc.firstprivate", "acc.firstprivate_map", "acc.reduction")
# LLVM's verifier accepts any clause, modifier and type on this op.
UNVERIFIED_DATA_OP = "acc.getdeviceptr"
# The clauses that each op can come from, besides the one that is its default.
_OTHER_CLAUSES = {
    "acc.copyin": "copyin_readonly copy reduction",
    "acc.create": "create_zero copyout copyout_zero",
    "acc.copyout": "copyout_zero copy reduction",
    "acc.delete": "create create_zero copyin copyin_readonly present no_create declare_device_resident declare_link",
    "acc.detach": "attach",
    "acc.update_host": "update_self",
    "acc.cache": "cache_readonly",
}
_ALWAYS = ("always", "alwaysin", "alwaysout", "capture")
MODIFIERS = {
    "acc.copyin": ("readonly", *_ALWAYS),
    "acc.create": ("zero", *_ALWAYS),
    "acc.copyout": ("zero", *_ALWAYS),
    "acc.delete": ("zero", "readonly", *_ALWAYS),
    "acc.cache": ("readonly",),
}


def is_data_op(op: Op) -> bool:
    return op.dialect == "acc" and op.definition is not None and "dataClause" in op.definition.attributes


def data_clause_of(data_op: Op) -> str:
    """Returns the clause that the op comes from, such as `acc_copy`."""
    return text_of(data_op, "dataClause") or ""


def allowed_clauses(definition: Definition) -> list[str]:
    """Returns the clauses that a data op can come from. The first is its default."""
    others = _OTHER_CLAUSES.get(definition.name, "").split()
    return [definition.attributes["dataClause"].default, *(f"acc_{name}" for name in others)]
