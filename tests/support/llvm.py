"""Runs LLVM's own tools on a text.

The `assert_` functions state what LLVM must say about a text that the test has already checked by itself. A test that
calls them is marked `also_with_llvm`: they do nothing in its first run, so that run needs no LLVM.
"""

import os
import re
import subprocess
from functools import lru_cache
from typing import NamedTuple

from support import newer_llvm
from support.tools import llvm_is_enabled, llvm_tool

# These come with their ODS files and `mlir-translate`. Of a later release there is only `mlir-opt`.
FULL_RELEASES = (20, 21, 22)

_USES_FIR = re.compile(r'(?m)^(?:(?!//).)*(?:[!#"\s]|^)(?:hl)?fir\.')


class ToolResult(NamedTuple):
    outcome: str  # accepts, rejects or crashes
    output: str
    stderr: str

    @property
    def line(self):
        """The line of the first error, or 0."""
        found = re.search(r":(\d+):\d+\)?: error", self.stderr)
        return int(found[1]) if found else 0


@lru_cache(maxsize=256)
def _run(command, text):
    """Starting a tool costs more than most tests do, and neighbouring tests often share an input."""
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}
    done = subprocess.run(command, input=text.encode(), capture_output=True, env=environment, timeout=120)
    outcome = {0: "accepts", 1: "rejects"}.get(done.returncode, "crashes")
    return ToolResult(outcome, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def _output_of(result):
    assert result.outcome == "accepts", result.stderr
    return result.output


def run(tool, text, *flags, release=22):
    if release not in FULL_RELEASES and not os.environ.get(f"LLVM{release}_BIN"):
        assert tool == "mlir-opt", f"LLVM {release} has no {tool} here: use `FULL_RELEASES`"
        return newer_llvm.run(text, *flags, release=release)
    return _run((llvm_tool(tool, release), "--allow-unregistered-dialect", "--mlir-disable-threading", *flags), text)


def uses_fir(text):
    return _USES_FIR.search(text) is not None


def verify(text, *flags, release=22):
    """Runs `fir-opt` if the text uses flang's dialects, and `mlir-opt` otherwise."""
    return run("fir-opt" if uses_fir(text) else "mlir-opt", text, *flags, release=release)


def printed(text, *flags, release=22):
    return _output_of(verify(text, *flags, release=release))


def generic_form(text, release=22):
    return printed(text, "--mlir-print-op-generic", release=release)


def both_forms(text, release=22):
    """Returns the text and, if LLVM is enabled, its generic form."""
    return [text, generic_form(text, release)] if llvm_is_enabled() else [text]


def translation(text, release=22):
    return run("mlir-translate", text, "--mlir-to-llvmir", release=release)


def final_mlir(fir):
    """Lowers FIR to the llvm and omp dialects."""
    return _output_of(_run((llvm_tool("tco"), "--emit-final-mlir", "-o", "-"), fir))


def assert_verifier(outcome, text, *flags, release=22):
    if llvm_is_enabled():
        result = verify(text, *flags, release=release)
        assert result.outcome == outcome, f"{result.stderr}\n{text}"


def assert_translation(outcome, text, release=22):
    if llvm_is_enabled():
        result = translation(text, release)
        assert result.outcome == outcome, result.stderr[:1000]


def assert_same_module(one, other, *flags, release=22):
    if llvm_is_enabled():
        assert printed(one, *flags, release=release) == printed(other, *flags, release=release)
