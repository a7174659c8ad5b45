// An SPMD kernel. Hover on a block argument, or on `omp.target`, to see which clause owns what.

omp.private {type = private} @index_copy : i32

omp.private {type = firstprivate} @scale_copy : f32 copy {
^entry(%original: !llvm.ptr, %mine: !llvm.ptr):
  %value = llvm.load %original : !llvm.ptr -> f32
  llvm.store %value, %mine : f32, !llvm.ptr
  omp.yield(%mine : !llvm.ptr)
}

omp.declare_reduction @add_f32 : f32 init {
^entry(%mold: f32):
  %zero = llvm.mlir.constant(0.0 : f32) : f32
  omp.yield(%zero : f32)
} combiner {
^entry(%left: f32, %right: f32):
  %sum = llvm.fadd %left, %right : f32
  omp.yield(%sum : f32)
}

!samples = !llvm.struct<(i32, array<64 x f32>)>

omp.declare_mapper @whole_samples : !samples {
^entry(%samples: !llvm.ptr):
  %all = omp.map.info var_ptr(%samples : !llvm.ptr, !samples) map_clauses(to) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%all : !llvm.ptr)
}

// `omp-mark-declare-target` finds that the device needs this function.
func.func private @weight(%x: f32) -> f32 {
  %square = llvm.fmul %x, %x : f32
  return %square : f32
}

func.func @weighted_sum(%data: !llvm.ptr, %scale: !llvm.ptr, %total: !llvm.ptr, %index: !llvm.ptr, %count: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %data_map = omp.map.info var_ptr(%data : !llvm.ptr, !samples) map_clauses(to) capture(ByRef)
                mapper(@whole_samples) -> !llvm.ptr {name = "data"}
  %scale_map = omp.map.info var_ptr(%scale : !llvm.ptr, f32) map_clauses(to) capture(ByRef) -> !llvm.ptr
  %total_map = omp.map.info var_ptr(%total : !llvm.ptr, f32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target host_eval(%zero -> %first, %count -> %end, %one -> %stride : i32, i32, i32)
      map_entries(%data_map -> %device_data, %scale_map -> %device_scale, %total_map -> %device_total
                  : !llvm.ptr, !llvm.ptr, !llvm.ptr)
      private(@index_copy %index -> %device_index : !llvm.ptr) {
    omp.teams reduction(@add_f32 %device_total -> %team_total : !llvm.ptr) {
      omp.parallel private(@scale_copy %device_scale -> %my_scale : !llvm.ptr) {
        omp.distribute {
          omp.wsloop reduction(@add_f32 %team_total -> %my_total : !llvm.ptr) {
            omp.loop_nest (%i) : i32 = (%first) to (%end) step (%stride) {
              %address = llvm.getelementptr %device_data[0, 1, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !samples
              %sample = llvm.load %address : !llvm.ptr -> f32
              %weighted = func.call @weight(%sample) : (f32) -> f32
              %factor = llvm.load %my_scale : !llvm.ptr -> f32
              %term = llvm.fmul %weighted, %factor : f32
              %before = llvm.load %my_total : !llvm.ptr -> f32
              %after = llvm.fadd %before, %term : f32
              llvm.store %after, %my_total : f32, !llvm.ptr
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  return
}
