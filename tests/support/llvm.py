"""Asks the real LLVM."""

import os
import re
import subprocess
from typing import NamedTuple

from support.tools import llvm_tool

_USES_FIR = re.compile(r'(?m)^(?:(?!//).)*(?:[!#"\s]|^)(?:hl)?fir\.')


class CheckResult(NamedTuple):
    outcome: str  # accepts, rejects or crashes
    output: str
    complaint: str

    @property
    def line(self):
        found = re.search(r":(\d+):\d+\)?: error", self.complaint)
        return int(found[1]) if found else 0


def run(tool, text, *flags, release=22):
    command = [llvm_tool(tool, release), "--allow-unregistered-dialect", "--mlir-disable-threading", *flags]
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}
    done = subprocess.run(command, input=text.encode(), capture_output=True, env=environment, timeout=120)
    outcome = {0: "accepts", 1: "rejects"}.get(done.returncode, "crashes")
    return CheckResult(outcome, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def uses_fir(text):
    return _USES_FIR.search(text) is not None


def verdict(text, *flags, release=22):
    """Of `fir-opt` if the text uses flang's dialects, else of `mlir-opt`."""
    return run("fir-opt" if uses_fir(text) else "mlir-opt", text, *flags, release=release)


def printed(text, *flags, release=22):
    result = verdict(text, *flags, release=release)
    assert result.outcome == "accepts", result.complaint
    return result.output


def generic_form(text, release=22):
    return printed(text, "--mlir-print-op-generic", release=release)


def translation(text, release=22):
    return run("mlir-translate", text, "--mlir-to-llvmir", release=release)


def final_mlir(fir):
    """In the llvm and omp dialects only."""
    command = [llvm_tool("tco"), "--emit-final-mlir", "-o", "-"]
    done = subprocess.run(command, input=fir, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout
