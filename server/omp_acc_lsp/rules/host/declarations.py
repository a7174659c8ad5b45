"""The declarations of functions and globals."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from omp_acc_lsp.dialects.host.functions import FUNCTIONS, signature_of
from omp_acc_lsp.dialects.host.llvm_types import is_foreign_to_llvm, type_of_string
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import attribute_text, type_attribute
from omp_acc_lsp.ir.symbols import declared_name_place
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import quoted

_POINTER_ATTRIBUTES = "noalias nocapture nofree nonnull readonly readnone writeonly nest byval byref sret inalloca"
_ATTRIBUTE_NEEDS: dict[str, tuple[str, Callable[[Type], bool]]] = {
    **{f"llvm.{name}": ("a pointer", lambda type_: type_.is_opaque_pointer) for name in _POINTER_ATTRIBUTES.split()},
    **{f"llvm.{name}": ("an integer", lambda type_: type_.is_integer) for name in ("signext", "zeroext")},
}
_LINKAGES_WITH_BODY = {"private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"}


@op_rule("invalid-declaration", "func.func")
def public_declaration(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A function or a global is declared in a way that LLVM does not allow.

    A `func.func` without a body cannot be public, and such an `llvm.func` must be external. The types in the llvm
    dialect must be ones that LLVM IR has, and must suit the attributes of a parameter and the value of a global.

    ```diff
    -func.func @g(i32)
    +func.func private @g(i32)
    ```
    """
    if not op.region("body") and attribute_text(op, "sym_visibility") in ("", "public"):
        place = declared_name_place(op)
        is_plain = not (op.is_generic or op.regions or "sym_visibility" in op.attributes)
        fixes = [Fix.guess("Make it `private`", Change(place, f"private {place.text}"))] if is_plain else []
        yield Finding(place, "a function without a body cannot be public", fixes=fixes)


@op_rule("invalid-declaration", "llvm.func", is_local=True)
def llvm_function(op: Op, context: CheckContext) -> Iterator[Finding]:
    signature = signature_of(op)
    for type_ in (*signature.parameters, *signature.results) if signature else ():
        if type_ and is_foreign_to_llvm(context.types.parse(type_)):
            yield Finding(declared_name_place(op), f"`llvm.func` takes only types of LLVM IR, not {quoted(type_)}")
    if signature and len(signature.results) > 1:
        yield Finding(declared_name_place(op), "`llvm.func` returns at most one value")
    if not op.regions and (linkage := attribute_text(op, "linkage")) in _LINKAGES_WITH_BODY:
        yield Finding(declared_name_place(op), f"a function without a body cannot be {quoted(linkage)}")


@op_rule("invalid-declaration", *FUNCTIONS, only_if=lambda layout: not layout.is_generic, is_local=True)
def parameter_attributes(op: Op, context: CheckContext) -> Iterator[Finding]:
    tokens = op.node.tokens
    for index, token in enumerate(tokens):
        if token[0] != "{" or "llvm." not in token or index in op.node.layout.dictionaries or '"llvm.' in token:
            continue
        type_ = context.types.parse(tokens[index - 1])
        is_scalar = type_.is_signless_integer or type_.is_opaque_pointer or type_.name in ("f32", "f64")
        for word in token.strip("{}").replace(",", " ").split() if is_scalar and '"' not in token else ():
            if word in _ATTRIBUTE_NEEDS and not _ATTRIBUTE_NEEDS[word][1](type_):
                message = f"{quoted(word)} is for {_ATTRIBUTE_NEEDS[word][0]}, not for {quoted(type_.text)}"
                yield Finding(op.token_place(index - 1), message)
                break


@op_rule("invalid-declaration", "llvm.mlir.global")
def llvm_global(op: Op, context: CheckContext) -> Iterator[Finding]:
    type_, value = context.types.parse(type_attribute(op, "global_type")), op.attributes.get("value")
    wanted = type_of_string(value.text) if value and value.kind == "string" else None
    if is_foreign_to_llvm(type_):
        yield Finding(declared_name_place(op), f"a global holds a type of LLVM IR, not {quoted(type_.text)}")
    elif value and op.region("initializer"):
        yield Finding(declared_name_place(op), "a global has either a value or an initializer region, not both")
    elif wanted and context.types.differ(type_.text, wanted):
        yield Finding(declared_name_place(op), f"this string is {quoted(wanted)}, not {quoted(type_.text)}")
