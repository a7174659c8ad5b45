"""The changes that fixes are made of keep the text around them in shape."""

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rewrite import editing
from omp_acc_lsp.text.spans import Edit, apply_edits


def changed(text, make):
    """`make` is given the op at the cursor."""
    plain = text.replace("‸", "")
    snapshot = Snapshot(plain, bundled(22))
    place, new = make(snapshot.op_at(text.index("‸") + 1))
    return apply_edits(plain, [Edit(snapshot.span_of(place), new)])


@pytest.mark.parametrize(
    ("text", "before", "after", "removed"),
    [
        ("a.a\n‸b.b\nc.c", "a.a\nx.x\nb.b\nc.c", "a.a\nb.b\nx.x\nc.c", "a.a\nc.c"),
        (
            "a.a // a\n// b\n‸b.b // c\n",
            "a.a // a\nx.x\n// b\nb.b // c\n",
            "a.a // a\n// b\nb.b // c\nx.x\n",
            "a.a // a\n// b\n// c\n",
        ),
        ("a.a {\r\n\t‸b.b\r\n}", "a.a {\r\n\tx.x\n\tb.b\r\n}", "a.a {\r\n\tb.b\r\n\tx.x\n}", "a.a {\r\n}"),
        ("a.a { ‸omp.barrier }", "a.a { x.x\nomp.barrier }", "a.a { omp.barrier\nx.x }", "a.a { }"),
    ],
)
def test_lines(text, before, after, removed):
    assert changed(text, lambda op: editing.insert_before(op, ["x.x"])) == before
    assert changed(text, lambda op: editing.insert_after(op, ["x.x"])) == after
    assert changed(text, editing.remove_op) == removed


@pytest.mark.parametrize(
    ("without", "with_it"),
    [
        ("‸omp.barrier", "‸omp.barrier {m.m}"),
        ("‸omp.barrier {a.a, z.z = 1}", "‸omp.barrier {a.a, m.m, z.z = 1}"),
        ("‸omp.barrier {z.z}", "‸omp.barrier {m.m, z.z}"),
        ("‸acc.serial { acc.yield }", "‸acc.serial { acc.yield } attributes {m.m}"),
        ('‸"omp.barrier"() : () -> ()', '‸"omp.barrier"() {m.m} : () -> ()'),
    ],
)
def test_attributes(without, with_it):
    assert changed(without, lambda op: editing.with_attribute(op, "m.m")) == with_it[1:]
    assert changed(with_it, lambda op: editing.without_attribute(op, "m.m")) == without[1:]


def test_an_attribute_goes_with_its_clause():
    text = "‸omp.single nowait { omp.terminator }"
    assert changed(text, lambda op: editing.without_attribute(op, "nowait")) == "omp.single { omp.terminator }"
