"""What the ops around the constructs mean: those of fir, hlfir, llvm, memref and arith."""
