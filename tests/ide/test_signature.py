"""Signature help."""

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES, load_table
from omp_acc_lsp.ide.signature import signature
from omp_acc_lsp.ir.snapshot import Snapshot
from support.marks import marked


def help_at(source, release=22):
    text, cursor, _ = marked(source)
    return signature(Snapshot(text, bundled(release)), cursor)


def test_the_clauses_are_in_their_order():
    found = help_at("omp.single ‸ {\n}")
    assert [found.label[slice(*parameter.span)] for parameter in found.parameters] == [
        "[allocate(%allocator : i32 -> %allocate : !llvm.ptr)]",
        "[copyprivate(%copyprivate -> @function : !llvm.ptr)]",
        "[nowait]",
        "[private(@privatizer %private -> %private_arg : !llvm.ptr)]",
        "[private_barrier]",
        "{…}",
    ]
    assert found.documentation
    assert found.parameters[2].documentation


@pytest.mark.parametrize(
    ("source", "active"),
    [
        ("omp.parallel if(%c) num_threads(‸", "[num_threads(%num_threads : i32)]"),
        ("omp.parallel i‸f(%c) {\n}", "[if(%if_expr)]"),
        ("omp.parallel proc‸ {\n}", "[proc_bind(primary|master|close|spread)]"),
        ("omp.parallel if(%c) ‸ {\n}", None),
        ("omp.parallel typo if(‸) {\n}", "[if(%if_expr)]"),
        ("acc.parallel num_gangs({%n : i32} [#acc.device_type<‸>]) {\n}", "[num_gangs({%numGangs : i32})]"),
        ("omp.loop_nest (%i) : i32 = (%a) to (‸", "to (%upper_bound)"),
        ("%m = omp.map.info var_ptr(%p : !llvm.ptr, i32)\n    capture(‸)", "capture(This|ByRef|ByCopy|VLAType)"),
        (
            '"omp.parallel"(%c, %‸n) <{operandSegmentSizes = array<i32: 0, 0, 1, 1, 0, 0>}> ({\n}) : (i1, i32) -> ()',
            "num_threads?",
        ),
    ],
)
def test_the_active_clause(source, active):
    found = help_at(source)
    assert (None if found.active is None else found.label[slice(*found.parameters[found.active].span)]) == active


@pytest.mark.parametrize(
    "source",
    [
        "omp.par‸allel {\n}",
        "omp.parallel {\n  ‸\n}",
        "omp.taskwait\n‸",
        "omp.barrier ‸",
        "unknown.op ‸",
        "omp.task // ‸",
    ],
)
def test_no_help(source):
    assert help_at(source) is None


@pytest.mark.parametrize("release", RELEASES)
def test_every_clause_of_every_op_is_shown(release):
    table = load_table(release)
    for name in table.omp_acc_ops:
        found = help_at(f"{name} ‸", release)
        assert [clause for clause in table.ops[name].clauses if clause not in (found.label if found else "")] == [], (
            name
        )
