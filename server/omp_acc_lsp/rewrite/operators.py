"""Writes the identity and the combining op of a reduction operator."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.rewrite.variables import Variable
from omp_acc_lsp.syntax.types.model import parse_type


class Operator(NamedTuple):
    name: str  # the name in the acc dialect
    words: str  # a pattern for the words that suggest it in a symbol's name
    integer_ops: tuple[str, str]  # in arith and in llvm
    float_ops: tuple[str, str] | None = None


_OPERATORS = (
    Operator("mul", "mul|multiply|prod|product|times", ("muli", "mul"), ("mulf", "fmul")),
    Operator("max", "max|maximum", ("maxsi", "intr.smax"), ("maxnumf", "intr.maxnum")),
    Operator("min", "min|minimum", ("minsi", "intr.smin"), ("minnumf", "intr.minnum")),
    Operator("iand", "i?and", ("andi", "and")),
    Operator("ior", "i?or", ("ori", "or")),
    Operator("xor", "xor|ieor", ("xori", "xor")),
    Operator("add", ".*", ("addi", "add"), ("addf", "fadd")),
)
# The bits of infinity in hexadecimal, without the first digit, which holds the sign.
_INFINITIES = {"f16": "C00", "bf16": "F80", "f32": "F800000", "f64": "FF0000000000000", "f128": "FFF" + "0" * 28}


class Arithmetic(NamedTuple):
    operator: str
    identity: str  # defines `%identity`
    combination: str  # defines `%result` from `%a` and `%b`


def arithmetic_for(symbol: str, variable: Variable) -> Arithmetic | None:
    """Returns the ops of the operator that `symbol` suggests, or of a sum. Returns None unless it is for a scalar."""
    words = re.findall("[a-z]+", symbol.lower()) or [""]
    operator = next(known for known in _OPERATORS if any(re.fullmatch(known.words, word) for word in words))
    type_, is_llvm = variable.held, variable.dialect == "llvm"
    if variable.dimensions:
        return None
    parsed = parse_type(type_)
    bits = 64 if type_ == "index" else parsed.width if parsed.is_signless_integer else None
    if bits and bits < 1000:
        largest = 2 ** (bits - 1) - 1
        ops = operator.integer_ops
        identity = str({"mul": 1, "max": -largest - 1, "min": largest, "iand": -1}.get(operator.name, 0))
    elif type_ in _INFINITIES and operator.float_ops:
        ops, infinity = operator.float_ops, _INFINITIES[type_]
        identity = {"mul": "1.0", "max": f"0xF{infinity}", "min": f"0x7{infinity}"}.get(operator.name, "0.0")
    else:
        return None
    constant = f"llvm.mlir.constant({identity} : {type_})" if is_llvm else f"arith.constant {identity}"
    name = f"llvm.{ops[1]}" if is_llvm else f"arith.{ops[0]}"
    operands = f"(%a, %b) : ({type_}, {type_}) ->" if ".intr." in name else " %a, %b :"
    return Arithmetic(operator.name, f"%identity = {constant} : {type_}", f"%result = {name}{operands} {type_}")
