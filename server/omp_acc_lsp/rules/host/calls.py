"""Calls and other uses of a symbol, against its declaration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.host.functions import Signature, signature_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text, integer_of
from omp_acc_lsp.ir.symbols import declared_name, declared_name_place
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.host.type_lists import passed_values, restate_result
from omp_acc_lsp.rules.rule import op_rule, written
from omp_acc_lsp.syntax.tokens import symbol_path, symbol_token
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list

# The ops that can declare what each op names. Those of another kind altogether are left to `wrong-symbol-kind`.
_FUNC, _LLVM = ("func.func",), ("llvm.func", "llvm.mlir.alias", "llvm.mlir.ifunc")
_DECLARED_BY = {
    "func.call": _FUNC,
    "func.constant": _FUNC,
    "llvm.call": _LLVM,
    "llvm.mlir.addressof": (*_LLVM, "llvm.mlir.global"),
    "memref.get_global": ("memref.global",),
}


def _declaration(op: Op, context: CheckContext) -> Op | None:
    references = context.references(op)
    return context.declaration(references[0]) if references else None


def _title(declaration: Op) -> str:
    return quoted(symbol_token(declared_name(declaration) or ""))


@op_rule("call-signature", "func.call", "llvm.call", "fir.call")
def call_signature(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The arguments or the results of a call are not those of the function.

    For `fir.call` it is a warning, because LLVM's verifier does not compare the two. The fix takes the function's type
    for a result.

    ```diff
     func.func private @g(i32) -> i64
     func.func @f(%n: i32) {
    -  %r = func.call @g(%n) : (i32) -> i32
    +  %r = func.call @g(%n) : (i32) -> i64
       return
     }
    ```
    """
    callee = _declaration(op, context)
    if callee is None or callee.name != ("llvm.func" if op.name == "llvm.call" else "func.func"):
        return
    signature = signature_of(callee)
    for finding in _mismatches(op, callee, signature) if signature else ():
        if op.name == "fir.call":
            message = f"{finding.message} (LLVM's verifier accepts this until the call is converted to `llvm.call`)"
            yield finding._replace(message=message, severity=Severity.WARNING)
        else:
            yield finding


def _mismatches(op: Op, callee: Op, signature: Signature) -> Iterator[Finding]:
    arguments = op.group("callee_operands") if op.name == "llvm.call" else op.uses
    arguments = arguments[: len(signature.parameters)] if signature.is_variadic else arguments
    results = op.result_types
    is_same = results == signature.results and [use.stated_type for use in arguments] == signature.parameters
    if (is_same and not signature.is_variadic) or op.node.layout.signature_alias is not None:
        return
    name, related = _title(callee), (declared_name_place(callee), "declared here")
    if op.name == "fir.call":
        parameters = _if_certain([use.stated_type for use in arguments], signature.parameters, op)
        signature = Signature(parameters, _if_certain(results, signature.results, op), is_variadic=False)
    yield from passed_values(arguments, signature.parameters, op, f"{name} takes", related)
    if signature.is_variadic and "var_callee_type" not in op.attributes:
        yield Finding(op.place, f"{name} is variadic, so the call must state its type in `vararg(...)`", [related])
    if op.name == "llvm.call" and results == ["!llvm.void"]:
        return
    if len(results) != len(signature.results):
        returned = counted(len(signature.results), "value")
        yield Finding(op.place, f"{name} returns {returned}, but this call has {len(results) or 'none'}", [related])
        return
    for position, (stated, wanted) in enumerate(zip(results, signature.results, strict=True)):
        if stated and wanted and op.context.types.differ(stated, wanted):
            message = f"{name} returns {quoted(wanted)}, not {quoted(stated)}"
            yield Finding(op.place, message, [related], restate_result(op, position, wanted))


def _if_certain(stated: Sequence[str | None], wanted: Sequence[str | None], op: Op) -> list[str | None]:
    """Keeps the wanted types that stay different in the llvm dialect, where all addresses have one type."""
    parse, kept = op.context.types.parse, list(wanted)
    for position, pair in enumerate(zip(stated, wanted, strict=False)):
        types = list(map(parse, pair))
        if not (any(one.width for one in types) and all(one.width or one.is_fir_pointer for one in types)):
            kept[position] = None
    return kept


@op_rule("wrong-symbol-kind", *_DECLARED_BY)
def symbol_of_another_dialect(op: Op, context: CheckContext) -> Iterator[Finding]:
    found = _declaration(op, context)
    if found and found.name not in _DECLARED_BY[op.name]:
        wanted = quoted_list(_DECLARED_BY[op.name])
        message = f"{_title(found)} is a {quoted(found.name)}, but {quoted(op.name)} takes a {wanted}"
        yield Finding(context.references(op)[0].place, message, [(declared_name_place(found), "declared here")])


@op_rule("symbol-type", "func.constant", "llvm.mlir.addressof", "memref.get_global")
def symbol_type(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op that names a function or a global states another type than the declaration gives it.

    ```diff
     llvm.mlir.global external @g() {addr_space = 1 : i32} : i32
     llvm.func @f() {
    -  %p = llvm.mlir.addressof @g : !llvm.ptr
    +  %p = llvm.mlir.addressof @g : !llvm.ptr<1>
       llvm.return
     }
    ```
    """
    found = _declaration(op, context)
    wanted = _type_of_symbol(found) if found and found.name in _DECLARED_BY[op.name] else None
    stated = op.result_types[0] if op.result_types else None
    if found and wanted and stated and context.types.differ(stated, wanted):
        message = f"{quoted(op.name)} gives {quoted(wanted)} for {_title(found)}, not {quoted(stated)}"
        related = [(declared_name_place(found), "declared here")]
        yield Finding(op.place, message, related, restate_result(op, 0, wanted))


def _type_of_symbol(declaration: Op) -> str | None:
    if declaration.name == "llvm.mlir.global":
        space = integer_of(declaration, "addr_space")
        return f"!llvm.ptr<{space}>" if space else "!llvm.ptr"
    if declaration.name == "memref.global":
        return attribute_text(declaration, "type")
    signature = signature_of(declaration) if declaration.name == "func.func" else None
    if signature is None or None in (*signature.parameters, *signature.results):
        return None
    parameters, results = (", ".join(map(str, types)) for types in signature[:2])
    is_bare = len(signature.results) == 1 and not results.startswith("(")
    return f"({parameters}) -> {results if is_bare else f'({results})'}"


@op_rule("unresolved-symbol", "llvm.mlir.global", "llvm.func", only_if=written("comdat"))
def unresolved_comdat(op: Op, context: CheckContext) -> Iterator[Finding]:
    comdat = op.attributes.get("comdat")
    if comdat and comdat.kind == "symbol" and op.parent is None:
        found = context.lookup(symbol_path(comdat.text), op)
        if found is None or (found.definition and found.name != "llvm.comdat_selector"):
            yield Finding(op.attribute_place("comdat"), f"no `llvm.comdat_selector` named {quoted(comdat.text)}")
