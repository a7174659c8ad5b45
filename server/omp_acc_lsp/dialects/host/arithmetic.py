"""The operators that the arithmetic ops of the host dialects compute."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op

_OPS = {
    "add": "arith.addi arith.addf fir.addc complex.add llvm.add llvm.fadd",
    "mul": "arith.muli arith.mulf fir.mulc complex.mul llvm.mul llvm.fmul",
    "and": "arith.andi llvm.and",
    "or": "arith.ori llvm.or",
    "xor": "arith.xori llvm.xor",
    "max": "arith.maxsi arith.maxnumf arith.maximumf llvm.intr.smax llvm.intr.maxnum llvm.intr.maximum",
    "min": "arith.minsi arith.minnumf arith.minimumf llvm.intr.smin llvm.intr.minnum llvm.intr.minimum",
    "umax": "arith.maxui llvm.intr.umax",
    "umin": "arith.minui llvm.intr.umin",
}
# The operator of each op that a reduction can combine values with.
REDUCTION_OPERATORS = {name: operator for operator, names in _OPS.items() for name in names.split()}
INTEGER_COMPARISONS = ("arith.cmpi", "llvm.icmp")
_FLOAT_COMPARISONS = ("arith.cmpf", "llvm.fcmp")
# The generic form gives a predicate as its index in one of these.
_INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
_PREDICATES = {
    **dict.fromkeys(INTEGER_COMPARISONS, _INTEGER_PREDICATES),
    **dict.fromkeys(_FLOAT_COMPARISONS, _FLOAT_PREDICATES),
}


def predicate_of(op: Op) -> str:
    """Returns the predicate of a comparison, such as `slt`. For any other op it is empty."""
    attribute = op.attributes.get("predicate") if op.name in _PREDICATES else None
    if attribute is None:
        return ""
    index = attribute.integer
    return attribute.text if index is None else dict(enumerate(_PREDICATES[op.name])).get(index, "")


def reduction_operator(op: Op) -> str:
    """Returns the reduction operator that `op` computes, or an empty string.

    A `select` on a comparison of the same two values is a minimum or a maximum.
    """
    if op.name not in ("arith.select", "llvm.select"):
        return REDUCTION_OPERATORS.get(op.name, "")
    comparison = op.uses[0].defining_op if len(op.operands) == 3 else None
    if comparison is None:
        return ""
    predicate, compared, chosen = predicate_of(comparison), list(comparison.operands), list(op.operands[1:])
    if predicate[1:] not in ("gt", "ge", "lt", "le") or compared not in (chosen, chosen[::-1]):
        return ""
    sign = "u" if comparison.name in INTEGER_COMPARISONS and predicate[0] == "u" else ""
    return sign + ("max" if (predicate[1] == "g") == (compared == chosen) else "min")
