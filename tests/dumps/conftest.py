import io
import sys
from typing import NamedTuple

import pytest

from omp_acc_lsp.cli import main


class Outcome(NamedTuple):
    status: int
    output: str
    stderr: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, with `text` as the file `dump.log` and as standard input."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "exit_on_signals", lambda: None)

    def run(*arguments, text=""):
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / "dump.log").write_bytes(data)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        return Outcome(main._run(main._arguments(arguments)), *capsys.readouterr())

    return run
