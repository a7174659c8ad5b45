"""Lowers `omp.allocate_dir` and `omp.allocate_free`. After the directive, a variable is in the allocator's memory."""

from __future__ import annotations

from functools import partial

from omp_acc_lsp.dialects.host.functions import RETURNS
from omp_acc_lsp.dialects.host.memory import global_path
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import integer_of
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import I64, PTR
from omp_acc_lsp.lowering.to_runtime.clauses.allocators import allocate, free
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.name_hints import name_hint_for
from omp_acc_lsp.lowering.to_runtime.table import EXITS, construct
from omp_acc_lsp.lowering.to_runtime.values import always_runs_after
from omp_acc_lsp.text.phrases import quoted

_DIRECTIVE, _FREE = "omp.allocate_dir", "omp.allocate_free"
# These may go on naming the stack slot, since they do not touch the variable.
_MARKERS = ("llvm.intr.dbg.", "llvm.intr.lifetime.")


@construct(_DIRECTIVE, "varList", "align", "allocator")
def allocate_dir(op: Op, code: Code) -> None:
    for variable in op.group("varList"):
        source = variable.defining_op
        if source and (path := global_path(source)):
            _check_global(variable, code.output.module.table.lookup(path))
            code.comment(f"{op.name}: {variable.spelling} is a global, which stays in the host's static memory")
        elif source and source.name == "llvm.alloca" and source.parent is op.parent and code.type_of(variable) == PTR:
            _move(variable, source, code)
        else:
            raise _refusal(variable, "is neither a global nor an `llvm.alloca` of the same region")


@construct(_FREE, "varList", "allocator")
def allocate_free(op: Op, code: Code) -> None:
    for variable in op.group("varList"):
        if variable.value is None or not _uses_by(_DIRECTIVE, variable.value, code):
            raise _refusal(variable, f"is in no {quoted(_DIRECTIVE)}")
        if not (variable.defining_op and global_path(variable.defining_op)):
            code.comment(op.name)
            free(code, code.use(variable), op.operand("allocator"))


def _refusal(variable: Use, why: str) -> UnsupportedError:
    return UnsupportedError(variable.op, f"{quoted(variable.spelling)} {why}", variable.place)


def _uses_by(name: str, value: Value, code: Code) -> list[Use]:
    return [use for use in code.output.uses_of(value) if use.op.name == name]


def _check_global(variable: Use, declaration: Op | None) -> None:
    alignment = (declaration and integer_of(declaration, "alignment")) or 1
    if (integer_of(variable.op, "align") or 1) > alignment:
        raise _refusal(variable, "is a global that is not declared with this alignment")


def _move(variable: Use, slot: Op, code: Code) -> None:
    op, value = variable.op, slot.results[0]
    uses = [use for use in code.output.uses_of(value) if use != variable and not use.op.name.startswith(_MARKERS)]
    if len(_uses_by(_DIRECTIVE, value, code)) > 1:
        raise _refusal(variable, "is allocated twice")
    if not all(always_runs_after(use.op, op) and use.op.node.start > op.node.start for use in uses):
        raise _refusal(variable, "is also used before the directive")
    code.comment(f"{op.name}: {variable.spelling} is in this memory from here on")
    name_hint, allocator = f"{name_hint_for(value)}.allocated", op.operand("allocator")
    count = code.use_as(slot.uses[0], I64, f"{name_hint}.count")
    alignment = max(integer_of(op, "align") or 1, integer_of(slot, "alignment") or 1)
    address = allocate(code, name_hint, slot.attributes["elem_type"].text, allocator, count, alignment)
    code.bind(value, address)
    for use in uses:
        if not any(map(code.output.is_replaced, (use.op, *use.op.ancestors()))):
            code.output.rewrite.replace(use.place, address)
    if not _uses_by(_FREE, value, code):
        _free_at_exits(variable, address, code)


def _free_at_exits(variable: Use, address: str, code: Code) -> None:
    """Before release 23 no op frees the memory, so it lasts as long as the region."""
    op, region = variable.op, variable.op.block.region
    assert region is not None
    if op.block is not region.blocks[0]:
        raise _refusal(variable, f"has no {quoted(_FREE)}, and the directive is not in the first block of its region")
    release = partial(free, code, address, op.operand("allocator"))
    for last in (block.ops[-1] for block in region.blocks if block.ops):
        if last.name in EXITS:
            code.cleanups[last].append(release)
        elif last.name in RETURNS:
            lines = code.take_lines()
            release()
            code.output.rewrite.lines_before(last, code.take_lines())
            code.add(*lines)
