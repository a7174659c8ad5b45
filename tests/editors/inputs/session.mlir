omp.private {type = private} @counter : i32
omp.declare_mapper @whole : i32 {
^entry(%item: !llvm.ptr):
  %all = omp.map.info var_ptr(%item : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%all : !llvm.ptr)
}
func.func private @callee()
func.func @kernel(%x: !llvm.ptr) {
  "test.say"() {a = "é𝛑並"} : () -> () %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@whole) -> !llvm.ptr
  omp.target map_entries(%map -> %there : !llvm.ptr) {
    func.call @callee() : () -> ()
    "test.say"() {a = "é𝛑並"} : () -> () omp.parallel private(@countr %there -> %mine : !llvm.ptr) {
      "test.say"() {a = "é𝛑並"} : () -> () "test.use"(%mine) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  return
}
