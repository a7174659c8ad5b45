"""Wraps code in a task."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering import runtime
from omp_acc_lsp.lowering.llvm_text import element_op
from omp_acc_lsp.lowering.runtime import I32, I64, PTR, Function
from omp_acc_lsp.lowering.to_runtime.code import Code, Outlined
from omp_acc_lsp.lowering.to_runtime.table import refusal

DEPEND = ("depend_vars", "depend_kinds")

# A `kmp_task_t`: a second block of data, the entry, the part to resume, the destructor and the priority.
_HEADER = ("ptr", "ptr", I32, "ptr", "ptr")
_DESTRUCTOR, _PRIORITY = 3, 4
_DEPENDENCE = "!llvm.struct<(i64, i64, i8)>"  # the address, a length that the runtime ignores, and the kind
_KINDS = {"in": 1, "out": 3, "inout": 3, "mutexinoutset": 4, "inoutset": 8}


class Task:
    """Allocates a task in `code`. The caller then writes `body`, and calls `launch`.

    All that the body captures is copied into the task, since the creator may have returned when it runs. `flags` is an
    `i32` of `TaskFlag` bits. A task with a `device`, an `i64`, is a target task.
    """

    def __init__(self, op: Op, code: Code, kind: str, flags: str, device: str | None = None) -> None:
        self._op, self._code, self._kind = op, code, kind
        self._parameters: dict[Outlined, tuple[str, str]] = {}
        self.body = self._outline(kind)
        # An alias lets the type be used before its last field is known.
        self._type = code.output.alias(self.body.title, op)
        self._fields = list(_HEADER)
        self._own: dict[str, int] = {}  # the fields whose address the creator has
        size, entry = code.size_of(kind, self._type), code.address_of(f"{kind}.entry", self.body.symbol)
        allocate = runtime.TARGET_TASK_ALLOC if device else runtime.TASK_ALLOC
        self.address = code.kmpc(
            allocate, flags, size, code.constant(0), entry, *filter(None, [device]), name_hint=kind
        )

    def field(self, name_hint: str, type_: str) -> str:
        """Adds a field to the task's data, and returns its address in the creating function."""
        self._fields.append(type_)
        address = self._field(name_hint, len(self._fields) - 1)
        self._own[address] = len(self._fields) - 1
        return address

    def prioritize(self, priority: str) -> None:
        self._code.store(priority, self._field("priority", _PRIORITY), I32)

    @contextmanager
    def destructor(self) -> Iterator[Outlined]:
        """Yields the function that ends a task with `TaskFlag.DESTRUCTOR`, even one that a cancellation discards."""
        inner = self._outline(f"{self._kind}_destructor")
        yield inner
        address = self._code.address_of(
            f"{self._kind}.destructor", self._finish(inner, "frees the task's variables").symbol
        )
        self._code.store(address, self._field("destructor", _DESTRUCTOR), PTR)

    def launch(self, is_deferred: str | bool) -> None:
        """Queues or runs the task, after the op's dependences. `is_deferred` may be an `i1` value."""
        code, entry = self._code, self._finish(self.body, "what the task runs")
        code.output.aliases += [
            f"// A task of {entry.symbol}: the runtime's {len(_HEADER)} fields, then the task's own data",
            f"{self._type} = !llvm.struct<({', '.join(self._fields)})>",
        ]
        dependences = dependences_of(self._op, code)

        def defer() -> None:
            code.comment(f"{self._op.name}: queue the task" + ", behind those that it depends on" * bool(dependences))
            code.kmpc(
                runtime.TASK_WITH_DEPS if dependences else runtime.TASK, self.address, *dependences, name_hint="queued"
            )

        def run() -> None:
            code.comment(f"{self._op.name}: run the task now" + ", after those that it depends on" * bool(dependences))
            if dependences:
                code.kmpc(runtime.WAIT_DEPS, *dependences)
            code.kmpc(runtime.TASK_BEGIN_IF0, self.address)
            code.call(entry, [code.thread, self.address], "ran")
            code.kmpc(runtime.TASK_COMPLETE_IF0, self.address)

        if isinstance(is_deferred, str):
            code.either(is_deferred, self._kind, deferred=defer, undeferred=run)
        else:
            (defer if is_deferred else run)()

    def _field(self, name_hint: str, index: int) -> str:
        return self._code.element(name_hint, self.address, ["0", str(index)], self._type)

    def _outline(self, kind: str) -> Outlined:
        """Begins a function that the runtime calls with the thread and the task."""
        inner = self._code.outline(self._op, kind)
        self._parameters[inner] = inner.names.value("thread"), inner.names.value("task")
        inner.find_thread = lambda: self._parameters[inner][0]
        return inner

    def _finish(self, body: Outlined, about: str) -> Function:
        thread, task = self._parameters[body]
        for outer, inner, type_ in body.captures:
            is_own = outer in self._own
            address = outer if is_own else self.field(f"{inner[1:]}.captured", type_)
            field = element_op(task, ["0", str(self._own[address])], self._type)
            if is_own:
                body.at_start(f"{inner} = {field}")
            else:
                self._code.store(outer, address, type_)
                body.load_at_start(inner, body.invariant(f"{inner[1:]}.address", field), type_)
        return body.finish(f"{self._op.name}: {about}", [(thread, I32), (task, PTR)], I32)


def dependences_of(op: Op, code: Code) -> list[str]:
    """Returns the four arguments that pass a `depend` clause to the runtime, or none if there is no such clause."""
    variables = op.group("depend_vars")
    if not variables:
        return []
    array = code.slot("dependences", f"!llvm.array<{len(variables)} x {_DEPENDENCE}>")
    for index, (variable, stated) in enumerate(zip(variables, op.items("depend_kinds"), strict=True)):
        kind = stated.text.removeprefix("taskdepend")
        if kind not in _KINDS:
            raise refusal(op, "depend_vars", f"depend({kind})")
        code.comment(f"depend({kind}: {variable.spelling}) is kind {_KINDS[kind]}")
        address = code.address_bits("dependence.address", code.pointer(variable))
        fields = [(address, I64), (code.constant(0), I64), (code.integer(_KINDS[kind], "i8"), "i8")]
        for field, (value, type_) in enumerate(fields):
            code.store(value, code.element("dependence.field", array, [str(index), str(field)], _DEPENDENCE), type_)
    return [code.integer(len(variables)), array, code.integer(0), code.null()]
