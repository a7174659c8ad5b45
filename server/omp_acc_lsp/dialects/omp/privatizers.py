"""What an `omp.private` declares."""

from __future__ import annotations

from omp_acc_grammar.behaviours import Verifies
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import text_of


def first_argument(privatizer: Op) -> Value | None:
    return next((region.arguments[0] for region in privatizer.regions if region.arguments), None)


def argument_type(privatizer: Op) -> str | None:
    """Returns the type that the regions take and yield. Where there is an `alloc` region, that is the declared type."""
    if privatizer.context.registry.has("omp.private", "alloc_region"):
        return text_of(privatizer, "type")
    first = first_argument(privatizer)
    return first.type if first else None


def is_firstprivate(privatizer: Op) -> bool:
    return text_of(privatizer, "data_sharing_type") == "firstprivate"


def verifies_privatizers(op_name: str, registry: Registry) -> bool:
    """Returns whether LLVM's verifier checks the number, the symbols and the types of the op's privatizers."""
    if registry.holds(Verifies.MOST_CONSTRUCTS_CHECK_PRIVATIZERS):
        return op_name not in ("omp.single", "omp.sections")
    return op_name == "omp.parallel"
