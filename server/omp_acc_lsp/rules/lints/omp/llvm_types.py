"""Types and values in an `llvm.func` that verify, but that LLVM IR has nothing for."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.omp.maps import MAP_GROUPS
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import enclosing, type_attribute
from omp_acc_lsp.ir.symbols import PRIVATIZER
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.lints.applied_declarations import applied_declarations
from omp_acc_lsp.rules.rule import having, op_rule, written
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_TYPE_ATTRIBUTES = {"omp.map.info": "var_type", "omp.atomic.read": "element_type"}
_TAKE_MAPS = ("map_vars", "is_device_ptr_vars", *MAP_GROUPS)


def _has_index(text: str | None, context: CheckContext) -> bool:
    type_ = context.types.parse(text)
    return "index" in type_.text and any(part.name == "index" for part in type_.walk())


def _index_message(subject: str) -> str:
    return (
        f"{subject} has `index` in it, which is no type of LLVM IR; {seen_on(Translates.CRASHES_ON_INDEX_TYPE)} crashes"
    )


@op_rule("index-in-llvm", *_TYPE_ATTRIBUTES, severity=Severity.WARNING)
def index_in_llvm(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A map, an atomic read, a privatizer or an allocation in an `llvm.func` states a type with `index` in it.

    ```diff
     llvm.func @f(%x: !llvm.ptr, %y: !llvm.ptr) {
    -  omp.atomic.read %y = %x : !llvm.ptr, !llvm.ptr, index
    +  omp.atomic.read %y = %x : !llvm.ptr, !llvm.ptr, i64
       llvm.return
     }
    ```
    """
    name = field_name(op, _TYPE_ATTRIBUTES[op.name])
    if enclosing(op, "llvm.func") and _has_index(type_attribute(op, name), context):
        yield Finding(op.attribute_place(name), _index_message("this type"))


@op_rule("index-in-llvm", "llvm.alloca", "llvm.getelementptr", severity=Severity.WARNING, is_local=True)
def index_in_element(op: Op, context: CheckContext) -> Iterator[Finding]:
    if any("index" in token for token in op.node.tokens) and _has_index(type_attribute(op, "elem_type"), context):
        yield Finding(op.attribute_place("elem_type"), _index_message("this type"))


@op_rule("index-in-llvm", having("private_vars"), severity=Severity.WARNING, only_if=written("private_vars"))
def index_in_privatizer(op: Op, context: CheckContext) -> Iterator[Finding]:
    applied = applied_declarations(op, PRIVATIZER, context) if enclosing(op, "llvm.func") else ()
    for reference, privatizer, declared, _ in applied:
        if _has_index(declared, context):
            message = _index_message(f"the type of {quoted(reference.spelling)}")
            yield Finding(reference.place, message, [(privatizer.attribute_place("type"), "declared here")])


@op_rule("map-as-address", "omp.map.info", severity=Severity.WARNING)
def map_as_address(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The result of an `omp.map.info` is used as an address. It has the type of one, but only describes a map.

    ```diff
     llvm.func @f(%x: !llvm.ptr, %n: i32) {
       %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
       omp.target_data map_entries(%map : !llvm.ptr) {
    -    llvm.store %n, %map : i32, !llvm.ptr
    +    llvm.store %n, %x : i32, !llvm.ptr
         omp.terminator
       }
       llvm.return
     }
    ```
    """
    for result in op.results if enclosing(op, "llvm.func") else ():
        for use in context.unit.uses_of(result):
            user = use.op
            if user.definition is None or not user.is_readable or user.name == "omp.yield":
                continue
            if not any(use.position in user.fields.groups.get(group, ()) for group in _TAKE_MAPS):
                outcome = f"{seen_on(Translates.CRASHES_ON_MAP_AS_ADDRESS)} has no value for it, and crashes"
                yield Finding(use.place, f"{quoted(use.spelling)} is a map and not an address; {outcome}")


@op_rule("reversed-cast", "llvm.fpext", "llvm.fptrunc", "llvm.trunc", severity=Severity.WARNING, is_local=True)
def reversed_cast(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `llvm.fpext` narrows its operand, or an `llvm.fptrunc` or `llvm.trunc` widens it.

    ```diff
     llvm.func @f(%x: f64) -> f32 {
    -  %y = llvm.fpext %x : f64 to f32
    +  %y = llvm.fptrunc %x : f64 to f32
       llvm.return %y : f32
     }
    ```
    """
    for use, result in zip(op.uses, op.result_types, strict=False):
        old, new = context.types.parse(use.type), context.types.parse(result)
        if old.width and new.width and old.width != new.width and (new.width > old.width) != (op.name == "llvm.fpext"):
            outcome = f"{seen_on(Translates.FAILS_ON_REVERSED_CAST)} fails"
            yield Finding(
                op.place, f"{quoted(op.name)} cannot make {quoted(new.text)} of {quoted(old.text)}; {outcome}"
            )
