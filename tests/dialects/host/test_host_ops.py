import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.host.arithmetic import reduction_operator
from omp_acc_lsp.ide import navigation

SELECT = "%r = arith.select %c, %a, %b : i32"


@pytest.mark.parametrize(
    ("body", "operator"),
    [
        ("%r = arith.addi %a, %b : i32", "add"),
        ("%r = arith.subi %a, %b : i32", ""),
        ('%r = "llvm.intr.maximum"(%a, %b) : (i32, i32) -> i32', "max"),
        (f"%c = arith.cmpi sgt, %a, %b : i32\n{SELECT}", "max"),
        (f"%c = arith.cmpi sgt, %b, %a : i32\n{SELECT}", "min"),
        (f"%c = arith.cmpi eq, %a, %b : i32\n{SELECT}", ""),
        (f'%c = "arith.cmpi"(%a, %b) <{{predicate = 6 : i64}}> : (i32, i32) -> i1\n{SELECT}', "umin"),
    ],
)
def test_the_operator_that_an_op_reduces_with(body, operator):
    text = f"func.func @f(%a: i32, %b: i32) {{\n{body}\nreturn\n}}\n"
    assert reduction_operator(Analysis(text).snapshot.op_at(text.index("%r"))) == operator


def test_the_target_of_a_memcpy_is_highlighted_as_written():
    text = """llvm.func @f(%p: !llvm.ptr, %n: i64) {
      "llvm.intr.memcpy"(%p, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
      llvm.return
    }"""
    found = navigation.highlights(Analysis(text).snapshot, text.index("%p"))
    assert [is_write for _, is_write in found] == [True, True, False]
