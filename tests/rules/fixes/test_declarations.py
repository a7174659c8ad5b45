"""Missing declarations and `copy` regions are written for the variable's type."""

import pytest

from rules.fixes.helpers import END, applied, check_valid, fixed, function, generic, titles
from support import llvm

pytestmark = pytest.mark.also_with_llvm

# How `%v` comes about, and its type.
VARIABLES = {
    "llvm": ("%one = llvm.mlir.constant(1 : i64) : i64\n%v = llvm.alloca %one x f64 : (i64) -> !llvm.ptr", "!llvm.ptr"),
    "fir": ("%v = fir.alloca f64", "!fir.ref<f64>"),
    "memref": ("%v = memref.alloca() : memref<f64>", "memref<f64>"),
    "array": ("%size = arith.constant 8 : index\n%v = memref.alloca(%size) : memref<4x?xf64>", "memref<4x?xf64>"),
}
SCALARS = [(kind, release) for kind in ("llvm", "memref") for release in (20, 21, 22, 23)] + [("fir", 22)]
ALL = [*SCALARS, ("array", 20), ("array", 22)]


def using(kind, lines):
    definition, pointer = VARIABLES[kind]
    return function(f"{definition}\n{lines.replace('POINTER', pointer)}")


@pytest.mark.parametrize("noun", ["privatizer", "`firstprivate` privatizer"])
@pytest.mark.parametrize(("kind", "release"), ALL)
def test_privatizer(kind, release, noun):
    text = using(kind, f"omp.parallel private(@p %v -> %mine : POINTER) {END}")
    assert "f64" in fixed(text, f"Create the {noun}", release=release).partition("func.func")[0]


@pytest.mark.parametrize("passing", ["", "byref"])
@pytest.mark.parametrize(("kind", "release"), SCALARS)
def test_reduction(kind, release, passing):
    text = using(kind, f"omp.parallel reduction({passing} @r %v -> %mine : POINTER) {END}")
    fixed(text, "Create the `add` reduction `@r` for `f64`", release=release)


@pytest.mark.parametrize("kind", ["llvm", "memref"])
@pytest.mark.parametrize(
    ("operator", "type_"),
    [(name, type_) for name in ("mul", "max", "min") for type_ in ("i8", "f32")]
    + [
        ("iand", "i1"),
        ("ior", "i64"),
        ("xor", "i32"),
        ("max", "f16"),
        ("min", "f64"),
        ("max", "f128"),
        ("min", "bf16"),
    ],
)
def test_the_name_suggests_the_operator(kind, operator, type_):
    text = using(kind, f"omp.parallel reduction(@{operator}_it %v -> %mine : POINTER) {END}").replace("f64", type_)
    fixed(text, f"Create the `{operator}` reduction")


@pytest.mark.parametrize(("kind", "release"), [case for case in SCALARS if case[1] > 20])
def test_mapper(kind, release):
    line = "%m = omp.map.info var_ptr(%v : POINTER, f64) map_clauses(to) capture(ByRef) mapper(@m) -> POINTER"
    fixed(using(kind, line), "Create the mapper `@m` for `f64`", release=release)


@pytest.mark.parametrize(
    ("clause", "kind", "release"),
    [(clause, *case) for clause in ("private", "firstprivate") for case in ALL] + [("reduction", *c) for c in SCALARS],
)
def test_recipe(clause, kind, release):
    on_op, on_clause = ("recipe(@r)", "") if release > 21 else ("", "@r -> ")
    data_op = f"%p = acc.{clause} varPtr(%v : POINTER) {'varType(f64)' * (kind == 'llvm')} {on_op} -> POINTER"
    text = using(kind, f"{data_op}\nacc.parallel {clause}({on_clause}%p : POINTER) {{\n  acc.yield\n}}")
    fixed(text, f"Create the {clause} recipe", release=release)


def test_a_declaration_goes_above_the_comments_of_its_user():
    body = "\t// Locks.\n\tfunc.func @f() {\n\t\tomp.critical(@lock) { omp.terminator }\n\t\treturn\n\t}\n}\n"
    result = fixed(f"module {{ // all\n{body}", "Create the critical section")
    assert result == f"module {{ // all\n\tomp.critical.declare @lock\n\n{body}"


