"""What flang emits has no error and no warning."""

import pytest

from support import flang
from support.marks import findings


def assert_clean(text):
    found = [d for d in findings(text) if d.severity in ("error", "warning")]
    assert [(d.code, d.message, text[slice(*d.span)]) for d in found] == []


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
