omp.private {type = private} @_QFsaxpyEn_private_i32 : i32
omp.private {type = private} @_QFsaxpyEtotal_private_f32 : f32
func.func @_QPsaxpy(%arg0: !fir.ref<i32>, %arg1: !fir.ref<f32>) {
  %0 = fir.declare %arg0 {uniq_name = "_QFsaxpyEn"} : (!fir.ref<i32>) -> !fir.ref<i32>
  %1 = fir.declare %arg1 {uniq_name = "_QFsaxpyEtotal"} : (!fir.ref<f32>) -> !fir.ref<f32>
  %2 = fir.load %0 : !fir.ref<i32>
  %3 = fir.load %1 : !fir.ref<f32>
  %4 = arith.constant 1 : i64
  omp.parallel private(@_QFsaxpyEtotal_private_f32 %1 -> %arg2 : !fir.ref<f32>) {
    omp.terminator
  }

  return
}
