"""An extracted symbol is a valid module, with what it needs and nothing else."""

import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.rewrite.extraction import ExtractionError, declarations_of, extracted
from support import llvm
from support.marks import findings

pytestmark = pytest.mark.also_with_llvm

MODULE = """\
!word = i32
!pair = !llvm.struct<(!word, !word)>
!unused = i8
#here = loc("a.f90":1:1)
module attributes {omp.is_target_device = false} {
  llvm.comdat @all {
    llvm.comdat_selector @helper any
  }
  llvm.mlir.global internal @limit(1 : i32) : i32
  llvm.mlir.global internal @deep(1 : i32) : i32
  llvm.func linkonce_odr @helper(%x: !llvm.ptr {a.b = "%c: d"}) comdat(@all::@helper) {
    %0 = llvm.mlir.addressof @deep : !llvm.ptr
    llvm.return
  }
  omp.private {type = firstprivate} @p : !pair copy {
  ^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
    llvm.call @helper(%from) : (!llvm.ptr) -> ()
    llvm.call @helper(%to) : (!llvm.ptr) -> ()
    omp.yield(%to : !llvm.ptr)
  }
  func.func public @callee(%a: i32, // the first
                           %b: i32) -> i32 {
    return %a : i32
  }
  func.func @other() {
    return
  }
  func.func @f(%x: !llvm.ptr, %n: i32) {
    %0 = llvm.mlir.addressof @limit : !llvm.ptr loc(#here) // not @other
    %1 = func.call @callee(%n, %n) : (i32, i32) -> i32
    func.call @f(%x, %1) {a.b = @inner::@g} : (!llvm.ptr, i32) -> ()
    omp.parallel private(@p %x -> %y : !llvm.ptr) {
      omp.terminator
    }
    return
  }
  module @inner {
    func.func private @g()
    func.func private @h()
  }
}
"""


def extract(text, name):
    snapshot = Analysis(text).snapshot
    return extracted(snapshot, declarations_of(snapshot, name)[0])


def test_only_what_is_needed_is_kept():
    for text in llvm.both_forms(MODULE):
        result = extract(text, "f")
        names = re.findall(r'(?m)sym_name = "(\w+)"|^ *[\w.]+ (?:[\w {}=]+ )?@(\w+)(?![^\n]*\) -> \()', result)
        assert ["".join(name) for name in names] == ["limit", "helper", "p", "callee", "f", "inner", "g"]
        assert ("!unused" in result, "omp.is_target_device" in result, '"%c: d"' in result) == (False, True, True)
        assert findings(result) == []
        llvm.assert_verifier("accepts", result)


def test_a_symbol_of_a_nested_module_keeps_the_modules_around_it():
    assert extract(MODULE.replace("\n", "\r\n"), "h") == (
        "module attributes {omp.is_target_device = false} {\n  module @inner {\n    func.func private @h()\n  }\n}\n"
    )


def test_line_endings_leave_no_trace():
    assert extract(MODULE.replace("\n", "\r\n"), "f") == extract(MODULE, "f")


def test_resources_come_along():
    text = "llvm.mlir.global @g(dense_resource<blob> : tensor<1xi32>) : !llvm.array<1 x i32>\n"
    text += '{-#\n  dialect_resources: {builtin: {blob: "0x0400000001000000"}}\n#-}\n'
    assert extract(text, "g") == text
    llvm.assert_verifier("accepts", text)


def test_an_op_outside_every_symbol_is_refused():
    snapshot = Analysis("omp.barrier").snapshot
    with pytest.raises(ExtractionError):
        extracted(snapshot, snapshot.op_at(0))
