"""Small modules for the tests that drive the real process."""

PRIVATE = """\
omp.private {type = private} @counter : i32
func.func @f(%n: !llvm.ptr, %one: i32) {
  omp.parallel private(@counter %n -> %mine : !llvm.ptr) {
    llvm.store %one, %mine : i32, !llvm.ptr
    omp.terminator
  }
  return
}
"""

MINE_HOVER = """\
```mlir
%mine : !llvm.ptr
```

Block argument 0 of `omp.parallel`, defined by its `private` clause.

- Clause range: `private 0`
- Operand: `%n`
- Privatizer: `@counter` (`private`, `i32`)"""

UNDEFINED = """\
func.func @g() -> i32 {
  return %x : i32
}
"""

REDEFINED = """\
func.func @twice() { return }
func.func @twice() { return }
"""

PASS = "omp-mark-declare-target"

OFFLOAD = """\
func.func private @callee()
func.func @kernel() {
  omp.target {
    func.call @callee() : () -> ()
    omp.terminator
  }
  return
}
"""

_MARK = "#omp.declaretarget<device_type = (nohost), capture_clause = (to), automap = false>"
OFFLOAD_MARKED = OFFLOAD.replace("private @callee()", f"private @callee() attributes {{omp.declare_target = {_MARK}}}")

OFFLOAD_DIFF = f"""\
--- a.mlir\toriginal
+++ a.mlir\tafter omp-mark-declare-target
@@ -1,4 +1,4 @@
-func.func private @callee()
+func.func private @callee() attributes {{omp.declare_target = {_MARK}}}
 func.func @kernel() {{
   omp.target {{
     func.call @callee() : () -> ()
"""
