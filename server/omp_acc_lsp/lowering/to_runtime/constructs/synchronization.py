"""Lowers barriers, and the regions that only some threads run, or that threads run one at a time."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.clauses import HINTS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import integer_of
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.runtime import I32, PTR, Function, Ident
from omp_acc_lsp.lowering.to_runtime.barriers import barrier, end_with_barrier, gather_team
from omp_acc_lsp.lowering.to_runtime.clauses.privates import PRIVATE, Privates
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.table import construct, refusal
from omp_acc_lsp.syntax.tokens import symbol_path
from omp_acc_lsp.text.phrases import quoted


@construct("omp.barrier")
def explicit_barrier(op: Op, code: Code) -> None:
    code.comment("omp.barrier")
    barrier(op.ancestors(), code, Ident.EXPLICIT_BARRIER)


@construct("omp.flush", "varList")
def flush(op: Op, code: Code) -> None:
    code.comment("omp.flush" + ": of all memory, since the runtime takes no list" * bool(op.operands))
    code.call(runtime.FLUSH, [code.ident()])


@construct("omp.critical", "name")
def critical(op: Op, code: Code) -> None:
    name, hint = "", 0
    if symbol := op.attributes.get("name"):
        path = symbol_path(symbol.text)
        declaration = code.output.module.table.lookup(path)
        name, hint = path[0], (declaration and integer_of(declaration, "hint")) or 0
    lock = code.address_of("critical.lock", code.output.lock(name))
    title = f"omp.critical({symbol.text})" if symbol else "omp.critical"
    if hint:
        in_words = " | ".join(word for bit, word in enumerate(HINTS) if hint >> bit & 1)
        code.comment(f"{title}: take its lock, with hint {hint} ({in_words})")
        code.kmpc(runtime.CRITICAL_WITH_HINT, lock, code.integer(hint))
    else:
        code.comment(f"{title}: take its lock")
        code.kmpc(runtime.CRITICAL, lock)
    code.region(op.regions[0], "critical")
    code.comment(f"end of {title}")
    code.kmpc(runtime.END_CRITICAL, lock)


@construct("omp.master")
def master(op: Op, code: Code) -> None:
    code.comment("omp.master: only thread 0 of the team gets a 1")
    with code.when(_is_chosen(code, "master", runtime.MASTER), "master"):
        code.region(op.regions[0], "master.region")
        code.kmpc(runtime.END_MASTER)


@construct("omp.masked", "filtered_thread_id")
def masked(op: Op, code: Code) -> None:
    stated = op.operand("filtered_thread_id")
    code.comment(f"omp.masked: only {'the thread that `filter` names' if stated else 'thread 0'} gets a 1")
    number = code.use_as(stated, I32, "filter") if stated else code.integer(0)
    with code.when(_is_chosen(code, "masked", runtime.MASKED, number), "masked"):
        code.region(op.regions[0], "masked.region")
        code.kmpc(runtime.END_MASKED)


@construct("omp.single", "nowait", "copyprivate_vars", "copyprivate_syms", *PRIVATE)
def single(op: Op, code: Code) -> None:
    code.comment("omp.single: only the first thread to arrive gets a 1")
    chosen = code.kmpc(runtime.SINGLE, name_hint="single.chosen")
    with code.when(code.compare("single.runs", "ne", chosen, code.integer(0), I32), "single"):
        privates = Privates(op, code)
        code.region(op.regions[0], "single.region")
        privates.release(code)
        code.kmpc(runtime.END_SINGLE)
    variables = op.group("copyprivate_vars")
    if variables:
        gather_team(op, code)
    for variable, symbol in zip(variables, op.items("copyprivate_syms"), strict=True):
        copier = code.output.module.table.lookup(symbol_path(symbol.text))
        if copier is None or copier.name != "llvm.func" or code.type_of(variable) != PTR:
            raise refusal(op, "copyprivate_vars", "copyprivate", f"{quoted(symbol.text)} is no `llvm.func` of pointers")
        code.comment(f"omp.single: copyprivate({variable.spelling}) from the chosen thread; it is a barrier too")
        address = code.address_of("copyprivate.copier", symbol.text)
        code.kmpc(runtime.COPYPRIVATE, code.constant(0), code.use(variable), address, chosen)
    if not variables:
        end_with_barrier(op, code)


def _is_chosen(code: Code, name_hint: str, function: Function, *arguments: str) -> str:
    result = code.kmpc(function, *arguments, name_hint=f"{name_hint}.chosen")
    return code.compare(f"{name_hint}.runs", "ne", result, code.integer(0), I32)
