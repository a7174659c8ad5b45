"""Imports lsprotocol so that each of its classes is built when it is first used.

attrs takes half a second and 25 MB to build all 550 of them, and a session uses a tenth.
"""

from __future__ import annotations

import sys
from importlib import import_module
from threading import RLock
from typing import Any, get_type_hints

import attrs

_TYPES = "lsprotocol.types"

_define = attrs.define
_building = RLock()


class _Trigger:
    """A placeholder for an attribute that attrs adds to a class. Reading it builds the class."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        with _building:
            if vars(owner)[self._name] is self:
                owner.__annotations__ = get_type_hints(owner, sys.modules[_TYPES].ALL_TYPES_MAP, {})
                _define(owner, slots=False, init=True)  # without slots, attrs completes a class in place
        return getattr(owner if instance is None else instance, self._name)


def _deferred(cls: type) -> type:
    for name in ("__init__", "__attrs_attrs__"):  # to make an instance, and to learn the fields
        setattr(cls, name, _Trigger(name))
    return cls


def import_lsprotocol() -> None:
    """This must be called before anything else imports lsprotocol."""
    attrs.define = _deferred  # type: ignore[assignment]
    try:
        import_module(_TYPES)
    finally:
        attrs.define = _define
    # The first converter would build all classes to resolve their annotations, which a trigger does for its own.
    vars(import_module("lsprotocol._hooks"))["_resolved_forward_references"] = True
