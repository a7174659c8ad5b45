// The rarer forms of what LLVM parses in C++. Every release accepts this.
!callback = (i32) -> i32
func.func private @declared(i32 {test.a}, f32 {}) -> (i32 {test.b})
func.func nested @nothing() -> ()
func.func public @choose(%c: i1, %v: vector<2xi1>, %x: vector<2xf32>, %n: i32 loc("here"), %f: !callback) {
  %0 = arith.select %v, %x, %x : vector<2xi1>, vector<2xf32>
  %1 = arith.select %c, %n, %n : i32
  %2 = func.call_indirect %f(%n) : (i32) -> i32
  %3 = call_indirect %f(%n) : !callback
  %4 = constant @nothing : () -> ()
  %5:2 = arith.addui_extended %n, %n : i32, i1
  %6 = arith.cmpi "slt", %n, %n : i32
  %7 = arith.addi %n, %n overflow<nsw, nuw> : i32
  %8 = math.fma %x, %x, %x fastmath<nnan,contract> : vector<2xf32>
  %9 = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %10 = arith.truncf %x to_nearest_even : vector<2xf32> to vector<2xf16>
  %11 = arith.constant {test.a} -1
  %12:2 = builtin.unrealized_conversion_cast to i1, i1
  cf.assert %c, "holds"
  cf.switch %n : i32, [
    default: ^end,
    -1: ^with(%n, %c : i32, i1),
    2: ^end
  ]
^with(%a: i32, %b: i1):
  cf.switch %a : i32, [default: ^end]
^end:
  return
}
func.func @loops(%i: index, %n: i32, %c: i1, %t: tensor<4xf32>) {
  %0 = scf.for %j = %n to %n step %n iter_args(%sum = %n) -> i32 : i32 {
    scf.yield %sum : i32
  } {test.a}
  %1 = scf.parallel (%j, %k) = (%i, %i) to (%i, %i) step (%i, %i) init (%n) -> i32 {
    scf.reduce(%n : i32) {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %a : i32
    }
  }
  %2 = scf.while (%a = %n) : (i32) -> i32 {
    scf.condition(%c) %a : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %b : i32
  } attributes {test.a}
  %3 = scf.index_switch %i -> i32
  case 1 {
    scf.yield %n : i32
  }
  case 5 {
    scf.yield %n : i32
  }
  default {
    scf.yield %n : i32
  }
  scf.if %c {
  } else {
  }
  scf.forall (%j, %k) in (%i, 4) {
  }
  %4 = scf.forall (%j) = (0) to (%i) step (2) shared_outs(%out = %t) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
    }
  }
  %5 = scf.execute_region -> i32 {
    scf.yield %n : i32
  }
  return
}
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64}
memref.global @later : memref<2xi32> = uninitialized
func.func @memory(%i: index, %x: f32, %m: memref<8xf32>, %any: memref<*xf32>) {
  %0 = memref.alloc(%i) {alignment = 16 : i64} : memref<?xf32>
  %1 = memref.subview %m[%i] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %2 = memref.reinterpret_cast %any to offset: [0], sizes: [%i], strides: [1] : memref<*xf32> to memref<?xf32>
  %3 = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<8xf32> into memref<2x4xf32>
  %4 = memref.transpose %3 (a, b) -> (b, a) : memref<2x4xf32> to memref<4x2xf32, strided<[1, 4]>>
  %5 = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<8xf32>) -> f32
  %6 = memref.generic_atomic_rmw %m[%i] : memref<8xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  %7:4 = memref.extract_strided_metadata %m : memref<8xf32> -> memref<f32>, index, index, index
  %8 = memref.rank %any : memref<*xf32>
  %9 = memref.dim %any, %i : memref<*xf32>
  memref.prefetch %m[%i], write, locality<3>, data : memref<8xf32>
  memref.alloca_scope {
  }
  memref.dealloc %any : memref<*xf32>
  return
}
llvm.comdat @groups {
  llvm.comdat_selector @one any
}
llvm.mlir.global private unnamed_addr constant @text("a\00") {addr_space = 0 : i32}
llvm.mlir.global weak hidden thread_local @count(0 : i32) comdat(@groups::@one) : i32
llvm.mlir.global external @elsewhere() : !llvm.struct<"node", (ptr, array<2 x struct<packed (i8, f32)>>)>
llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.noundef})
llvm.func extern_weak protected local_unnamed_addr fastcc @quick(%named: i32) vscale_range(1, 2)
llvm.func @personality(...) -> i32
llvm.func @calls(%p: !llvm.ptr, %n: i32, %x: f32, %v: vector<2xf32>, %c: i1) attributes {personality = @personality} {
  %0 = llvm.call @printf(%p, %n) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call fastcc tail @quick(%n) ["tag"(%n : i32), "bare"()] : (i32) -> ()
  %1 = llvm.call %p(%n) : !llvm.ptr, (i32) -> f32
  %2 = llvm.call_intrinsic "llvm.sin"(%x) : (f32) -> f32
  %3 = llvm.alloca inalloca %n x !llvm.array<2 x i32> {alignment = 4 : i64} : (i32) -> !llvm.ptr
  %4 = llvm.getelementptr inbounds %p[%n, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i32>
  %5 = llvm.cmpxchg weak %p, %n, %n syncscope("one") acq_rel monotonic : !llvm.ptr, i32
  %6 = llvm.extractvalue %5[1] : !llvm.struct<(i32, i1)>
  %7 = llvm.atomicrmw volatile _and %p, %n seq_cst : !llvm.ptr, i32
  %8 = llvm.load volatile %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %9 = llvm.shufflevector %v, %v [0, -1, 3] : vector<2xf32>
  %10 = llvm.extractelement %v[%n : i32] : vector<2xf32>
  %11 = llvm.trunc %n overflow<nuw> : i32 to i8
  %12 = llvm.inline_asm has_side_effects asm_dialect = att "nop", "=r,r" %n : (i32) -> i32
  %13 = llvm.intr.expect.with.probability %n, %n, 5.000000e-01 : i32
  %14 = llvm.icmp "eq" %p, %p : !llvm.ptr
  %15 = llvm.select %6, %p, %p : i1, !llvm.ptr
  %16 = llvm.intr.stacksave : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.intr.vastart %p : !llvm.ptr
  llvm.intr.assume %c ["align"(%p, %n : !llvm.ptr, i32)] : i1
  "llvm.intr.memcpy"(%p, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.unregistered"() : () -> ()
  llvm.fence syncscope("one") release
  llvm.switch %n : i32, ^call [
    1: ^with(%n : i32),
    2: ^call
  ]
^with(%a: i32):
  llvm.cond_br %c weights([1, 2]), ^call, ^end
^call:
  %17 = llvm.invoke %p(%n) to ^end unwind ^caught : !llvm.ptr, (i32) -> i32
^caught:
  %18 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  llvm.unreachable
^end:
  llvm.return
}
