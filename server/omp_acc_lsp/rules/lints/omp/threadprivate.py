"""Threadprivate variables that are not globals, and accesses that miss the thread's own copy."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import CALLS, FUNCTIONS
from omp_acc_lsp.dialects.omp.teams import is_first_thread_only, run_by
from omp_acc_lsp.dialects.omp.threadprivate import bypassing_access, global_behind, threadprivate_global
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.symbol_scope import ModuleScope
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rewrite.editing import Change, insert_before
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.names import names_near
from omp_acc_lsp.rules.rule import has_regions, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.rules.unit_cache import cached_by_unit, tallied
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import quoted

_TEAMS = ("omp.parallel", "omp.teams")
# Translation looks through the first of these, and the others are gone before it.
_SAME_ADDRESS = memory.VIEWS - {"llvm.bitcast"}
_OTHER_ADDRESSES = {*memory.ALLOCATIONS, *memory.LOADS, *CALLS, "omp.threadprivate"}


@op_rule("threadprivate-operand", "omp.threadprivate", severity=Severity.WARNING)
def threadprivate_operand(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The operand of `omp.threadprivate` is not the address of a whole global.

    ```diff
     llvm.mlir.global internal @count(0 : i32) : i32
     llvm.func @f(%address: !llvm.ptr) {
    -  %mine = omp.threadprivate %address : !llvm.ptr -> !llvm.ptr
    +  %global = llvm.mlir.addressof @count : !llvm.ptr
    +  %mine = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
       llvm.return
     }
    ```
    """
    for use in op.group("sym_addr"):
        address = use.value and memory.sources(use.value, _SAME_ADDRESS)[-1]
        if address and (found := _other_than_global(address.op, context)):
            outcome = f"{seen_on(Translates.NEEDS_ADDRESS_OF_GLOBAL)} needs the address of a global, and fails"
            yield Finding(use.place, f"{quoted(use.spelling)} {found}; {outcome}", [(address.place, "defined here")])


def _other_than_global(source: Op | None, context: CheckContext) -> str:
    if source is None:
        return "is an argument"
    if source.name in memory.GLOBAL_ADDRESSES:
        symbol = context.lookup(path, source) if (path := memory.global_path(source)) else None
        return "is the address of a function" if symbol and symbol.name in FUNCTIONS else ""
    is_other = source.name in _OTHER_ADDRESSES or (source.dialect == "llvm" and source.is_readable)
    return f"comes from {quoted(source.name)}" if is_other else ""


@tallied
@cached_by_unit
def _made_threadprivate(unit: Unit) -> frozenset[tuple[str, ...]]:
    has_any = any("omp.threadprivate" in root.segment.text for root in unit.roots)
    return frozenset(filter(None, map(threadprivate_global, unit.omp_acc_ops if has_any else ())))


def _threadprivate_globals(module: Module) -> frozenset[tuple[str, ...]]:
    return frozenset(path for path, units in module.tally(_made_threadprivate).items() if units)


def _functions_run_by_teams(module: Module) -> frozenset[str | None]:
    """It reads the whole module, so it is asked only once a function is found to access a global itself."""
    functions: set[Op] = set()
    for unit in module.units:
        for team in (op for op in unit.omp_acc_ops if op.name in _TEAMS):
            for _ in run_by(team, ModuleScope(unit, module), functions):
                pass
    return frozenset(map(declared_name, functions))


@op_rule("threadprivate-bypassed", *FUNCTIONS, severity=Severity.WARNING, only_if=has_regions)
def threadprivate_bypassed(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The threads of a team access one copy of a threadprivate variable, and not each its own.

    They use the global itself, in the parallel region or in a function that it calls, or they write to the result of an
    `omp.threadprivate` from outside the region. Copying the first thread's value, as `copyin` does, is left alone.

    ```diff
     llvm.mlir.global internal @count(0 : i32) : i32
     llvm.func @f(%n: i32) {
       %global = llvm.mlir.addressof @count : !llvm.ptr
       omp.parallel {
         %mine = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
    -    llvm.store %n, %global : i32, !llvm.ptr
    +    llvm.store %n, %mine : i32, !llvm.ptr
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    variables = context.query(_threadprivate_globals)
    if not variables or context.unit.mentioned_symbols.isdisjoint(path[-1] for path in variables):
        return
    for address in [inner for inner in op.walk() if memory.global_path(inner) in variables]:
        users = (use.op for result in address.results for use in memory.final_uses(result, context.unit))
        for user in dict.fromkeys(users):
            if user.name == "omp.threadprivate":
                yield from _writes_from_inner_teams(user, context)
            elif (use := bypassing_access(user, variables)) and (
                enclosing(user, *_TEAMS) or declared_name(op) in context.query(_functions_run_by_teams)
            ):
                name = quoted(symbol_token((global_behind(use) or ("",))[-1]))
                message = f"{name} is threadprivate, but every thread accesses the first thread's copy here"
                yield Finding(use.place, message, [(address.place, "the global itself")], _own_copy(use, context))


def _writes_from_inner_teams(copy: Op, context: CheckContext) -> Iterator[Finding]:
    for use in (use for result in copy.results for use in memory.final_uses(result, context.unit)):
        is_shared = memory.is_write(use) and enclosing(use.op, *_TEAMS) is not enclosing(copy, *_TEAMS)
        if is_shared and not is_first_thread_only(use.op):
            message = (
                "this is the threadprivate copy of the thread that started the team, and every thread writes to it"
            )
            yield Finding(use.place, message, [(copy.place, "outside the team")])


def _own_copy(use: Use, context: CheckContext) -> list[Fix]:
    whole = use.value and memory.sources(use.value, memory.DECLARES)[-1].op
    is_whole = whole and whole.name in memory.GLOBAL_ADDRESSES and context.types.parse(use.type).is_pointer
    if not is_whole or enclosing(use.op, "omp.atomic.capture") or not may_build_fixes(context):
        return []
    name = names_near(use.op, context).value("mine")
    line = f"{name} = omp.threadprivate {use.spelling} : {use.type} -> {use.type}"
    return [Fix.unsafe("Use the thread's own copy", insert_before(use.op, [line]), Change(use.place, name))]
