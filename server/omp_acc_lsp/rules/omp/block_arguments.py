"""The block arguments that clauses define."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.clauses import argument_count, clause_entries, ranges_in_words
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_readable_arguments
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.fixes.arguments import add_missing_arguments
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted


@op_rule("missing-block-arguments", lambda definition: definition.argument_groups, "omp.section")
def missing_block_arguments(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region has fewer entry block arguments than the op's clauses define.

    Each operand of `has_device_addr`, `host_eval`, `in_reduction`, `map_entries` (on `omp.target`), `private`,
    `reduction`, `task_reduction`, `use_device_addr` and `use_device_ptr` needs one, in that order.
    An `omp.section` needs those of its `omp.sections`. The fix adds them, with the types of the operands.

    ```diff
     omp.private {type = private} @counter : i32
     func.func @f(%x: !llvm.ptr) {
       "omp.parallel"(%x) <{private_syms = [@counter], operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>}> ({
    +  ^entry(%mine: !llvm.ptr):
         omp.terminator
       }) : (!llvm.ptr) -> ()
       return
     }
    ```
    """
    if not op.regions or not has_readable_arguments(op.regions[0]):
        return
    present = len(op.regions[0].arguments)
    if present < argument_count(op):
        entries = clause_entries(op)
        owner = "the clauses" if entries[0].clause.op is op else "the clauses of `omp.sections`"
        message = (
            f"{owner} define {counted(len(entries), 'block argument')} ({ranges_in_words(op)}), "
            f"but the region has {present or 'none'}"
        )
        related = [
            (entry.operand.place, f"argument {entry.argument_index}, of {quoted(entry.clause.keyword)}, is missing")
            for entry in entries[present : present + 10]
        ]
        yield Finding(
            op.place, message, related, add_missing_arguments(op, entries, context) if may_build_fixes(context) else []
        )
