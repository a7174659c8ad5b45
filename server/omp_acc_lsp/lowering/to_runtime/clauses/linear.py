"""Lowers the `linear` clause. Each iteration computes its own value, and the last one stores it in the original."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from omp_acc_lsp.dialects.omp.constructs import TASKLOOP_WRAPPERS
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.lowering.runtime import I64, PTR
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined
from omp_acc_lsp.lowering.to_runtime.name_hints import name_hint_for
from omp_acc_lsp.lowering.to_runtime.table import refusal
from omp_acc_lsp.text.phrases import quoted

_GROUP = "linear_vars"
# The only modifier that a loop may have is `val`, which is the default.
LINEAR = (_GROUP, "linear_step_vars", "linear_var_types", "linear_modifiers")


class Linear(NamedTuple):
    variable: Value
    type: str
    original: str
    copy: str
    start: str
    step: str


def linear_variables(op: Op, code: Code) -> Iterator[Linear]:
    """Yields the clause's variables, and loads their values before the loop."""
    types = [item.text for item in op.items("linear_var_types")]
    for index, (use, step) in enumerate(zip(op.group(_GROUP), op.group("linear_step_vars"), strict=True)):
        source = use.defining_op
        # Before release 22 only an allocation tells the type.
        allocated = attribute_text(source, "elem_type") if source and source.name == "llvm.alloca" else ""
        held = op.context.types.parse(types[index] if index < len(types) else allocated)
        type_ = held.name
        if use.value is None or code.type_of(use) != PTR or not held.is_signless_integer:
            raise refusal(op, _GROUP, "linear", f"{quoted(use.spelling)} is not known to be the address of an integer")
        name_hint, original = f"{name_hint_for(use.value)}.linear", code.use(use)
        code.comment(f"{op.name}: linear({use.spelling}) counts on from its value here")
        start = _start(use, type_, f"{name_hint}.start", code)
        copy = code.slot(name_hint, type_)
        yield Linear(use.value, type_, original, copy, start, code.use_as(step, type_, f"{name_hint}.step"))


def _start(use: Use, type_: str, name_hint: str, code: Code) -> str:
    wrapper, owner = use.op.parent, use.value and use.value.owner
    is_in_task = wrapper is not None and wrapper.name in TASKLOOP_WRAPPERS
    if is_in_task and isinstance(code, Outlined) and owner and code.op not in (owner, *owner.ancestors()):
        # The last task of the loop may hand its value back before another starts.
        return code.capture(code.outer.load(name_hint, code.outer.use(use), type_), type_)
    return code.load(name_hint, code.use(use), type_)


@contextmanager
def linear_iteration(variables: Sequence[Linear], code: Code, number: str, last: str) -> Iterator[None]:
    """Wraps one iteration. The body names the originals, so their uses are redirected to the copies."""
    with ExitStack() as rebindings:
        for each in variables:
            name_hint = each.copy[1:]
            steps = code.resized(f"{name_hint}.steps", number, I64, each.type)
            offset = code.arithmetic(f"{name_hint}.offset", "mul", steps, each.step, each.type)
            code.store(
                code.arithmetic(f"{name_hint}.value", "add", each.start, offset, each.type), each.copy, each.type
            )
            rebindings.enter_context(code.rebinding(each.variable, each.copy))
        yield
    if variables:
        with code.when(code.compare("iteration.is_last", "eq", number, last), "linear.hand_back"):
            for each in variables:
                code.store(code.load(f"{each.copy[1:]}.final", each.copy, each.type), each.original, each.type)
