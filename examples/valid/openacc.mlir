// `#pragma acc parallel loop copy(a) private(t) async(queue) num_gangs(gangs)`, and a routine.

acc.private.recipe @private_f32 : memref<f32> init {
^entry(%original: memref<f32>):
  %mine = memref.alloca() : memref<f32>
  acc.yield %mine : memref<f32>
}

acc.routine @halve_routine func(@halve) seq

func.func @halve(%x: f32) -> f32 attributes {acc.routine_info = #acc.routine_info<[@halve_routine]>} {
  %half = arith.constant 0.5 : f32
  %result = arith.mulf %x, %half : f32
  return %result : f32
}

func.func @halve_all(%a: memref<64xf32>, %t: memref<f32>, %queue: i32, %gangs: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %size = arith.constant 64 : index
  %device_a = acc.copyin varPtr(%a : memref<64xf32>) async(%queue : i32) -> memref<64xf32>
                {dataClause = #acc<data_clause acc_copy>, name = "a"}
  acc.parallel combined(loop) dataOperands(%device_a : memref<64xf32>) async(%queue : i32) num_gangs({%gangs : i32}) {
    %my_t = acc.private varPtr(%t : memref<f32>) recipe(@private_f32) -> memref<f32> {name = "t"}
    acc.loop combined(parallel) gang private(%my_t : memref<f32>)
        control(%i : index) = (%zero : index) to (%size : index) step (%one : index) {
      %old = memref.load %device_a[%i] : memref<64xf32>
      %new = func.call @halve(%old) : (f32) -> f32
      memref.store %new, %my_t[] : memref<f32>
      memref.store %new, %device_a[%i] : memref<64xf32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%device_a : memref<64xf32>) async(%queue : i32) to varPtr(%a : memref<64xf32>)
    {dataClause = #acc<data_clause acc_copy>, name = "a"}
  acc.wait(%queue : i32)
  return
}
