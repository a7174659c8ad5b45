"""Asks the verifiers of LLVM 23 and of a later main, which neither Debian nor conda-forge packages.

A native `mlir-opt` in `$LLVM23_BIN` is preferred. Otherwise both come from the wheels that `.ci/toolchains` installs:
23.1.0 as WebAssembly, and main through Python bindings. Neither has flang's dialects or `mlir-translate`.
"""

import atexit
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from support import llvm
from support.tools import _missing, llvm_is_enabled, node

_WORKERS = Path(__file__).with_name("workers")
_FLAGS = ("--allow-unregistered-dialect", "--mlir-disable-threading")


class _Worker:
    """One process answers all requests, since starting it takes seconds. A crash costs only its own request."""

    def __init__(self, command):
        self._command = command
        self._process = None
        atexit.register(self._stop)

    def run(self, text, flags):
        if self._process is None:
            self._start()
        print(json.dumps([text, [*_FLAGS, *flags]]), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            self._stop()
            return llvm.ToolResult("crashes", "", "")
        status, output, stderr = json.loads(answer)
        return llvm.ToolResult("rejects" if status else "accepts", output, stderr)

    def _start(self):
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        # Without this, a broken install would look like a crash on every input.
        assert self._process.stdout.readline() == "ready\n", f"{self._command} did not start"

    def _stop(self):
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(BrokenPipeError):
                process.communicate()


def _folder(variable, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        _missing(what, f"run `source .ci/toolchains` or set {variable}")
    return folder


@cache
def _worker(release):
    if release == "main":
        folder = _folder("LLVM_MAIN_BINDINGS", "A later main of LLVM")
        return _Worker([sys.executable, _WORKERS / "bindings_mlir_opt.py", folder])
    folder = _folder("LLVM23_WASM", "mlir-opt of LLVM 23")
    return _Worker([node(), _WORKERS / "wasm_mlir_opt.mjs", folder])


def run(text, *flags, release=23):
    """`release` is 23 or "main". Main runs no passes: the only flag that it knows is `--mlir-print-op-generic`."""
    if release == 23 and os.environ.get("LLVM23_BIN"):
        return llvm.run("mlir-opt", text, *flags, release=23)
    assert llvm_is_enabled(), "put this step under `if llvm_is_enabled():`, or mark the test `only_with_llvm`"
    assert release == 23 or set(flags) <= {"--mlir-print-op-generic"}
    return _worker(release).run(text, flags)


def printed(text, *flags, release=23):
    result = run(text, *flags, release=release)
    assert result.outcome == "accepts", result.stderr
    return result.output


def generic_form(text, release=23):
    return printed(text, "--mlir-print-op-generic", release=release)
