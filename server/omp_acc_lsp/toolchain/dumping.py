"""Compiles a Fortran or MLIR file with the user's tools, and collects the IR that they print after each pass."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.syntax.suffixes import is_fortran_file
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.toolchain.catalog import passes_of
from omp_acc_lsp.toolchain.discovery import Tool, Toolchain, is_fir
from omp_acc_lsp.toolchain.errors import OutputLimitError, ToolError
from omp_acc_lsp.toolchain.fortran_flags import FRONTEND
from omp_acc_lsp.toolchain.messages import failure
from omp_acc_lsp.toolchain.process import LIMITS, Finished, decoded, encoded, run, scratch_folder
from omp_acc_lsp.toolchain.transforms import ALLOW_UNREGISTERED, output_of, pipeline_argument, without_expectations

_FLAGS_FOR_SENTINEL = {"omp": ["-fopenmp", "-fopenmp-version=52"], "acc": ["-fopenacc"]}
_SENTINEL = re.compile(r"^(?:[ \t]*!|[c*])\$(omp|acc)", re.IGNORECASE | re.MULTILINE)

# With threads, the sections of different functions would come in any order.
_ALL = ["--mlir-print-ir-after-all", "--mlir-disable-threading"]
_ONLY_CHANGES = [*_ALL, "--mlir-print-ir-after-change"]
_LIMITS = LIMITS._replace(output_bytes=48 * 2**20)  # VS Code gives extensions no file over 50 MB
_HEADER = "// -----// IR Dump "
_INPUT_HEADER = f"{_HEADER}After Input () //----- //\n"  # the first pass needs a state to be compared with


class Dumped(NamedTuple):
    text: str
    warning: str | None  # why the dump is not complete


class _Compilation(NamedTuple):
    tool: Tool
    arguments: list[str]
    file_name: str
    preamble: str = ""


async def compile_with_dumps(toolchain: Toolchain, path: Path, text: str, options: str) -> Dumped:
    """Compiles `text` as the file at `path`. `options` are flags for Fortran, and a pipeline for MLIR.

    A tool that fails or crashes still gives the dump so far. Raises `ToolError` if there is none.
    """
    if is_fortran_file(path.name):
        compilation = _of_fortran(toolchain, path, text, options.split())
    else:
        text = without_expectations(text)
        compilation = await _of_mlir(toolchain, text, options.strip())
    try:
        finished, warning = await _run(compilation, text, _ALL), None
    except OutputLimitError as error:
        finished = await _run(compilation, text, _ONLY_CHANGES)
        warning = f"{error}, so this dump has only the passes that it reports as changing something."
    log = decoded(finished.errors)
    if finished.status:
        warning = str(failure(compilation.tool, finished, file=compilation.file_name))
    if _HEADER not in log:
        raise ToolError(warning or f"{compilation.tool} ran no pass")
    return Dumped(compilation.preamble + log, warning)


def _of_fortran(toolchain: Toolchain, path: Path, text: str, flags: list[str]) -> _Compilation:
    if refused := next((flag for flag in flags if not re.fullmatch(FRONTEND, flag)), None):
        raise ToolError(f"{quoted(refused)} is not a flag of flang that is known to be harmless")
    implied = (flag for sentinel in _SENTINEL.findall(text) for flag in _FLAGS_FOR_SENTINEL[sentinel.lower()])
    # Included files and modules are read from beside the source. New modules go to the scratch folder.
    includes = [f"-I{path.parent}"] if path.is_absolute() else []
    arguments = ["-fc1", "-emit-llvm", *includes, *dict.fromkeys(implied), *flags]
    return _Compilation(toolchain.require("flang"), arguments, f"input{path.suffix}")


async def _of_mlir(toolchain: Toolchain, text: str, pipeline: str) -> _Compilation:
    if not (pipeline or is_fir(text)):
        raise ToolError("name the passes to run, as in `canonicalize,cse`; only FIR has a default pipeline")
    optimizer = toolchain.require_optimizer(text)
    if pipeline:
        tool, arguments = (
            optimizer,
            [ALLOW_UNREGISTERED, pipeline_argument(pipeline, optimizer, await passes_of(optimizer))],
        )
    else:
        tool, arguments = toolchain.require("tco"), []
    printed = await output_of(optimizer, [ALLOW_UNREGISTERED], text, 0)
    return _Compilation(tool, arguments, "input.mlir", f"{_INPUT_HEADER}{printed}\n")


async def _run(compilation: _Compilation, text: str, printing: list[str]) -> Finished:
    tool, arguments, file_name, _ = compilation
    if tool.name == "flang":
        printing = [word for flag in printing for word in ("-mmlir", flag)]
    with scratch_folder() as folder:
        (folder / file_name).write_bytes(encoded(text))
        return await run(tool, [*arguments, *printing, file_name, "-o", "output"], limits=_LIMITS, folder=folder)
