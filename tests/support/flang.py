"""Real flang output, compiled from the programs in `tests/fortran`."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from support import llvm
from support.tools import ROOT, llvm_tool

_LANGUAGES = {"openmp": ["-fopenmp", "-fopenmp-version=52"], "openacc": ["-fopenacc"]}
_FORTRAN = ROOT / "tests/fortran"


def programs(language="*"):
    """Returns the programs as test parameters. One worker gets all the tests of a program, and compiles it once."""
    files = sorted(_FORTRAN.glob(f"{language}/*.f90"))
    return [pytest.param(file, id=file.stem, marks=pytest.mark.xdist_group(file.stem)) for file in files]


def setting(program, name):
    """Returns the words of the program's comments that start with `name` and a colon."""
    return [word for line in re.findall(rf"(?m)^! {name}: (.*)", program.read_text()) for word in line.split()]


@cache
def hlfir(program, *flags, release=22, action="-emit-hlfir"):
    """Compiles the program with OpenMP, unless the program lies in a folder named `openacc`."""
    language = _LANGUAGES.get(program.parent.name, _LANGUAGES["openmp"])
    command = [llvm_tool("flang-new", release), "-fc1", action, *language, *flags]
    command += setting(program, "Flags")
    with tempfile.TemporaryDirectory() as modules:
        subprocess.run([*command, program, "-o", "out.mlir"], cwd=modules, capture_output=True, check=True)
        return Path(modules, "out.mlir").read_text()


@cache
def generic(program):
    return llvm.generic_form(hlfir(program))


def final_mlir(program, *flags):
    return llvm.final_mlir(hlfir(program, *flags))
