"""What flang emits has no error and no warning, except where flang is wrong."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from support import flang, llvm
from support.marks import findings
from support.tools import ROOT

# flang 22 starts an OpenACC maximum of reals at the negative number that is nearest to zero.
_REAL_MAXIMUM = re.compile(r'acc\.reduction\.recipe.*[@"]reduction_max_\w*f[0-9]+\b')


def assert_clean(text):
    found = [d for d in findings(text) if d.severity in ("error", "warning")]
    assert [(d.code, d.message, text[slice(*d.span)]) for d in found if d.code != "wrong-identity"] == []
    assert ["this maximum" in d.message for d in found] == [True] * len(_REAL_MAXIMUM.findall(text))


@pytest.mark.parametrize("program", flang.programs())
def test_host_module(program):
    assert_clean(flang.hlfir(program))


@pytest.mark.parametrize("program", flang.programs())
def test_with_locations(program):
    assert_clean(flang.hlfir(program, "-mmlir", "--mlir-print-debuginfo"))


@pytest.mark.parametrize("program", flang.programs())
def test_generic_form(program):
    assert_clean(flang.generic(program))


@pytest.mark.parametrize("program", flang.programs("openmp"))
def test_device_module(program):
    assert_clean(flang.hlfir(program, "-fopenmp-is-target-device"))


@pytest.mark.parametrize("program", flang.programs("openmp"))
def test_final_mlir(program):
    assert_clean(flang.final_mlir(program))


@pytest.mark.parametrize("flags", [(), ("-mmlir", "--mlir-print-op-generic")], ids=["custom", "generic"])
def test_a_dump_that_llvm_cannot_read_back(flags):
    text = flang.hlfir(ROOT / "tests/fortran/unreadable/openmp/descriptors.f90", *flags)
    assert llvm.verify(text).outcome == ("accepts" if flags else "rejects")
    assert_clean(text)
    shown = hover(Analysis(text).snapshot, text.index("omp.target_data") + 1).markdown
    assert "use_device_addr(a)\n" in shown
