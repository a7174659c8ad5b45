omp.private {type = private} @counter : i32
func.func @_QPteam(%n: !fir.ref<i32>, %one: i32) {
  omp.parallel private(@counter %n -> %mine : !fir.ref<i32>) {
    fir.store %one to %mine : !fir.ref<i32>
    omp.terminator
  }
  return
}
