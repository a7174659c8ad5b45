"""Reads the argument of a command, which is one JSON object that names an open document."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import Session

_KINDS: Mapping[type, str] = {int: "a number from 0", bool: "true or false", str: "a string"}

Value = TypeVar("Value")


def document_and_fields(session: Session, arguments: Sequence[Any]) -> tuple[Document, Mapping[str, Any]]:
    match arguments:
        case [{"uri": str(uri)} as fields] if uri in session.documents:
            return session.documents[uri], fields
    raise JsonRpcInvalidParams("expected one argument: an object with the `uri` of an open document")


def part_and_fields(session: Session, arguments: Sequence[Any]) -> tuple[Document, Mapping[str, Any]]:
    """Like `document_and_fields`, but in a dump it gives the section at `line`, and counts `line` from there."""
    document, fields = document_and_fields(session, arguments)
    part = document.part_at(line := optional(fields, "line", int))
    return part, fields if line is None else {**fields, "line": max(line - part.first_line, 0)}


def optional(fields: Mapping[str, Any], name: str, kind: type[Value]) -> Value | None:
    value = fields.get(name)
    if value is not None and (type(value) is not kind or (isinstance(value, int) and value < 0)):
        raise JsonRpcInvalidParams(f"`{name}` must be {_KINDS[kind]}")
    return value
