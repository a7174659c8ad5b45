"""Finds the real tools. Without one a test is skipped, except in CI, where it fails."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRODUCT = [sys.executable, "-m", "omp_acc_lsp"]


def _missing(what, remedy):
    message = f"{what} was not found: {remedy} (see docs/testing.md)"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def llvm_tool(name, release=22):
    """From `$LLVM<release>_BIN`, or from beside Debian's `<name>-<release>`."""
    folder = os.environ.get(f"LLVM{release}_BIN")
    if debian := not folder and shutil.which(f"{name}-{release}"):
        folder = Path(debian).resolve().parent
    if not folder or not Path(folder, name).exists():
        _missing(f"{name} of LLVM {release}", f"install it or set LLVM{release}_BIN")
    return Path(folder, name)


def neovim():
    found = shutil.which("nvim", path=os.environ.get("NVIM_BIN"))
    if found is None:
        _missing("Neovim 0.11 or later", "install it or set NVIM_BIN")
    return found
