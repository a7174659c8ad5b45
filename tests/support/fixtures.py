"""The valid modules in `tests/fixtures`, which together use every op and clause, and the optional corpus."""

import os
import re
from pathlib import Path

import pytest

from support.tools import ROOT


def fixture_files(release=22):
    return sorted((ROOT / f"tests/fixtures/llvm-{release}").glob("*.mlir"))


def chunks(text):
    return re.split(r"(?m)^// -----\s*?$", text)


def fixture_chunks(release=22):
    return [chunk for file in fixture_files(release) for chunk in chunks(file.read_text())]


def corpus_files():
    """Returns the `.mlir` files under the folder that `OMP_ACC_LSP_CORPUS` names, if it is set."""
    folder = os.environ.get("OMP_ACC_LSP_CORPUS")
    return sorted(Path(folder).rglob("*.mlir")) if folder else []


def required_corpus():
    """Returns the corpus, or skips the test if none is set. A folder without MLIR is a failure."""
    if not os.environ.get("OMP_ACC_LSP_CORPUS"):
        pytest.skip("OMP_ACC_LSP_CORPUS names no folder of .mlir files")
    files = corpus_files()
    assert files, "OMP_ACC_LSP_CORPUS names a folder without .mlir files"
    return files
