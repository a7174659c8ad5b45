omp.private {type = private} @counter : i32
llvm.func @callee()
llvm.func @kernel() {
  omp.target {
    llvm.call @callee() : () -> ()
    omp.terminator
  }
  llvm.return
}
llvm.func @team(%n: !llvm.ptr, %one: i32) {
  omp.parallel private(@counter %n -> %mine : !llvm.ptr) {
    %unused = llvm.add %one, %one : i32
    llvm.store %one, %mine : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}
