import pytest

from omp_acc_lsp.syntax.separation import apply_separated
from omp_acc_lsp.text.spans import Edit, Span


def edited(source):
    """`source` has each edit as `[old|new]`."""
    text, edits = "", []
    for index, piece in enumerate(source.replace("]", "[").split("[")):
        old, _, new = piece.partition("|")
        edits += [Edit(Span(len(text), len(text) + len(old)), new)] * (index % 2)
        text += old
    return apply_separated(text, edits)


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("[%0|%x]->%1", "%x ->%1"),
        ("[%0|%1]->%2", "%1->%2"),
        ("[%0|%x]to", "%x to"),
        ("[%0|%x]#1", "%x#1"),
        ("[!0|!word]->i32", "!word ->i32"),
        ("[^1|^exit]omp.barrier", "^exit omp.barrier"),
        ('[@"a b"|@c]attributes', "@c attributes"),
        ("[@f|@g]->", "@g->"),
        ("omp.wsloop[ order(concurrent)|]nowait", "omp.wsloop nowait"),
        ("to[!word|i32]", "to i32"),
        ("byref[@r|][ |]%x", "byref%x"),
        ("[(a)|nowait][(b)|untied]", "nowait untied"),
        ("a[(|][)|]b", "a b"),
        ("omp.par[r|]allel", "omp.parallel"),
        ("memref<4x[i32|f32]>", "memref<4xf32>"),
    ],
)
def test_a_space_is_added_exactly_where_tokens_would_fuse(source, result):
    assert edited(source) == result
