"""Real flang output of about the size asked for."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.fortran import OPENACC, OPENMP, OPENMP_WITH_MAPPERS, Language

_RELEASE = 22
# fir-lsp-server does not load the dlti dialect, and would stop at the module's first line.
_DATA_LAYOUT = re.compile(r"dlti\.dl_spec = #dlti\.dl_spec<.*?>, (?=fir\.)")
# flang has run omp-mark-declare-target already, which would leave ours nothing to do.
_MARKS = re.compile(r" attributes \{omp\.declare_target = [^{}]*>\}")


class BenchmarkError(Exception):
    """What was to be measured did not happen, so there is no figure."""


class Input(NamedTuple):
    name: str
    text: str

    @property
    def lines(self) -> int:
        return self.text.count("\n")


def llvm_tool(name: str) -> str:
    if found := shutil.which(f"{name}-{_RELEASE}") or shutil.which(name):
        return found
    raise BenchmarkError(f"neither {name}-{_RELEASE} nor {name} is on PATH")


def _output_of(tool: str, *arguments: str, text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:  # flang leaves `.mod` files
        name = "kernels.f90" if tool == "flang" else "kernels.mlir"
        Path(folder, name).write_text(text)
        done = subprocess.run(
            [llvm_tool(tool), *arguments, name, "-o", "-"], cwd=folder, capture_output=True, text=True
        )
    if done.returncode != 0:
        raise BenchmarkError(f"{tool} failed:\n{done.stderr}")
    return done.stdout


def _hlfir(language: Language, routines: int) -> str:
    return _output_of("flang", "-fc1", "-emit-hlfir", *language.flags, text=language.program(routines))


def _llvm_dialect(routines: int) -> str:
    return _output_of("tco", "--emit-final-mlir", text=_hlfir(OPENMP_WITH_MAPPERS, routines))


_KINDS: dict[str, Callable[[int], str]] = {
    "OpenMP, HLFIR": lambda routines: _hlfir(OPENMP, routines),
    "OpenMP, llvm dialect": _llvm_dialect,
    "OpenACC, HLFIR": lambda routines: _hlfir(OPENACC, routines),
}


def _sized(compiled: Callable[[int], str], lines: int) -> str:
    one, two = (compiled(routines).count("\n") for routines in (1, 2))
    return compiled(max(1, 1 + round((lines - one) / (two - one))))


def inputs(lines: int) -> list[Input]:
    texts = {name: _sized(compiled, lines) for name, compiled in _KINDS.items()}
    return [Input(name, _MARKS.sub("", _DATA_LAYOUT.sub("", text, count=1))) for name, text in texts.items()]
