"""Lowers `omp.ordered.region`, and the dependences between iterations that `omp.ordered` states."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.rewriter import UnsupportedError
from omp_acc_lsp.lowering.runtime import I64
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.iterations import Iterations
from omp_acc_lsp.lowering.to_runtime.table import construct, refusal

_DIMENSION = "!llvm.array<3 x i64>"  # the first and last number of a loop's iterations, and the step


def is_doacross(wsloop: Op) -> bool:
    return any(op.name == "omp.ordered" and _loop_of(op) is wsloop for op in wsloop.walk())


def begin_doacross(wsloop: Op, iterations: Iterations, code: Code) -> None:
    depth = wsloop.attributes["ordered"].integer or 0
    if depth > len(iterations.loops):
        raise refusal(wsloop, "ordered", f"ordered({depth})", "its `omp.loop_nest` has the bounds of fewer loops")
    code.comment(f"{wsloop.name}: ordered({depth}); the iterations of each loop, numbered from 0")
    dimensions, one = code.slot("doacross.loops", f"!llvm.array<{depth} x {_DIMENSION}>"), code.constant(1)
    for index, loop in enumerate(iterations.loops[:depth]):
        # The runtime cannot take an empty loop.
        count = code.intrinsic("doacross.count", "smax", loop.trips, one)
        for field, value in enumerate((code.constant(0), code.arithmetic("doacross.last", "sub", count, one), one)):
            code.store(value, code.element("doacross.field", dimensions, [str(index), str(field)], _DIMENSION), I64)
    code.kmpc(runtime.DOACROSS_INIT, code.integer(depth), dimensions)


@construct("omp.ordered", "doacross_depend_type", "doacross_num_loops", "doacross_depend_vars")
def ordered(op: Op, code: Code) -> None:
    kind, stated = op.attributes.get("doacross_depend_type"), op.attributes.get("doacross_num_loops")
    depth, uses, loop = stated and stated.integer, op.uses, _loop_of(op)
    nest = enclosing(op, "omp.loop_nest")
    declared = loop.attributes.get("ordered") if loop else None
    if not (kind and depth and uses and nest and declared) or len(uses) % depth or declared.integer != depth:
        raise UnsupportedError(op, "it does not name whole iterations of an `omp.wsloop` with `ordered`")
    is_source = kind.text == "dependsource"
    vector = code.slot("doacross.iteration", f"!llvm.array<{depth} x i64>")
    for start in range(0, len(uses), depth):
        code.comment(f"omp.ordered: {'this iteration has come this far' if is_source else 'wait for that iteration'}")
        for index, use in enumerate(uses[start : start + depth]):
            number = _iteration_number(use, nest, index, code)
            code.store(number, code.element("doacross.entry", vector, [str(index)], I64), I64)
        code.kmpc(runtime.DOACROSS_POST if is_source else runtime.DOACROSS_WAIT, vector)


def _iteration_number(value: Use, nest: Op, index: int, code: Code) -> str:
    """Returns the iteration in which the loop has this value. If it has none this is -1, which is not waited for."""
    own, lower, step = (
        code.use_as(use, I64, "doacross.wide")
        for use in (value, nest.group("loop_lower_bounds")[index], nest.group("loop_steps")[index])
    )
    distance = code.arithmetic("doacross.distance", "sub", own, lower)
    rest = code.arithmetic("doacross.rest", "srem", distance, step)
    is_taken = code.compare("doacross.is_taken", "eq", rest, code.constant(0))
    steps = code.arithmetic("doacross.steps", "sdiv", distance, step)
    return code.select("doacross.number", is_taken, steps, code.constant(-1))


@construct("omp.ordered.region", "par_level_simd")
def ordered_region(op: Op, code: Code) -> None:
    loop = _loop_of(op)
    if "par_level_simd" in op.attributes and not (loop and "ordered" in loop.attributes):
        code.comment("omp.ordered.region: for simd lanes, which run in order anyway")
        code.region(op.regions[0], "ordered")
        return
    code.comment("omp.ordered.region: wait for the turn of this iteration")
    code.kmpc(runtime.ORDERED)
    code.region(op.regions[0], "ordered")
    code.comment("end of omp.ordered.region")
    code.kmpc(runtime.END_ORDERED)


def _loop_of(op: Op) -> Op | None:
    found = enclosing(op, "omp.wsloop", "omp.parallel")
    return found if found and found.name == "omp.wsloop" else None
