// Host constructs, with a region of several blocks and one op in generic form.

omp.critical.declare @log_lock hint(contended)
omp.private {type = private} @scratch : i32

llvm.func @log(i32)

llvm.func @share(%from: !llvm.ptr, %to: !llvm.ptr) {
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  llvm.return
}

llvm.func @pipeline(%item: !llvm.ptr, %spare: !llvm.ptr, %done: !llvm.ptr, %verbose: i1, %threads: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  omp.parallel num_threads(%threads : i32) proc_bind(close) {
    omp.single copyprivate(%item -> @share : !llvm.ptr) {
      omp.task depend(taskdependout -> %item : !llvm.ptr) private(@scratch %spare -> %mine : !llvm.ptr) {
        llvm.store %one, %mine : i32, !llvm.ptr
        llvm.store %one, %item : i32, !llvm.ptr
        omp.terminator
      }
      omp.taskwait
      omp.terminator
    }
    llvm.cond_br %verbose, ^report, ^count
  ^report:
    omp.critical(@log_lock) {
      %value = llvm.load %item : !llvm.ptr -> i32
      llvm.call @log(%value) : (i32) -> ()
      omp.terminator
    }
    llvm.br ^count
  ^count:
    omp.atomic.update memory_order(relaxed) %done : !llvm.ptr {
    ^entry(%old: i32):
      %new = llvm.add %old, %one : i32
      omp.yield(%new : i32)
    }
    omp.terminator
  }
  "omp.parallel"(%spare) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>, private_syms = [@scratch]}> ({
  ^entry(%mine: !llvm.ptr):
    llvm.store %one, %mine : i32, !llvm.ptr
    omp.terminator
  }) : (!llvm.ptr) -> ()
  llvm.return
}
