"""Names the preview commands and validates their arguments. docs/backend/previews.md describes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.lowering.pipeline import UnknownPassError, passes_named
from omp_acc_lsp.lsp.document import Document
from omp_acc_lsp.lsp.handlers.command_arguments import optional
from omp_acc_lsp.lsp.session import NAME
from omp_acc_lsp.lsp.uris import name_of
from omp_acc_lsp.preview.steps import ConstructLowering, Conversion, Pipeline, Request, Step, Translation
from omp_acc_lsp.text.phrases import printable

PREVIEW = f"{NAME}.preview"
APPLY = f"{NAME}.applyPreview"
LIST_PASSES = f"{NAME}.listPasses"


def preview_request(document: Document, fields: Mapping[str, Any]) -> Request:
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
    return Request(printable(name_of(document.uri)) or "untitled.mlir", passes, steps, line, scope)


def _step(given: object) -> Step:
    match given:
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
