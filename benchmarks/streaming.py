"""How long `history` and `check` take on large pass dumps, beside the time that flang takes to write them."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from benchmarks.client import SERVER
from benchmarks.fortran import OPENMP
from benchmarks.inputs import BenchmarkError, llvm_tool
from benchmarks.measuring import Effort, Row, shown

_LINES_FOR_A_ROUTINE = 3_000
# The flags of each kind of dump, and its usual size in MB.
_SCOPES = {
    "Function scope": ((), 70),
    "Module scope": (("--mlir-print-ir-module-scope", "--mlir-disable-threading"), 1000),
}
# A child starts with the peak memory of its parent, so the parent is this small program.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class _Usage(NamedTuple):
    seconds: float  # of CPU
    megabytes: float


def _usage(command: Sequence[str], folder: str, errors: IO[bytes] | int = subprocess.DEVNULL) -> _Usage:
    done = subprocess.run([sys.executable, "-c", _MEASURE, *command], cwd=folder, stdout=subprocess.PIPE, stderr=errors)
    if done.returncode:
        raise BenchmarkError(f"`{' '.join(command)}` failed")
    return _Usage(*map(float, done.stdout.split()))


def _write_dump(dump: Path, routines: int, flags: Sequence[str], megabytes: int) -> float:
    """Writes renamed copies of one real dump, so that no copy repeats another. Returns flang's time for as many."""
    dump.with_name("kernels.f90").write_text(OPENMP.program(routines), encoding="utf-8")
    options = [word for flag in ("--mlir-print-ir-after-all", *flags) for word in ("-mmlir", flag)]
    with dump.open("wb") as stream:
        command = [llvm_tool("flang"), "-fc1", "-emit-llvm", *OPENMP.flags, *options, "kernels.f90"]
        seconds = _usage(command, str(dump.parent), stream).seconds
    one = dump.read_bytes()
    copies = -(-megabytes * 10**6 // len(one))
    with dump.open("ab") as stream:
        stream.writelines(one.replace(b"_QMkernels", b"_QMkernels%d" % copy) for copy in range(1, copies))
    return seconds * copies


def streaming(effort: Effort) -> Iterator[Row]:
    for name, (flags, megabytes) in _SCOPES.items():
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "passes.log")
            writing = _write_dump(dump, max(effort.lines // _LINES_FOR_A_ROUTINE, 1), flags, effort.scaled(megabytes))
            for command in ("history", "check"):
                seconds, peak = _usage([*SERVER, command, dump.name], folder)
                yield {
                    "Input": name,
                    "MB": shown(dump.stat().st_size / 10**6),
                    "Command": f"`{command}`",
                    "CPU, s": shown(seconds),
                    "flang, s": shown(writing),
                    "Ratio": f"{seconds / writing:.2f}",
                    "Peak, MB": shown(peak),
                }
