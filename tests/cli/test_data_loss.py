"""Saves during `--fix`, refused input of a filter, full disks and signals."""

import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from omp_acc_lsp.cli.check import Options, check
from omp_acc_lsp.syntax.limits import MAX_CHARACTERS
from support.samples import OFFLOAD, PASS, UNDEFINED
from support.tools import PRODUCT

BROKEN = b"""\
func.func @f(%n: i32) {
  omp.simd {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
    omp.terminator
  }
  return
}
"""
FIXED = BROKEN.replace(b"    omp.terminator\n", b"")
ENDING_SIGNALS = [signal.SIGTERM, signal.SIGHUP, signal.SIGINT]


def save_in_place(file, data):
    """The size and the time stay, as they may on a file system with a coarse clock."""
    status = file.stat()
    file.write_bytes(data)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def save_by_renaming(file, data):
    file.with_name("new").write_bytes(data)
    file.with_name("new").replace(file)


@pytest.mark.parametrize("save", [save_in_place, save_by_renaming])
def test_a_save_during_the_fix_is_kept(save, tmp_path, monkeypatch, capsys):
    file, saved = tmp_path / "a.mlir", BROKEN.replace(b"@f", b"@g")
    file.write_bytes(BROKEN)
    monkeypatch.setattr(os, "fsync", lambda _: save(file, saved))
    assert check([str(file)], Options(fixes=True)) == 2
    assert "a.mlir: cannot write the fixes: it was changed while it was being checked" in capsys.readouterr().err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved]


def test_a_file_that_is_deleted_during_the_fix_does_not_come_back(tmp_path, monkeypatch):
    (file := tmp_path / "a.mlir").write_bytes(BROKEN)
    monkeypatch.setattr(os, "fsync", lambda _: file.unlink())
    assert check([str(file)], Options(fixes=True)) == 2
    assert not list(tmp_path.iterdir())


def filtered(folder, data):
    done = subprocess.run([*PRODUCT, "check", "--fix", "-"], cwd=folder, input=data, capture_output=True, timeout=120)
    return done.returncode, done.stdout == data


@pytest.mark.parametrize("data", [b"// caf\xe9\n" + BROKEN, BROKEN.decode().encode("utf-16"), b"ML\xefR\0"])
def test_a_filter_prints_what_it_cannot_read(data, tmp_path):
    assert filtered(tmp_path, data) == (2, True)


@pytest.mark.slow
def test_a_filter_prints_what_is_too_large(tmp_path):
    assert filtered(tmp_path, BROKEN + b" " * MAX_CHARACTERS)[1]


def test_a_filter_prints_its_input_if_the_settings_are_wrong(tmp_path):
    (tmp_path / ".omp-acc-lsp.toml").write_bytes(b"[")
    assert filtered(tmp_path, BROKEN) == (2, True)


def test_a_filter_prints_its_input_after_an_internal_error(monkeypatch, capsysbinary):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(BROKEN), encoding="utf-8"))
    monkeypatch.setattr("omp_acc_lsp.analysis.reporting.fixing.fix_all", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        check(["-"], Options(fixes=True))
    assert capsysbinary.readouterr().out == BROKEN


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        (["--version"], ""),
        (["check", "-"], UNDEFINED),
        (["check", "--format", "sarif", "-"], UNDEFINED),
        (["check", "--fix", "-"], UNDEFINED),
        (["lower", "-", "--pass", PASS], OFFLOAD),
        (["emit", "parallel"], ""),
        (["doctor"], ""),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_full_disk_is_reported(arguments, given):
    environment = os.environ | {"PATH": "", "PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(
            [*PRODUCT, *arguments], input=given, stdout=full, stderr=subprocess.PIPE, encoding="utf-8", env=environment
        )
    assert done.returncode == 2
    assert done.stderr.endswith("omp-acc-lsp: cannot write the output: No space left on device\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("number", ENDING_SIGNALS)
def test_a_signal_during_the_write_leaves_only_the_whole_file(number, tmp_path):
    (tmp_path / "a.mlir").write_bytes(BROKEN)
    script = (
        "import os, signal, sys; from omp_acc_lsp.cli.main import main\n"
        f"signal.signal({number}, signal.SIG_DFL); os.fsync = lambda _: signal.raise_signal({number})\n"
        "sys.exit(main(['check', '--fix', 'a.mlir']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (128 + number, b"")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [FIXED]


def terminated(process, is_ready):
    """Returns the status and standard error. The pipes close only when no child is left either."""
    while not is_ready():
        assert process.poll() is None
        time.sleep(0.01)
    process.terminate()
    stderr = process.communicate(timeout=60)[1]
    return process.returncode, stderr


def test_a_signal_ends_the_workers_too(tmp_path):
    (first := tmp_path / "a.mlir").write_bytes(BROKEN)
    long = b"".join(BROKEN.replace(b"@f", b"@f%d" % number) for number in range(20_000))
    (second := tmp_path / "b.mlir").write_bytes(long)
    command = [*PRODUCT, "check", "--fix", "--jobs", "2", "."]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        status, stderr = terminated(process, lambda: first.read_bytes() == FIXED)
    assert (status, b"Traceback" in stderr) == (143, False)
    assert (sorted(tmp_path.iterdir()), second.read_bytes() == long) == ([first, second], True)


def test_a_signal_leaves_no_folder_of_a_tool(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tool := tmp_path / "mlir-opt").write_bytes(b"#!/bin/sh\n: > started\nexec sleep 100\n")
    tool.chmod(0o755)
    command, environment = [*PRODUCT, "doctor", "--toolchain", tmp_path], os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert terminated(process, lambda: any(scratch.glob("*/started"))) == (143, b"")
    assert not list(scratch.iterdir())
