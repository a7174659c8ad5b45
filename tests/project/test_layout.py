"""The tree stays easy to browse: folders are small, and the tests mirror the packages."""

import subprocess
from collections import Counter
from pathlib import PurePosixPath

import pytest

from support.tools import ROOT

MAX_FILES_PER_FOLDER = 20
PACKAGES = ROOT / "server/omp_acc_lsp"
# These folders test something other than one package of the server.
OTHER_SUITES = ("editors", "fuzz", "grammar", "project", "rules/agreement")


@pytest.fixture(scope="module")
def files():
    """Returns the files that git tracks or would add."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, encoding="utf-8").split("\0")
    return [PurePosixPath(name) for name in names if (ROOT / name).is_file()]


def test_no_folder_has_too_many_files(files):
    counts = Counter(str(file.parent) for file in files)
    assert {folder: count for folder, count in counts.items() if count > MAX_FILES_PER_FOLDER} == {}


def test_each_folder_of_tests_is_named_after_a_package(files):
    folders = {file.parent.relative_to("tests") for file in files if file.match("test_*.py")}
    mirrors = [folder for folder in folders if not any(map(folder.is_relative_to, OTHER_SUITES))]
    assert [str(folder) for folder in mirrors if not (folder.name and (PACKAGES / folder).is_dir())] == []


def test_each_package_has_a_folder_of_tests(files):
    tested = {file.parts[1] for file in files if file.match("test_*.py")}
    assert {file.parent.name for file in PACKAGES.glob("*/__init__.py")} - tested == set()
