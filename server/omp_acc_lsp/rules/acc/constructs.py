"""Where the operands of a construct must come from, and where a directive may appear."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.acc.constructs import (
    DATA_SOURCES,
    DECLARE_OPS,
    DEVICE_CONSTRUCTS,
    DEVICE_MANAGEMENT,
    PRIVATIZING,
    PRIVATIZING_CONSTRUCTS,
)
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import enclosing, text_of
from omp_acc_lsp.rules.common.fields import listed_twice, one_item_each, wrong_sources
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


@op_rule("not-a-data-op", *DATA_SOURCES, *PRIVATIZING_CONSTRUCTS)
def not_a_data_op(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An operand of an acc construct is not the result of a data op that the construct can have.

    If the operand is the variable itself and a block argument, LLVM's verifier crashes.

    ```diff
     func.func @f(%a: memref<f32>) {
    -  acc.enter_data dataOperands(%a : memref<f32>)
    +  %d = acc.copyin varPtr(%a : memref<f32>) -> memref<f32> {structured = false}
    +  acc.enter_data dataOperands(%d : memref<f32>)
       return
     }
    ```
    """
    # LLVM does not check the private operands of `acc.kernels`.
    for group in ("dataClauseOperands", *(PRIVATIZING if op.name in PRIVATIZING_CONSTRUCTS else ())):
        yield from (finding for _, finding in wrong_sources(op, group))


@op_rule("data-clause", *DECLARE_OPS)
def undeclared_variable(op: Op, context: CheckContext) -> Iterator[Finding]:
    if not context.registry.holds(Verifies.DECLARE_NEEDS_MARKED_VARIABLE):
        return
    for entry in (use.defining_op for use in op.group("dataClauseOperands")):
        variable = entry.operand("var") if entry else None
        source = variable.defining_op if variable else None
        if entry is None or variable is None or source is None or not source.is_readable:
            continue
        declared = source.attributes.get("acc.declare")
        clause, wanted = declared.get("dataClause") if declared else None, text_of(entry, "dataClause")
        if clause is None or clause.text != wanted:
            message = f"LLVM 20 needs `acc.declare = #acc.declare<dataClause = {wanted}>` on the op that defines this"
            yield Finding(variable.place, message, [(source.place, "defined here")])


@op_rule("repeated-variable", *PRIVATIZING_CONSTRUCTS)
def repeated_private(op: Op, context: CheckContext) -> Iterator[Finding]:
    for group in PRIVATIZING:
        yield from listed_twice(op, group)


@op_rule("repeated-variable", "acc.host_data")
def repeated_use_device(op: Op, context: CheckContext) -> Iterator[Finding]:
    first: dict[Value, Use] = {}
    for use in op.group("dataClauseOperands") if context.registry.holds(Verifies.USE_DEVICE_IS_UNIQUE) else ():
        variable = use.defining_op.operand("var") if use.defining_op else None
        if variable and variable.value and (earlier := first.setdefault(variable.value, use)) != use:
            message = f"`acc.host_data` has {quoted(variable.spelling)} in `use_device` twice"
            yield Finding(use.place, message, [(earlier.place, "first here")])


@op_rule("clause-lengths", *PRIVATIZING_CONSTRUCTS, is_local=True)
def recipe_count(op: Op, context: CheckContext) -> Iterator[Finding]:
    assert op.definition is not None
    for group, (_, names) in PRIVATIZING.items():
        for name in op.definition.attributes.keys() & names:
            yield from one_item_each(op, group, name)


@op_rule("construct-nesting", *DEVICE_MANAGEMENT)
def device_management_in_compute(op: Op, context: CheckContext) -> Iterator[Finding]:
    if around := enclosing(op, *DEVICE_CONSTRUCTS):
        message = f"{quoted(op.name)} runs on the host, so it cannot appear inside {quoted(around.name)}"
        yield Finding(op.place, message, [(around.place, "inside this")])
