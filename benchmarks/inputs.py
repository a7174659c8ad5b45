"""Makes real flang output of about a given size."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.fortran import OPENACC, OPENMP, OPENMP_WITH_MAPPERS, Language, long_subroutine

OPENMP_HLFIR = "OpenMP, HLFIR"

_RELEASE = 22
_MAX_COMPILED = 20_000  # lines
_MODULE_LEVEL = re.compile(r"^(?=  [a-z])", re.MULTILINE)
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

    @property
    def columns(self) -> dict[str, str]:
        return {"Input": self.name, "Lines": f"{self.lines:,}", "MB": f"{len(self.text) / 2**20:.1f}"}


def llvm_tool(name: str) -> str:
    if found := shutil.which(f"{name}-{_RELEASE}") or shutil.which(name):
        return found
    raise BenchmarkError(f"neither {name}-{_RELEASE} nor {name} is on PATH")


def _output_of(tool: str, *arguments: str, text: str) -> str:
    return _run(tool, *arguments, text=text).stdout


def _run(tool: str, *arguments: str, text: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:  # flang leaves `.mod` files
        name = "kernels.f90" if tool == "flang" else "kernels.mlir"
        Path(folder, name).write_text(text, encoding="utf-8")
        done = subprocess.run(
            [llvm_tool(tool), *arguments, name, "-o", "-"], cwd=folder, capture_output=True, encoding="utf-8"
        )
    if done.returncode != 0:
        raise BenchmarkError(f"{tool} failed:\n{done.stderr}")
    return done


def _hlfir(language: Language, routines: int) -> str:
    return _output_of("flang", "-fc1", "-emit-hlfir", *language.flags, text=language.program(routines))


def _llvm_dialect(routines: int) -> str:
    return _output_of("tco", "--emit-final-mlir", text=_hlfir(OPENMP_WITH_MAPPERS, routines))


KINDS: dict[str, Callable[[int], str]] = {
    OPENMP_HLFIR: lambda routines: _hlfir(OPENMP, routines),
    "OpenMP, llvm dialect": _llvm_dialect,
    "OpenACC, HLFIR": lambda routines: _hlfir(OPENACC, routines),
}


@cache
def compiled(kind: str, lines: int) -> Input:
    one, two = (KINDS[kind](routines).count("\n") for routines in (1, 2))
    text = KINDS[kind](max(1, 1 + round((lines - one) / (two - one))))
    return Input(kind, _MARKS.sub("", _DATA_LAYOUT.sub("", text, count=1)))


def one_subroutine(kind: str, loops: int) -> Input:
    language = OPENACC if kind.startswith("OpenACC") else OPENMP
    text = _output_of("flang", "-fc1", "-emit-hlfir", *language.flags, text=long_subroutine(language, loops))
    return Input(kind, text if kind.endswith("HLFIR") else _output_of("tco", "--emit-final-mlir", text=text))


def pass_dump(routines: int) -> Input:
    """Returns what flang prints after each of its passes, at function scope."""
    printing = ("-mmlir", "--mlir-print-ir-after-all", "-mmlir", "--mlir-disable-threading")
    log = _run("flang", "-fc1", "-emit-llvm", *OPENMP.flags, *printing, text=OPENMP.program(routines)).stderr
    return Input("OpenMP, dump after each pass", _DATA_LAYOUT.sub("", log[log.index("// -----") :]))


def openmp(lines: int) -> Input:
    """Returns OpenMP HLFIR of any size. A large module consists of renamed copies of a smaller one."""
    copies = -(-lines // _MAX_COMPILED)
    head, *ops = _MODULE_LEVEL.split(compiled(OPENMP_HLFIR, lines // copies).text.rstrip().removesuffix("}"))
    renamed = (op.replace("_QMkernels", f"_QMkernels{copy or ''}") for copy in range(copies) for op in ops)
    # What the copies share, such as a reduction, is kept once.
    return Input(OPENMP_HLFIR, head + "".join(dict.fromkeys(renamed)) + "}\n")
