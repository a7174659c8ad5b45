"""Each table of the benchmark can be made, at a tiny size. Its figures are not judged."""

import os
import re
from functools import cache
from itertools import product

import pytest

from benchmarks import __main__ as command
from benchmarks.awkward_inputs import cases
from benchmarks.bad_inputs import bad_inputs, many_errors
from benchmarks.inputs import KINDS
from benchmarks.measuring import OURS, PEER, Effort
from omp_acc_lsp.lowering.catalog import all_passes
from support.tools import llvm_tool

# One worker makes all the tables, so that they share flang's output.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("benchmarks")]

TINY = Effort(lines=100, runs=1)


@pytest.fixture(scope="module")
def table():
    """Returns a function that gives a table's rows. Each table is made once."""
    folders = [str(llvm_tool(tool).parent) for tool in ("flang", "tco", PEER)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([*folders, os.environ["PATH"]]))
        yield cache(lambda name: list(command.TABLES[name](TINY)))


def column(rows, heading):
    return [row[heading] for row in rows]


@pytest.mark.parametrize("name", command.TABLES)
def test_each_row_has_the_tables_headings_and_a_figure(table, name):
    rows = table(name)
    assert len({tuple(row) for row in rows}) == 1
    assert [row for row in rows if not any(re.fullmatch(r"[\d,.]+|yes|no", cell) for cell in row.values())] == []
    if PEER in rows[0]:
        assert all(column(rows, OURS))
        assert any(column(rows, "Ratio"))
        assert [bool(row["Ratio"]) for row in rows] == [bool(row[PEER]) for row in rows]


def test_editing_is_compared_on_each_kind_of_input(table):
    assert set(column(table("editing"), "Input")) == set(KINDS)
    assert all(column(table("editing"), "Ratio"))


def test_each_awkward_edit_is_compared(table):
    compared = {(row["Input"], row["Measure"]) for row in table("awkward") if row["Ratio"]}
    assert compared >= {(case.input.name, f"{case.edit}, ms") for case in cases(TINY)}


def test_memory_is_followed_until_the_file_is_closed(table):
    assert re.search(r"Opening .* edits, Closing", ", ".join(column(table("memory"), "After")))


def test_growth_is_over_ten_times_the_lines(table):
    assert 9 < float(table("growth")[0]["Growth"]) < 11


def test_each_request_is_measured_on_each_input(table):
    rows = table("scaling")
    inputs, requests = set(column(rows, "Input")), set(column(rows, "Request"))
    assert sorted((row["Input"], row["Request"]) for row in rows) == sorted(product(inputs, requests))
    assert {name.rpartition(", ")[0] for name in inputs} == set(KINDS)


def test_the_server_outlives_each_bad_input(table):
    assert [row["Input"] for row in table("bad") if row["Then a hover, ms"]] == [one.name for one in bad_inputs(TINY)]


def test_each_input_with_many_errors_is_timed(table):
    assert column(table("errors"), "Input") == [one.name for one in many_errors(TINY)]


def test_every_bundled_pass_is_previewed(table):
    assert set(column(table("previews"), "Pass")) == {f"`{name}`" for name in all_passes()}


@pytest.mark.usefixtures("table")
def test_the_command_prints_a_table_as_markdown(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["benchmarks", "--lines", "100", "--runs", "1", "--only", "burst"])
    assert command.main() == 0
    assert re.search(r"### Burst\n\n\| Input .*\n\|---.*\n\| OpenMP", capsys.readouterr().out)
