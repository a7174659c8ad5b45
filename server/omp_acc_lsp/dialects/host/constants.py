"""Values that are known without running the program."""

from __future__ import annotations

import re
import struct

from omp_acc_lsp.dialects.host.memory import sources
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.syntax.types.model import parse_type

LITERALS = ("arith.constant", "llvm.mlir.constant")
_ZEROS = ("llvm.mlir.zero", "fir.zero_bits")
CONSTANTS = frozenset({*LITERALS, *_ZEROS, "index.constant"})
CONVERSIONS = frozenset(
    {"fir.convert", "arith.index_cast", "arith.extsi", "arith.trunci", "llvm.sext", "llvm.trunc"},
)
_PLAIN_INTEGER = re.compile(r"[a-z.]+ (?:\( )?(-?[0-9]{1,30}) : i")
_FLOAT_FORMATS = {"f16": ">e", "f32": ">f", "f64": ">d"}


def constant_op(value: Value | None) -> Op | None:
    """Returns the constant op that `value` comes from, looking through conversions and `host_eval`."""
    if value is None:
        return None
    value = sources(value, CONVERSIONS)[-1]
    entry = entry_of(value)
    if entry and entry.clause.group == "host_eval_vars" and (outer := entry.operand.value):
        value = sources(outer, CONVERSIONS)[-1]
    return value.op if value.op and value.op.name in CONSTANTS else None


def number_of(value: Value | None) -> int | float | None:
    op = constant_op(value)
    if op is None:
        return None
    if op.name in _ZEROS:
        return 0
    # Most constants are plain integers, which need no attribute parser.
    if match := _PLAIN_INTEGER.match(" ".join(op.node.tokens[2:7])):
        return int(match[1])
    attribute = op.attributes.get("value")
    if attribute is None:
        return None
    if attribute.kind == "bool":
        return int(attribute.text == "true")
    if attribute.kind == "float":
        return float(attribute.text)
    bits = attribute.integer
    if bits is None or not parse_type(attribute.type).is_float:
        return bits
    # The float is written in hexadecimal, as infinities are.
    layout = _FLOAT_FORMATS.get(attribute.type)
    if layout is None or not 0 <= bits < 256 ** struct.calcsize(layout):
        return None
    return float(struct.unpack(layout, bits.to_bytes(struct.calcsize(layout)))[0])
