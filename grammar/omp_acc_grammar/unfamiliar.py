"""Keeps hand-written code away from what has changed in the user's own LLVM tree.

Rules, hover text and passes name ops and fields as a bundled release has them. In the user's tree a field may be gone,
and then it would look like a clause that was left out. An op may be new, and then it would look like none of the ops
that are allowed somewhere. So while such code runs under `hand_written`, it is stopped by an `UnfamiliarError` as soon
as it reads a field that was lost, an enum case that is new, or the name of an op that is new. Code that follows the
tables reads all of these freely, and a bundled table pays nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# This is None outside hand-written code. Inside, it holds the ops whose names may be read although they are new.
_exempt: ContextVar[tuple[object, ...] | None] = ContextVar("exempt", default=None)


class UnfamiliarError(LookupError):
    """Hand-written code has read something that is not as the bundled release has it."""

    def __init__(self, op_name: str, field: str = "") -> None:
        super().__init__(f"`{field}` of `{op_name}`" if field else f"`{op_name}`")
        self.op_name = op_name


@contextmanager
def hand_written(*exempt: object) -> Iterator[None]:
    """Guards the code inside it. That code may still read the names of the `exempt` ops."""
    token = _exempt.set(exempt)
    try:
        yield
    finally:
        _exempt.reset(token)


def if_familiar(otherwise: Any) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Guards a hand-written function, and makes it return `otherwise` if it is stopped."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        @wraps(function)
        def guarded(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Any:
            try:
                with hand_written():
                    return function(*arguments, **keywords)
            except UnfamiliarError:
                return otherwise

        return guarded

    return decorate


def stop_if_guarded(op_name: str, field: str = "", op: object = None) -> None:
    if (exempt := _exempt.get()) is not None and op not in exempt:
        raise UnfamiliarError(op_name, field)


class GuardedFields(dict[str, Result]):
    """The operand groups or the attributes of an op, of which hand-written code must not read the `unfamiliar`."""

    def __init__(self, fields: Mapping[str, Result], op_name: str, unfamiliar: frozenset[str]) -> None:
        super().__init__(fields)
        self._op_name, self._unfamiliar = op_name, unfamiliar

    def _check(self, name: object) -> None:
        if name in self._unfamiliar:
            stop_if_guarded(self._op_name, str(name))

    def __contains__(self, name: object) -> bool:
        self._check(name)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> Result:
        self._check(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._check(name)
        return super().get(name, default)
