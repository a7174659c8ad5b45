"""A reduction whose initial value changes the result."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.arithmetic import reduction_operator
from omp_acc_lsp.dialects.host.constants import constant_op, number_of
from omp_acc_lsp.ir.core import Op, Region, Value
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.syntax.types.model import parse_type
from omp_acc_lsp.text.phrases import quoted

_TITLES = {
    "add": "sum",
    "mul": "product",
    "max": "maximum",
    "min": "minimum",
    "umax": "unsigned maximum",
    "umin": "unsigned minimum",
}
# These are a little under the largest finite value, which is printed rounded. For wider types Python reads it as
# infinite.
_HUGE = {"f16": 6.5e4, "bf16": 3.3e38, "f32": 3.4e38, "f64": 1.79e308, "f80": inf, "f128": inf}
_LOGICAL_CONVERSIONS = frozenset({"fir.convert"})


class _Combination(NamedTuple):
    operation: str
    op: Op
    type: str


@op_rule("wrong-identity", "omp.declare_reduction", "acc.reduction.recipe", severity=Severity.WARNING)
def wrong_identity(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The value that `init` gives each private copy is not neutral for the `combiner`.

    Sums, products, minima, maxima and bitwise operations are recognised, on values or in memory.
    flang 22 starts an OpenACC maximum of reals just below zero, so the maximum of negative values comes out wrong.

    ```diff
     omp.declare_reduction @sum : i32 init {
     ^entry(%mold: i32):
    -  %start = arith.constant 1 : i32
    +  %start = arith.constant 0 : i32
       omp.yield(%start : i32)
     } combiner {
     ^entry(%a: i32, %b: i32):
       %sum = arith.addi %a, %b : i32
       omp.yield(%sum : i32)
     }
    ```
    """
    init = op.region("initializerRegion") or op.region("initRegion")
    combiner = op.region("reductionRegion") or op.region("combinerRegion")
    combination = combiner and _combination(combiner)
    start = _initial_value(init) if init and combination else None
    number, constant = number_of(start), constant_op(start)
    if (
        combination
        and constant
        and number is not None
        and (neutral := _expected_identity(number, combination, context))
    ):
        title = _TITLES.get(combination.operation) or quoted(combination.operation)
        message = (
            f"the identity of this {title} is {neutral}, not {number}; "
            "each private copy brings this value into the result"
        )
        yield Finding(constant.results[0].place, message, [(combination.op.place, "the combiner")])


def _written_values(region: Region) -> list[Value | None]:
    ops = (inner for op in region.ops for inner in op.walk())
    return [op.operands[0] for op in ops if op.name in memory.STORES and op.operands and _is_content(op.operands[0])]


def _is_content(value: Value | None) -> bool:
    """Returns false for a descriptor or a pointer, which is stored only to set up the private copy."""
    type_ = parse_type(value.type if value else None)
    return not (type_.is_box or type_.is_opaque_pointer or type_.name == "!fir.boxchar")


def _yielded(region: Region) -> Value | None:
    ops = region.blocks[0].ops if len(region.blocks) == 1 else []
    return ops[-1].operands[0] if ops and ops[-1].has_trait("IsTerminator") and ops[-1].operands else None


def _initial_value(init: Region) -> Value | None:
    yielded = _yielded(init)
    if yielded is None or constant_op(yielded):
        return yielded
    written = _written_values(init)
    return written[0] if len({number_of(value) for value in written}) == 1 else None


def _combination(combiner: Region) -> _Combination | None:
    """Returns the op that computes the result from the two arguments, if a single op does."""
    written = _written_values(combiner)
    result = _yielded(combiner) if not written else written[0] if len(written) == 1 else None
    result = result and memory.sources(result, _LOGICAL_CONVERSIONS)[-1]
    op = result.op if result else None
    if result is None or op is None:
        return None
    operation = reduction_operator(op)
    inputs = {memory.owner_of(operand) for operand in op.operands[-2:]}
    is_of_both = len(inputs) == 2 and inputs == set(combiner.arguments[:2])
    # The custom form of an intrinsic is not read, so its result has no type.
    type_ = result.type or next((operand.type for operand in op.operands if operand), None)
    return _Combination(operation, op, type_) if operation and type_ and is_of_both else None


def _expected_identity(number: float, combination: _Combination, context: CheckContext) -> str | None:
    """Describes the operator's identity, or returns None if `number` is that identity."""
    parsed = context.types.parse(combination.type)
    operation, type_, bits = combination.operation, parsed.name, parsed.width
    if operation in ("add", "or", "xor", "umax"):
        return None if number == 0 else "0"
    if operation == "mul":
        return None if number == 1 else "1"
    if type_ in _HUGE:
        is_maximum = operation == "max"
        # A NaN passes too, which `maxnum` and `minnum` ignore.
        is_wrong = number > -_HUGE[type_] if is_maximum else number < _HUGE[type_]
        return f"the {'lowest' if is_maximum else 'highest'} {quoted(type_)}" if is_wrong else None
    if bits is None or not 0 < bits <= 128 or not isinstance(number, int) or parsed.is_float:
        return None
    half = 1 << (bits - 1)
    signed = (number + half) % (2 * half) - half
    # 1 suits an `and` of truth values, and Fortran's lowest integer is `-huge`.
    fitting = {"and": (-1, 1), "umin": (-1,), "max": (-half, 1 - half), "min": (half - 1,)}
    return None if signed in fitting[operation] else "true" if bits == 1 else str(fitting[operation][0])
