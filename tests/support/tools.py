"""Finds the real tools. Without one a test is skipped, except in CI, where it fails."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PRODUCT = [sys.executable, "-m", "omp_acc_lsp"]
_is_llvm_enabled = True


def _missing(what, advice):
    message = f"{what} was not found: {advice} (see docs/testing.md)"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def llvm_is_enabled():
    """Returns false during the first run of a test that is marked `also_with_llvm`, and true otherwise."""
    return _is_llvm_enabled


def llvm_tool(name, release=22):
    """Returns the tool's path in `$LLVM<release>_BIN`, or beside Debian's `<name>-<release>`."""
    assert llvm_is_enabled(), "put this step under `if llvm_is_enabled():`, or mark the test `only_with_llvm`"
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


def code_server():
    """Returns the command that starts it. conda-forge's wrapper would start it with whichever Node is on `PATH`."""
    found = shutil.which("code-server", path=os.environ.get("CODE_SERVER_BIN"))
    if found is None:
        _missing("code-server", "install it or set CODE_SERVER_BIN")
    node, entry = Path(found).with_name("node"), Path(found).parents[1] / "share/code-server/out/node/entry.js"
    return [node, entry] if node.exists() and entry.exists() else [found]


def chromium():
    found = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if found is None:
        _missing("Chromium", "install it or set CHROMIUM")
    return found


def node():
    if shutil.which("node") is None or shutil.which("npm") is None:
        _missing("Node 20 or later with npm", "install it")
    return shutil.which("node")
