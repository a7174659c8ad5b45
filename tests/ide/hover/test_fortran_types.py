"""Hover on a FIR or HLFIR type."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.hover.fortran_types import in_fortran
from omp_acc_lsp.syntax.types.model import parse_type
from support.marks import marked

POINT = "!fir.type<_QMshapesTpoint{x:f64,next:!fir.box<!fir.ptr<!fir.type<_QMshapesTpoint>>>}>"


def hover_at(source):
    text, cursor, _ = marked(source)
    found = hover(Analysis(text).snapshot, cursor)
    return found and found.markdown


@pytest.mark.parametrize(
    ("type_", "meaning"),
    [
        ("!fir.box<!fir.heap<!fir.array<?xf32>>>", "the descriptor of an allocatable rank-1 real(4) array"),
        ("!fir.ref<!fir.box<!fir.ptr<i64>>>", "the address of the descriptor of a pointer integer(8) scalar"),
        ("!fir.box<!fir.array<*:bf16>>", "the descriptor of an assumed-rank real(3) array"),
        (
            "!fir.box<!fir.array<?x?xcomplex<f64>>>",
            "the descriptor of a rank-2 complex(8) array, such as an assumed-shape argument or a section",
        ),
        (
            "!fir.ref<!fir.array<3x?xui8>>",
            "the address of a rank-2 unsigned(1) array of shape [3, ?]. "
            "Its last extent is computed at run time, or it is assumed-size",
        ),
        # Without a descriptor it may be a temporary, so it is not called allocatable.
        ("!fir.heap<!fir.array<8xi32>>", "the address of a rank-1 integer(4) array of shape [8] on the heap"),
        ("!fir.ref<i32, volatile>", "the address of a volatile integer(4) scalar"),
        ("!fir.ref<none>", "an address with no type, as for a type(*) argument or null()"),
        ("!fir.logical<1>", "a logical(1) scalar"),
        ("!fir.char<1>", "a character(len=1) scalar"),
        ("!fir.char<4,10>", "a character(len=10, kind=4) scalar"),
        ("!fir.char<1,?>", "a character scalar whose length is known at run time"),
        ("!fir.boxchar<2>", "the address and the length of a character(kind=2) string"),
        (f"!fir.class<{POINT}>", "the descriptor of a polymorphic class(point) scalar"),
        ("!fir.class<!fir.heap<none>>", "the descriptor of a polymorphic allocatable class(*) scalar"),
        ("!fir.ref<!fir.type<_QTmatrixK8{a:f64}>>", "the address of a type(matrix(8)) scalar"),
        ("!fir.boxproc<() -> ()>", "a procedure"),
        ("!fir.boxproc<(!fir.ref<f32>) -> f32>", "a function that returns a real(4) scalar"),
        ("!fir.ref<!fir.boxproc<() -> ()>>", "the address of a procedure pointer"),
        ("!hlfir.expr<?x!fir.type<t>?>", "the value of an expression, which is a polymorphic rank-1 class(t) array"),
        ("!fir.shapeshift<2>", "the lower bounds and extents of a rank-2 array"),
    ],
)
def test_the_meaning(type_, meaning):
    assert in_fortran(parse_type(type_)).replace("`", "") == f"In Fortran: {meaning}."


@pytest.mark.parametrize(
    "type_",
    ["f32", "!fir.ref<i1>", "!fir.ref<!undefined>", "!fir.shape", "!fir.box<>", "!fir.ref<" * 2000 + "i8" + ">" * 2000],
    ids=lambda type_: type_[:20],
)
def test_what_is_no_fortran_is_not_explained(type_):
    assert in_fortran(parse_type(type_)) == ""


@pytest.mark.parametrize(
    "source",
    [
        "func.func private @f(!fir.b‸ox<!fir.heap<!fir.array<?xf32>>>)",
        "func.func private @f(!fir.box<!fir.heap<!fir.array<?xf‸32>>>) -> !fir.ref<i8>",
        "func.func private @f(!fir.type<t{n:i32,a:!fir.box<!fir.he‸ap<!fir.array<?xf32>>>}>)",
        "func.func @f(%a‸: !fir.box<!fir.heap<!fir.array<?xf32>>>) {\n  return\n}",
        "!data = !fir.array<?xf32>\nfunc.func private @f(!fir.b‸ox<!fir.heap<!data>>)",
        "!list = !fir.box<!fir.heap<!fir.array<?xf32>>>\nfunc.func private @f(!li‸st)",
        "!list = !fir.box<!fir.he‸ap<!fir.array<?xf32>>>",
        "fir.global @li‸st : !fir.box<!fir.heap<!fir.array<?xf32>>>",
    ],
)
def test_where_it_is_shown(source):
    assert "the descriptor of an allocatable rank-1 `real(4)` array." in hover_at(source)


def test_a_comment_has_no_types():
    assert hover_at("// !fir.r‸ef<i32>\n") is None


def test_a_derived_type_lists_its_components():
    assert hover_at(f"func.func private @f(!fir.r‸ef<{POINT}>)").endswith(
        "It is the derived type `point` of module `shapes`.\n\n| Component | Is |\n| :-- | :-- |\n"
        "| `x` | a `real(8)` scalar |\n| `next` | a pointer `type(point)` scalar |"
    )
