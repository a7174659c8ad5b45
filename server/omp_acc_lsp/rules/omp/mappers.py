"""The rules of `omp.declare_mapper`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.core.blocks import may_be_terminator
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.fixes.terminators import replace_terminator
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted


@op_rule("mapper-body", "omp.declare_mapper")
def mapper_body(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of a mapper is not one block that ends in `omp.declare_mapper.info`.

    ```diff
     omp.declare_mapper @whole : i32 {
     ^entry(%x: !llvm.ptr):
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
    -  omp.terminator
    +  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
     }
    ```
    """
    if not op.regions or not op.regions[0].node.is_whole:
        return
    blocks = op.regions[0].blocks
    if not blocks:
        yield Finding(op.place, "a mapper needs a body that ends in `omp.declare_mapper.info`")
    elif len(blocks) > 1:
        yield Finding(blocks[1].place, "a mapper has only one block")
    elif blocks[0].ops:
        last = blocks[0].ops[-1]
        # `missing-terminator` reports a block with no terminator at all.
        if last.name != "omp.declare_mapper.info" and may_be_terminator(last) and not last.is_erroneous:
            message = f"a mapper ends in `omp.declare_mapper.info`, not {quoted(last.name)}"
            yield Finding(last.place, message, fixes=replace_terminator(last))


@op_rule("mapper-entry", "omp.declare_mapper.info", severity=Severity.WARNING)
def mapper_entry(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A mapper lists something that is not the result of an `omp.map.info`.

    LLVM rejects a block argument there. It accepts the result of any op, which is a warning here.

    ```diff
     omp.declare_mapper @whole : i32 {
     ^entry(%x: !llvm.ptr):
    -  %map = llvm.mlir.zero : !llvm.ptr
    +  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       omp.declare_mapper.info map_entries(%map : !llvm.ptr)
     }
    ```
    """
    for use in op.group("map_vars"):
        source = use.defining_op
        if use.value is None or (source and (source.name == "omp.map.info" or source.is_erroneous)):
            continue
        message = f"{quoted(use.spelling)} is not the result of an `omp.map.info`"
        related = [(use.value.place, "defined here")]
        if source is None:
            yield Finding(use.place, message, related, severity=Severity.ERROR)
        else:
            outcome = f"{seen_on(Translates.CRASHES_ON_MAPPER_ENTRY)} crashes when the mapper is used"
            yield Finding(use.place, f"{message}; {outcome}", related)
