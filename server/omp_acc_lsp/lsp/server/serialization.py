"""Converts between JSON and lsprotocol's classes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from lsprotocol.validators import UINTEGER_MAX_VALUE


@cache
def _key(name: str) -> str:
    first, *others = name.removesuffix("_").split("_")
    return first + "".join(map(str.title, others))


class Capabilities(dict[str, Any]):
    """A client's capabilities, which are read like lsprotocol's classes but straight from the JSON.

    Converting an editor's would build a hundred classes, and one value that is new to lsprotocol would fail them all.
    """

    def __getattr__(self, name: str) -> Any:
        value = self.get(_key(name))
        return Capabilities(value) if isinstance(value, dict) else value


def _string(value: Any, type_: type[str]) -> str:
    """Refuses a null, which cattrs would turn into the string `None`."""
    if not isinstance(value, str):
        raise TypeError("expected a string")
    return type_(value)  # which may be an enum


def _position(value: Any, _: type) -> lsp.Position:
    """Clamps a position, since clients write the end of a line or file as the largest number that they have."""
    line, character = (min(int(value[key]), UINTEGER_MAX_VALUE) for key in ("line", "character"))
    return lsp.Position(line=line, character=character)


def new_converter() -> Converter:
    """Returns the converter for incoming messages."""
    converter = get_converter(Converter(detailed_validation=False))
    converter.register_structure_hook(str, _string)
    converter.register_structure_hook(lsp.Position, _position)
    converter.register_structure_hook(lsp.ClientCapabilities, lambda value, _: Capabilities(value))
    return converter


@cache
def _fields(cls: type) -> Sequence[tuple[str, str, bool]]:
    """Returns the name and JSON key of each field, and whether it is written even when it is null."""
    return [
        (field.name, _key(field.name), field.default is attrs.NOTHING or lsp.is_special_property(cls, field.name))
        for field in attrs.fields(cls)
    ]


def plain(instance: object) -> dict[str, Any]:
    """Converts one level of an instance to JSON. cattrs would first generate code for each class inside it."""
    cls: type = type(instance)
    return {
        key: value for name, key, is_kept in _fields(cls) if (value := getattr(instance, name)) is not None or is_kept
    }


_encoder = json.JSONEncoder(default=plain, separators=(",", ":"), check_circular=False, allow_nan=False)


def encoded(message: object) -> bytes:
    """Returns a message as JSON in ASCII, which can also carry a lone surrogate back to the client."""
    return _encoder.encode(message).encode()
