"""Which code runs on a device, and what it cannot do there."""

from __future__ import annotations

from collections.abc import Container, Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.functions import CALLS, FUNCTIONS, callee_of
from omp_acc_lsp.dialects.omp.constructs import TARGET_DATA_DIRECTIVES
from omp_acc_lsp.dialects.omp.declare_target import is_device_module, mark_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.symbols import GLOBAL, declared_name, declared_name_place
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import quoted

# flang gives these to its own tables, and to saved variables, which go with their procedure without a mark.
_FLANG_LINKAGES = frozenset({"internal", "linkonce", "linkonce_odr"})
_SHARED_MEMORY = 3


def device_type_of(op: Op, context: CheckContext) -> str:
    """Returns `nohost` inside a kernel, and else the device type of the function around `op`, by default `host`."""
    for ancestor in op.ancestors():
        if ancestor.name == "omp.target":
            return "nohost"
        if ancestor.name in FUNCTIONS:
            if mark_of(ancestor):
                context.mark_untracked()
            return _device_type_of_function(ancestor)
    return "host"


def _device_type_of_function(function: Op) -> str:
    mark = mark_of(function)
    if mark is None:
        return "host"
    # Only the host launches kernels. flang marks such a function if it declares the interface of a marked one.
    is_launcher = mark.device_type == "any" and any(op.name == "omp.target" for op in function.walk())
    return "host" if is_launcher else mark.device_type


def _device_ops(holder: Op, names: Container[str]) -> list[Op]:
    """Returns the ops with these names in the device code of a kernel or a function, but not in a nested kernel."""
    if holder.name != "omp.target" and _device_type_of_function(holder) == "host":
        return []
    found = [op for op in holder.walk() if op.name in names]
    return [op for op in found if next(a for a in op.ancestors() if a is holder or a.name == "omp.target") is holder]


@op_rule("data-directive-on-device", *TARGET_DATA_DIRECTIVES, severity=Severity.WARNING)
def data_directive_on_device(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A directive that moves data to or from a device is in code that runs on the device.

    It is an info in a function for both host and device, where only the host may be meant to reach it.

    ```diff
     llvm.func @f(%x: !llvm.ptr) attributes {omp.declare_target = #omp.declaretarget<
    -    device_type = (nohost), capture_clause = (to)>} {
    +    device_type = (host), capture_clause = (to)>} {
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
       omp.target_update map_entries(%map : !llvm.ptr)
       llvm.return
     }
    ```
    """
    device_type = device_type_of(op, context)
    if device_type != "host":
        message = f"{quoted(op.name)} is in device code, where it moves no data: only the host can do that"
        yield Finding(op.place, message, severity=Severity.INFO if device_type == "any" else None)


@op_rule("host-only-callee", "omp.target", *FUNCTIONS, severity=Severity.WARNING)
def host_only_callee(op: Op, context: CheckContext) -> Iterator[Finding]:
    """Device code calls a function that is declared for the host only.

    ```diff
     llvm.func @log() attributes {omp.declare_target = #omp.declaretarget<
    -    device_type = (host), capture_clause = (to)>}
    +    device_type = (any), capture_clause = (to)>}
     llvm.func @f() {
       omp.target {
         llvm.call @log() : () -> ()
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    for call in _device_ops(op, CALLS):
        path = callee_of(call)
        callee = path and context.lookup(path, call)
        if path and callee and (mark := mark_of(callee)) and mark.device_type == "host":
            message = (
                f"{quoted(symbol_token(path[-1]))} has `device_type = (host)`, so the device has no such function; "
                f"with {seen_on(Translates.DROPS_HOST_FUNCTIONS)}, translating or linking the device module fails"
            )
            place = next((reference.place for reference in context.references(call)), call.place)
            yield Finding(place, message, [(declared_name_place(callee), "declared here")])


@op_rule("unmarked-global", "omp.target", *FUNCTIONS, severity=Severity.WARNING)
def unmarked_global(op: Op, context: CheckContext) -> Iterator[Finding]:
    """Device code reads or writes a global variable that is not declare target.

    Constants and the saved variables of Fortran procedures are left alone. Outside a device module it is an info.

    ```diff
     module attributes {omp.is_target_device = true} {
    -  llvm.mlir.global external @count() : i32
    +  llvm.mlir.global external @count() {
    +    omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (to)>} : i32
       llvm.func @f() {
         omp.target {
           %address = llvm.mlir.addressof @count : !llvm.ptr
           %count = llvm.load %address : !llvm.ptr -> i32
           omp.terminator
         }
         llvm.return
       }
     }
    ```
    """
    for address in _device_ops(op, memory.GLOBAL_ADDRESSES):
        # flang takes the address of every variable of a module that is in scope.
        uses = (use for result in address.results for use in memory.final_uses(result, context.unit))
        if not any(memory.is_read(use) or memory.is_write(use) or memory.is_user_call(use.op) for use in uses):
            continue
        for reference in context.references(address):
            found = context.lookup(reference.path, address)
            if found and found.name in GLOBAL.declared_by and (reason := _why_missing_on_device(found)):
                message = f"{quoted(reference.spelling)} {reason}, so the device never sees the host's variable"
                severity = None if context.query(is_device_module) else Severity.INFO
                yield Finding(reference.place, message, [(declared_name_place(found), "declared here")], (), severity)


def _why_missing_on_device(variable: Op) -> str | None:
    if mark := mark_of(variable):
        return "is declared for the host only" if mark.device_type == "host" else None
    if not variable.is_readable and any("omp.declare_target" in token for token in variable.node.tokens):
        return None
    attributes = variable.attributes
    stated = (attributes[name].text.strip("<>") for name in ("linkage", "linkName") if name in attributes)
    words = {*variable.node.tokens, *attributes, *stated}
    space = attributes.get("addr_space")
    is_flangs = bool(words & _FLANG_LINKAGES) and (declared_name(variable) or "").startswith("_Q")
    if "constant" in words or is_flangs or (space and space.integer == _SHARED_MEMORY):
        return None
    return "is not declare target"
