"""The commands, and what a client may ask of them. docs/previews.md describes both."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.lowering.catalog import Pass
from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.lowering.pipeline import UnknownPassError, passes_named
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.session import NAME, Session
from omp_acc_lsp.text.phrases import shortened

PREVIEW = f"{NAME}.preview"
APPLY = f"{NAME}.applyPreview"
LIST_PASSES = f"{NAME}.listPasses"

_KINDS: Mapping[type, str] = {int: "a number from 0", bool: "true or false", str: "a string"}

Value = TypeVar("Value")


@dataclass(frozen=True)
class Pipeline:
    """For the user's mlir-opt or fir-opt."""

    text: str

    @property
    def name(self) -> str:
        return shortened(self.text.strip())


@dataclass(frozen=True)
class Translation:
    """By the user's mlir-translate or tco."""

    name: str = "translation to LLVM IR"


@dataclass(frozen=True)
class Conversion:
    """Of FIR to the llvm and omp dialects, by the user's tco."""

    name: str = "conversion to the llvm dialect"


@dataclass(frozen=True)
class ConstructLowering:
    """Of the construct at the request's line alone."""

    name: str = f"{TO_RUNTIME} of one construct"


Step = Pass | ConstructLowering | Pipeline | Conversion | Translation


class Request(NamedTuple):
    document: Document
    passes: Sequence[Any]  # as the client has spelt the steps
    steps: tuple[Step, ...]
    line: int | None
    scope: str

    @property
    def title(self) -> str:
        return ", ".join(step.name for step in self.steps)

    @property
    def needs_tools(self) -> bool:
        return not all(isinstance(step, Pass | ConstructLowering) for step in self.steps)

    @property
    def is_translation(self) -> bool:
        return isinstance(self.steps[-1], Translation)


def document_and_fields(session: Session, arguments: Sequence[Any]) -> tuple[Document, Mapping[str, Any]]:
    match arguments:
        case [{"uri": str(uri)} as fields] if uri in session.documents:
            return session.documents[uri], fields
    raise JsonRpcInvalidParams("expected one argument: an object with the `uri` of an open document")


def optional(fields: Mapping[str, Any], name: str, kind: type[Value]) -> Value | None:
    value = fields.get(name)
    if value is not None and (type(value) is not kind or (isinstance(value, int) and value < 0)):
        raise JsonRpcInvalidParams(f"`{name}` must be {_KINDS[kind]}")
    return value


def preview_request(session: Session, arguments: Sequence[Any]) -> Request:
    document, fields = document_and_fields(session, arguments)
    passes, line, scope = fields.get("passes"), optional(fields, "line", int), optional(fields, "scope", str) or "file"
    if not passes or not isinstance(passes, list):
        raise JsonRpcInvalidParams("`passes` must list at least one pass")
    if scope != "file" and (scope != "function" or line is None):
        raise JsonRpcInvalidParams("`scope` must be `file`, or with a `line` it may be `function`")
    steps = tuple(map(_step, passes))
    if any(isinstance(step, Translation) for step in steps[:-1]):
        raise JsonRpcInvalidParams("nothing can follow the translation to LLVM IR")
    if line is None and ConstructLowering() in steps:
        raise JsonRpcInvalidParams("a `line` must say which construct is to be lowered")
    return Request(document, passes, steps, line, scope)


def _step(spelling: object) -> Step:
    match spelling:
        case str(name):
            try:
                return passes_named([name])[0]
            except UnknownPassError as error:
                raise JsonRpcInvalidParams(str(error)) from None
        case {"pipeline": str(text)}:
            return Pipeline(text)
        case {"translate": "llvm-ir"}:
            return Translation()
        case {"translate": "llvm-dialect"}:
            return Conversion()
        case {"construct": str(name)} if name == TO_RUNTIME:
            return ConstructLowering()
    raise JsonRpcInvalidParams(
        f'each of `passes` must be a name, {{"construct": "{TO_RUNTIME}"}}, {{"pipeline": text}}, '
        '{"translate": "llvm-dialect"} or {"translate": "llvm-ir"}'
    )
