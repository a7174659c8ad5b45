"""Runs the user's tools on a module, to apply a pass or a pipeline, or to translate it to LLVM IR."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted
from omp_acc_lsp.toolchain.catalog import UNSAFE_PASSES, passes_of
from omp_acc_lsp.toolchain.discovery import Tool, Toolchain, translator_name
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.generic_form import readable_by_llvm
from omp_acc_lsp.toolchain.messages import failure
from omp_acc_lsp.toolchain.process import LIMITS, Finished, Limits, decoded, encoded, run

# An op of a dialect that the tool lacks must not make it fail.
ALLOW_UNREGISTERED = "--allow-unregistered-dialect"

_LONE_PASS = re.compile(r"(?P<name>\w[\w-]*)(?:\{(?P<options>[^{}]*)\})?")
_EXPECTATION = re.compile(r'^((?:[^"/\n]|"(?:[^"\\\n]|\\.)*+")*+//.*?expected)-', re.MULTILINE)
_ROOT = "builtin.module("


class Transformed(NamedTuple):
    before: str  # the tool's own print of the input, which tells its reformatting from what the passes did
    after: str
    tool: Tool  # `str(tool)` names the backend


async def run_pipeline(toolchain: Toolchain, text: str, pipeline: str, *, first_line: int = 0) -> Transformed:
    """Runs `toolchain.optimizer_for(text)` on one module, which has no `// -----`. Raises `ToolError`.

    `pipeline` is a pass, as in `cse` or `canonicalize{top-down=false}`, which runs on whichever ops it is meant for.
    Or it is in the syntax of `--pass-pipeline`, where the outer `builtin.module(...)` may be left out.
    `first_line` is where `text` starts in its document, counted from 0, for the line numbers in messages.
    """
    tool = toolchain.require_optimizer(text)
    argument = pipeline_argument(pipeline.strip(), tool, await passes_of(tool))
    before = await output_of(tool, [ALLOW_UNREGISTERED], text, first_line)
    return Transformed(before, await output_of(tool, [ALLOW_UNREGISTERED, argument], text, first_line), tool)


async def translate(toolchain: Toolchain, text: str, *, first_line: int = 0) -> Transformed:
    """Translates a module to LLVM IR. The arguments are those of `run_pipeline`.

    mlir-translate cannot print MLIR, so `before` is the optimizer's print, or without one `text`.
    """
    tool = toolchain.require(translator_name(text))
    after = await output_of(
        tool, [] if tool.name == "tco" else [ALLOW_UNREGISTERED, "--mlir-to-llvmir"], text, first_line
    )
    printer = toolchain.optimizer_for(text)
    before = await output_of(printer, [ALLOW_UNREGISTERED], text, first_line) if printer else text
    return Transformed(before, after, tool)


async def to_llvm_dialect(toolchain: Toolchain, text: str, *, first_line: int = 0) -> Transformed:
    """Runs tco up to the llvm dialect, which keeps the omp ops. `before` is `text`."""
    tool = toolchain.require("tco")
    return Transformed(text, await output_of(tool, ["--emit-final-mlir"], text, first_line), tool)


async def means_the_same(tool: Tool, text: str, printed: str) -> bool:
    """Returns whether the optimizer reads `text` as the module that it has `printed`, locations apart."""
    try:
        again = await output_of(tool, [ALLOW_UNREGISTERED], text, 0)
        # Reading a module can fill in attributes, so a print does not always come back as it was.
        return again == printed or again == await output_of(tool, [ALLOW_UNREGISTERED], printed, 0)
    except ToolError:
        return False


async def run_on_module(tool: Tool, flags: Sequence[str], text: str, limits: Limits) -> Finished:
    """Tries again in generic form if the tool refuses a custom form that LLVM itself prints."""
    finished = await run(tool, flags, encoded(text), limits=limits)
    if finished.status and not finished.crash and (generic := await asyncio.to_thread(readable_by_llvm, text)) != text:
        return await run(tool, flags, encoded(generic), limits=limits)
    return finished


def without_expectations(text: str) -> str:
    """Disables `expected-` comments, keeping the length. LLVM 22 reports them even without being asked to."""
    return _EXPECTATION.sub(r"\1_", text) if "expected-" in text else text


def refuse_unsafe_passes(pipeline: str) -> None:
    """Searches the whole text, since some passes take a pipeline as an option. Raises `ToolError`."""
    if match := UNSAFE_PASSES.search(pipeline):
        raise ToolError(f"{quoted(match[0])} is not run, since it can start programs or use files outside the module")


def pipeline_argument(pipeline: str, tool: Tool, passes: Collection[str]) -> str:
    """Returns the one argument for a pipeline: a flag that the tool lists as a pass, or `--pass-pipeline`."""
    refuse_unsafe_passes(pipeline)
    if not pipeline or pipeline.startswith("-"):
        raise ToolError(f"expected passes without dashes, as in `canonicalize,cse`, not {quoted(pipeline)}")
    if lone := _LONE_PASS.fullmatch(pipeline):
        name = lone["name"]
        if name not in passes:
            raise ToolError(f"{tool} has no pass named {quoted(name)}{did_you_mean(nearest(name, passes))}")
        return f"--{name}={lone['options']}" if lone["options"] else f"--{name}"
    return f"--pass-pipeline={pipeline if pipeline.startswith(_ROOT) else f'{_ROOT}{pipeline})'}"


async def output_of(tool: Tool, flags: list[str], text: str, first_line: int) -> str:
    """Returns what the tool prints for a module. Raises `ToolError` if it fails."""
    finished = await run_on_module(tool, [*flags, "-"], without_expectations(text), LIMITS)
    if finished.status:
        raise failure(tool, finished, first_line)
    return decoded(finished.output).rstrip("\n") + "\n"
