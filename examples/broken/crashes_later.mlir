// Broken on purpose. `mlir-opt` accepts this, and `mlir-translate` then crashes.

llvm.func @dangling(%x: !llvm.ptr, %first: i32, %end: i32, %stride: i32) {
  omp.wsloop private(@renamed_elsewhere %x -> %mine : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%first) to (%end) step (%stride) {
      llvm.store %i, %mine : i32, !llvm.ptr
      omp.yield
    }
  }
  llvm.return
}
