"""Each table of the benchmark is made, at a tiny size. Its figures are not judged."""

import os
import subprocess
import sys

import pytest

from omp_acc_lsp.lowering.catalog import all_passes
from support.tools import ROOT, llvm_tool

pytestmark = pytest.mark.slow


def table(name: str) -> list[dict[str, str]]:
    folders = [str(llvm_tool(tool).parent) for tool in ("flang", "tco", "fir-lsp-server")]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--lines", "100", "--runs", "1", "--only", name],
        cwd=ROOT,
        env=os.environ | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    headings, *rows = (line[2:-2].split(" | ") for line in done.stdout.splitlines() if line.startswith("| "))
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("name", "ratios"),
    [("editing", 12), ("awkward", 13), ("requests", 12), ("launch", 1), ("burst", 2), ("beside", 3)],
)
def test_the_peer_is_measured_beside_us(name, ratios):
    assert sum(bool(row["Ratio"]) for row in table(name)) == ratios


def test_memory_is_followed_until_the_file_is_closed():
    assert [row["After"] for row in table("memory")][5:7] == ["88 edits", "Closing"]


def test_growth_is_over_ten_times_the_lines():
    lines, *measures = table("growth")
    assert 9 < float(lines["Growth"]) < 11
    assert len(measures) == 3


def test_each_request_is_measured_on_each_input():
    rows = table("scaling")
    assert len(rows) == len({(row["Input"], row["Request"]) for row in rows}) == 6 * 26


def test_the_server_outlives_each_bad_input():
    rows = table("bad")
    assert len(rows) > 20
    assert [row["Input"] for row in rows if not row["Then a hover, ms"]] == []


def test_many_errors_are_timed_in_the_server_and_in_check():
    assert [list(row) for row in table("errors")] == [["Input", "Server, CPU ms", "`check`, CPU ms"]] * 8


def test_every_bundled_pass_is_previewed():
    assert {row["Pass"] for row in table("previews")} == {f"`{name}`" for name in all_passes()}
