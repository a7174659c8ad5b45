import subprocess
import sys

import pytest

from omp_acc_grammar.table import RELEASES, TABLES, load_table
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from support.llvm import FULL_RELEASES
from support.tools import llvm_tool


@pytest.mark.parametrize("release", FULL_RELEASES)
def test_the_table_is_what_the_extractor_makes(release, tmp_path):
    prefix = llvm_tool("llvm-tblgen", release).parents[1]
    subprocess.run(
        [sys.executable, "-m", "omp_acc_grammar.extract", prefix, "--output", tmp_path, "--host"], check=True
    )
    made = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert f"llvm-{release}.json" in made
    assert made == {name: (TABLES / name).read_text() for name in made}


def test_llvm_22_has_54_ops_in_each_dialect():
    dialects = [name.partition(".")[0] for name in load_table(22).omp_acc_ops]
    assert (dialects.count("omp"), dialects.count("acc")) == (54, 54)


def test_the_order_of_clause_defined_block_arguments():
    target = load_table(22).ops["omp.target"]
    keywords = [target.operands[group].clause for group in target.argument_groups]
    assert keywords == ["has_device_addr", "host_eval", "in_reduction", "map_entries", "private"]


@pytest.mark.parametrize("release", RELEASES)
def test_every_op_and_clause_has_a_description(release):
    table = load_table(release)
    assert [name for name in table.omp_acc_ops if not describe_op(table.ops[name])] == []
    clauses = [(name, keyword) for name in table.omp_acc_ops for keyword in table.ops[name].clauses]
    assert [(name, keyword) for name, keyword in clauses if not describe_clause(table.ops[name], keyword)] == []
