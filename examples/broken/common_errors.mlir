// Broken on purpose. LLVM stops at the first of these; each is reported here, and the rest still works.

omp.private {type = private} @counter : i32

llvm.func @common_errors(%x: !llvm.ptr, %threads: i32) {
  // A misspelt clause.
  omp.parallel num_thread(%threads : i32) {
    omp.terminator
  }
  // A misspelt privatizer, which has a quick fix.
  omp.parallel private(@countr %x -> %mine : !llvm.ptr) {
    omp.terminator
  }
  // A value that was never mapped.
  omp.target {
    %value = llvm.load %x : !llvm.ptr -> i32
    omp.terminator
  }
  llvm.return
}
