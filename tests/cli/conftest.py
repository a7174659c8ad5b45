import os
import subprocess
from typing import NamedTuple

import pytest

from support.tools import PRODUCT


class Outcome(NamedTuple):
    status: int
    output: str
    stderr: str


@pytest.fixture
def run(tmp_path):
    """Runs the command in `tmp_path`, after writing `files` there. Line endings are never translated."""

    def run(*arguments, files=None, stdin="", environment=None):
        for name, contents in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        done = subprocess.run(
            [*PRODUCT, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUTF8": "1"} | (environment or {}),
            input=stdin.encode(),
            capture_output=True,
            timeout=120,
        )
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    return run