@pytest.mark.parametrize(
    ("inside", "title"),
    [
        ("%a = llvm.load %mine : !llvm.ptr -> f32", " for `f32`"),
        ("llvm.store %c, %mine : i1, !llvm.ptr", " for `i1`"),
        ("", ", assuming `i32`"),
    ],
)
def test_an_opaque_pointer_is_known_by_its_uses(inside, title):
    text = function(f"omp.parallel private(@p %x -> %mine : !llvm.ptr) {{\n{inside}\nomp.terminator\n}}")
    fixed(text, f"Create the privatizer `@p`{title}")


def test_the_type_of_a_global_is_found():
    lines = f"%g = llvm.mlir.addressof @g : !llvm.ptr\nomp.parallel private(@p %g -> %mine : !llvm.ptr) {END}"
    fixed(function(lines, before="llvm.mlir.global internal @g() : i16"), "Create the privatizer `@p` for `i16`")


@pytest.mark.only_with_llvm
def test_in_generic_form():
    text = using("llvm", f"omp.parallel reduction(byref @r %v -> %mine : POINTER) {END}")
    text = generic(applied(text, "Create")).replace("[@r]", "[@other]")
    assert "@other : !llvm.ptr alloc {" in fixed(text, "Create the `add` reduction `@other` for `f64`")


def test_values_of_the_module_are_not_redefined():
    text = f"%private = memref.alloc() : memref<i32>\nomp.parallel private(@p %private -> %mine : memref<i32>) {END}\n"
    fixed(text, "Create the `firstprivate`")


def test_a_name_that_is_taken_is_not_declared_again():
    text = function(f"omp.parallel private(@p %x -> %mine : !llvm.ptr) {END}", before="omp.critical.declare @p")
    assert titles(text) == []


@pytest.mark.parametrize(
    ("declared", "copying"),
    [
        ("i32", "llvm.store %value, %private : i32, !llvm.ptr"),
        ("memref<4xf32>", "memref.copy %original, %private"),
        ("!fir.array<4xf32>", "fir.store %value to %private"),
        ("!fir.box<!fir.heap<!fir.array<?xf32>>>", "hlfir.assign %value to %private realloc"),
        ("!fir.box<!fir.ptr<f32>>", "fir.store %value to %private"),
        ("i32 dealloc {\n^entry(%mine: !fir.ref<i32>):\n  omp.yield\n}", "fir.store"),
        ("i32 init {\n^entry(%a: !llvm.ptr, %b: !llvm.ptr):\n  omp.yield(%b : !llvm.ptr)\n}", "llvm.store"),
    ],
)
def test_a_copy_region_is_added(declared, copying):
    text = f"omp.private {{type = private}} @p : {declared}\n"
    for form in llvm.both_forms(text):
        wrong = form.replace("= private", "= firstprivate").replace("type private", "type firstprivate")
        assert copying in fixed(wrong, "Add a `copy` region")
        fixed(wrong, "Make it `private`")


def test_a_copy_region_takes_the_pointers_of_its_users():
    text = using("fir", f"omp.parallel private(@p %v -> %mine : POINTER) {END}")
    assert "fir.load %original" in fixed(f"omp.private {{type = firstprivate}} @p : f64\n{text}", "Add a `copy`")


def test_a_copy_region_follows_alloc_in_20():
    text = applied(using("llvm", f"omp.parallel private(@p %v -> %mine : POINTER) {END}"), "Create", release=20)
    assert "-> f64" in fixed(text.replace("= private", "= firstprivate"), "Add a `copy`", release=20)


@pytest.mark.parametrize("title", ["Remove the `copy` region", "Make it `firstprivate`"])
def test_a_surplus_copy_region(title):
    text = check_valid(applied("omp.private {type = firstprivate} @p : i32\n", "Add a `copy`"))
    for form in llvm.both_forms(text):
        fixed(form.replace("firstprivate", "private"), title)


def test_simd_is_offered_no_firstprivate():
    loop = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {\nomp.yield\n}"
    text = function(f"omp.simd private(@p %x -> %mine : !llvm.ptr) {{\n{loop}\n}}")
    assert titles(text) == ["Create the privatizer `@p`, assuming `i32`"]
