memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func private @scale(f32, i32) -> f32
func.func @loops(%a: memref<?x8xf32>, %n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<4xi32>
  %rows = memref.dim %a, %c0 : memref<?x8xf32>
  %sum = scf.for %i = %c0 to %rows step %c1 iter_args(%partial = %start) -> (f32) {
    %x = memref.load %a[%i, %c1] : memref<?x8xf32>
    %k = memref.load %table[%i] : memref<4xi32>
    %negative = arith.cmpf olt, %x, %start : f32
    %y = scf.if %negative -> (f32) {
      %absolute = math.absf %x : f32
      scf.yield %absolute : f32
    } else {
      %scaled = func.call @scale(%x, %k) : (f32, i32) -> f32
      scf.yield %scaled : f32
    }
    %next = arith.addf %partial, %y : f32
    scf.yield %next : f32
  }
  %copy = memref.alloc(%n) : memref<?xf32>
  scf.parallel (%j) = (%c0) to (%n) step (%c1) {
    memref.store %sum, %copy[%j] : memref<?xf32>
  }
  memref.dealloc %copy : memref<?xf32>
  return %sum : f32
}

// -----

func.func @halve(%n: i32, %x: f32) -> (i64, f64) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2.0 : f32
  %last:2 = scf.while (%m = %n, %y = %x) : (i32, f32) -> (i32, f32) {
    %more = arith.cmpi sgt, %m, %one : i32
    scf.condition(%more) %m, %y : i32, f32
  } do {
  ^body(%m: i32, %y: f32):
    %half = arith.shrsi %m, %one : i32
    %power = math.powf %y, %two : f32
    scf.yield %half, %power : i32, f32
  }
  %wide = arith.extsi %last#0 : i32 to i64
  %double = arith.extf %last#1 : f32 to f64
  func.return %wide, %double : i64, f64
}
func.func @choose(%n: i32, %c: i1, %i: index) -> i8 {
  %f = func.constant @halve : (i32, f32) -> (i64, f64)
  %x = arith.sitofp %n : i32 to f32
  %r:2 = func.call_indirect %f(%n, %x) : (i32, f32) -> (i64, f64)
  %slot = memref.alloca() : memref<2xi64>
  %any = memref.cast %slot : memref<2xi64> to memref<?xi64>
  %m = arith.index_cast %i : index to i32
  %bits = arith.bitcast %x : f32 to i32
  cf.cond_br %c, ^pick(%m : i32), ^done(%r#0 : i64)
^pick(%k: i32):
  cf.switch %k : i32, [default: ^pick(%bits : i32), 1: ^done(%r#0 : i64)]
^done(%v: i64):
  %byte = arith.trunci %v : i64 to i8
  %chosen = scf.execute_region -> i8 {
    %same = arith.select %c, %byte, %byte : i8
    scf.yield %same : i8
  }
  func.return %chosen : i8
}

// -----

llvm.mlir.global internal constant @format("%d\0A\00") {addr_space = 0 : i32} : !llvm.array<4 x i8>
llvm.mlir.global external @count() : i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @show(%p: !llvm.ptr {llvm.noalias}, %i: i64, %c: i1 {llvm.zeroext}) -> i32 {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %field = llvm.getelementptr %p[%i, 1, 2] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<"item", (f32, array<4 x i32>)>
  %item = llvm.load %p : !llvm.ptr -> !llvm.struct<"item", (f32, array<4 x i32>)>
  %n = llvm.extractvalue %item[1, 3] : !llvm.struct<"item", (f32, array<4 x i32>)>
  %old = llvm.atomicrmw add %field, %n monotonic : !llvm.ptr, i32
  %new = llvm.insertvalue %old, %item[1, 0] : !llvm.struct<"item", (f32, array<4 x i32>)>
  %wide = llvm.zext %old : i32 to i64
  %float = llvm.bitcast %n : i32 to f32
  llvm.cond_br %c, ^print(%wide : i64), ^done(%n : i32)
^print(%v: i64):
  %written = llvm.call @printf(%format, %v) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.br ^done(%written : i32)
^done(%result: i32):
  llvm.return %result : i32
}
