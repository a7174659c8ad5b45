"""The package works when it is installed as a user installs it, away from the checkout."""

import shutil
import subprocess
import sys
import venv

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.rendering import plain_text
from support.client import at, connected
from support.samples import OFFLOAD, OFFLOAD_MARKED, PASS, PRIVATE
from support.tools import ROOT

pytestmark = pytest.mark.slow


def output_of(*command, cwd=None, stdin=""):
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(sources):
    output_of(sys.executable, "-m", "build", "--wheel", cwd=sources)
    [file] = (sources / "dist").iterdir()
    return file


def git_url(sources):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Add the sources"]):
        output_of("git", *settings, *command, cwd=sources)
    return f"git+{sources.as_uri()}"


@pytest.fixture
def sources(tmp_path):
    """Returns a copy of the tracked files."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    copy = tmp_path / "sources"
    for name in output_of("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


@pytest.mark.parametrize("package", [wheel, git_url])
async def test_the_installed_command_works(package, sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create("venv", symlinks=True)
    python, command = tmp_path / "venv/bin/python", tmp_path / "venv/bin/omp-acc-lsp"
    output_of(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", package(sources))
    shutil.rmtree(sources)

    assert output_of(command, "check", "--format", "json", "-", stdin=PRIVATE) == "[]\n"
    assert output_of(command, "lower", "-", "--pass", PASS, stdin=OFFLOAD) == OFFLOAD_MARKED
    async with connected(command=[command]) as editor:
        editor.open(PRIVATE)
        shown = await editor.hover(at(2, 2))
    assert shown.contents.value == plain_text(hover(Analysis(PRIVATE).snapshot, PRIVATE.index("omp.parallel")).markdown)
