"""Constants, against their types."""

from __future__ import annotations

from omp_acc_lsp.dialects.host.llvm_types import type_of_string
from omp_acc_lsp.rules.host.typed_op import Problems, TypedOp, named, type_rule
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.text.phrases import quoted

_DEFAULT_TYPES = {"integer": "i64", "float": "f64", "bool": "i1"}


@type_rule("invalid-constant", "arith.constant", "llvm.mlir.constant")
def constant(op: TypedOp) -> Problems:
    """A constant's value does not suit its type.

    A float needs a decimal point, or its bits in hexadecimal. An integer must fit, as a signed or an unsigned number.

    ```diff
     func.func @f() {
    -  %one = arith.constant 1 : f32
    +  %one = arith.constant 1.0 : f32
       return
     }
    ```
    """
    value = op.attributes.get("value")
    if value is None:
        return
    if value.kind == "string" and op.name == "llvm.mlir.constant" and (wanted := type_of_string(value.text)):
        yield from op.result_must_be(wanted)
    own = op.parse(value.type or _DEFAULT_TYPES.get(value.kind))
    if value.kind not in _DEFAULT_TYPES or not op.understands(own):
        return
    yield from _literal(value, own)
    result = op.result
    if op.name == "arith.constant":
        yield from op.result_must_be(own)
        if own.is_integer and not own.is_signless_integer:
            yield f"takes a signless integer, not {named(own)}"
    elif own.is_float:
        # LLVM compares a float only with one of the builtin scalars, and takes an integer for its bits.
        is_scalar = (result.is_float or result.is_integer) and not result.dialect
        if is_scalar and not (result.is_integer and result.width == own.width):
            yield from op.result_must_be(own)
    elif not result.is_integer:
        yield f"gives an integer for the value {quoted(value.text)}, not {named(result)}"


def _literal(value: Attribute, type_: Type) -> Problems:
    number, text = value.integer, quoted(value.text)
    if value.kind == "float" and not type_.is_float:
        yield f"has the float {text}, which cannot be {named(type_)}"
    if number is None:
        return
    if type_.is_float and "x" not in value.text:
        yield f"needs a decimal point in {text} to make it {named(type_)}"
    if not (type_.is_float or type_.is_integer_or_index):
        yield f"has the integer {text}, which cannot be {named(type_)}"
    width = type_.width or 64
    is_signed = number < 0 or type_.name == "index" or type_.name.startswith("si")
    if (~number if number < 0 else number).bit_length() + is_signed > width:
        yield f"has the value {text}, which does not fit in {named(type_)}"
