"""Runs what a construct does in a task, if it has `nowait` or `depend`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.runtime import I64, TaskFlag
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.offload.maps import has_devices
from omp_acc_lsp.lowering.to_runtime.tasking import DEPEND, Task

SCHEDULING = ("device", "if_expr", "nowait", *DEPEND)

Prepared = TypeVar("Prepared")


def _default_device(code: Code) -> str:
    return code.constant(-1, "default_device")


class Action:
    """The work of a target construct. Its operands are evaluated in `creator`, and it is written into `code`."""

    def __init__(self, op: Op, creator: Code) -> None:
        self._op = op
        self.creator = creator
        self.offloads = has_devices(creator.output.module)
        # Without a device there is nothing to overlap with.
        self.is_deferred = self.offloads and "nowait" in op.attributes
        device = op.operand("device") if self.offloads else None
        self._device = creator.use_as(device, I64, "device") if device else None
        self._task = self._new_task() if self.is_deferred or op.group("depend_vars") else None
        self.code: Code = self._task.body if self._task else creator

    @property
    def device(self) -> str:
        return self.take(self._device, I64) if self._device else _default_device(self.code)

    def take(self, value: str | int, type_: str) -> str:
        """Returns the name in `code` of a number, or of a value of the creator."""
        if isinstance(value, int):
            return self.code.integer(value, type_)
        return self._task.body.capture(value, type_) if self._task else value

    def allocate(self, name_hint: str, type_: str) -> str:
        """Allocates memory that the creator fills, and that lasts until the action is over."""
        return self._task.field(name_hint, type_) if self._task else self.creator.slot(name_hint, type_)

    def if_enabled(
        self, prepare: Callable[[], Prepared], act: Callable[[Prepared], None], otherwise: Callable[[], None] | None
    ) -> None:
        """Writes `act` under the `if` clause. `prepare` writes into the creator, under the same condition."""
        condition = self.creator.operand(self._op, "if_expr")
        early: list[Prepared] = []
        if self._task:
            with self.creator.when(condition, "prepare") if condition else nullcontext():
                early.append(prepare())

        def offload() -> None:
            act(early[0] if early else prepare())

        if condition is None:
            offload()
        elif otherwise:
            self.code.either(self.take(condition, "i1"), "target", device=offload, host=otherwise)
        else:
            with self.code.when(self.take(condition, "i1"), "transfer"):
                offload()

    def finish(self) -> None:
        if self._task:
            self._task.launch(self.is_deferred)

    def _new_task(self) -> Task:
        code = self.creator
        if self.is_deferred:
            code.comment(f"{self._op.name}: nowait; allocate a target task, which a helper thread may run")
            return Task(self._op, code, "target_task", code.integer(0), self._device or _default_device(code))
        code.comment(f"{self._op.name}: depend; allocate a task, with flags {int(TaskFlag.TIED)} (tied)")
        return Task(self._op, code, "target_task", code.integer(int(TaskFlag.TIED)))
