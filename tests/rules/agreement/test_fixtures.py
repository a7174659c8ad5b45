"""The fixtures and examples are what they claim to be, to us and to LLVM."""

import pytest

from omp_acc_grammar.table import RELEASES
from support import llvm
from support.fixtures import fixture_files
from support.marks import findings
from support.tools import ROOT

VALID = [
    *(pytest.param(file, 22, id=file.stem) for file in sorted((ROOT / "examples/valid").glob("*.mlir"))),
    *(
        pytest.param(file, release, id=f"{release}-{file.stem}")
        for release in RELEASES
        for file in fixture_files(release)
    ),
]


@pytest.mark.parametrize(("file", "release"), VALID)
def test_we_accept_it(file, release):
    assert [d.message for d in findings(file.read_text(), release) if d.severity != "info"] == []


@pytest.mark.parametrize(("file", "release"), VALID)
def test_llvm_accepts_it_and_we_accept_its_generic_form(file, release):
    generic = llvm.printed(file.read_text(), "--split-input-file", "--mlir-print-op-generic", release=release)
    assert [d.message for d in findings(generic, release) if d.severity != "info"] == []


def test_the_example_that_crashes_later_does():
    text = (ROOT / "examples/broken/crashes_later.mlir").read_text()
    assert [d.severity for d in findings(text)] == ["warning"]
    assert llvm.verify(text).outcome == "accepts"
    assert llvm.translation(text).outcome == "crashes"
