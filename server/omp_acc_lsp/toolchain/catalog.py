"""Asks a tool for its passes and its version. The output is cached until the tool's file changes."""

from __future__ import annotations

import re
from functools import lru_cache

from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.toolchain.discovery import Tool
from omp_acc_lsp.toolchain.messages import failure
from omp_acc_lsp.toolchain.process import LIMITS, decoded, run

# These start programs, or read or write files, that their options or the module name. The last can run any pass.
UNSAFE_PASSES = re.compile(
    r"gpu-module-to-binary|gpu-lower-to-\w+-pipeline|test-vulkan-runner-pipeline|sparsifier|snapshot-op-locations"
    r"|transform-preload-library|transform-(?:dialect-)?interpreter"
)

_LIMITS = LIMITS._replace(seconds=10)
_PASS_SECTION = re.compile(r"^ {4}Pass(?:es| Pipelines):\n((?: {4,}[-=].*\n|(?! *-| {4}Pass).*\n)*)", re.MULTILINE)
_PASS = re.compile(r"^ {6}--([\w-]+) +- *(.*)", re.MULTILINE)
_VERSION = re.compile(r"^.*\bversion [0-9].*", re.MULTILINE)

_outputs: dict[tuple[Tool, int, str], str] = {}


async def _output_for(tool: Tool, flag: str) -> str:
    key = tool, tool.changed_at, flag
    if key not in _outputs:
        finished = await run(tool, [flag], limits=_LIMITS)
        if finished.status:
            raise failure(tool, finished)
        _outputs[key] = decoded(finished.output)
    return _outputs[key]


async def passes_of(tool: Tool) -> dict[str, str]:
    """Returns the summary of each pass and named pipeline that may be run. Raises `ToolError`."""
    # Unlike `--list-passes`, this has the pipelines too.
    return dict(_passes_in(await _output_for(tool, "--help")))


@lru_cache(maxsize=8)
def _passes_in(help_text: str) -> list[tuple[str, str]]:
    found = (entry for section in _PASS_SECTION.findall(help_text) for entry in _PASS.findall(section))
    return sorted((name, summary.strip()) for name, summary in found if not UNSAFE_PASSES.search(name))


async def version_of(tool: Tool) -> str:
    """Returns a line such as `Debian LLVM version 22.1.8`. Raises `ToolError`."""
    match = _VERSION.search(await _output_for(tool, "--version"))
    return shortened(match[0].strip()) if match else "of an unknown version"
