! RUN: %flang_fc1 -emit-hlfir -fopenmp %s -o - | FileCheck %s

! CHECK-LABEL: func.func @_QPcrew
! CHECK: %[[SIZE:.*]] = fir.load
! CHECK-NXT: omp.parallel num_threads(%[[SIZE]] : i32)
subroutine crew(n)
  integer :: n
  !$omp parallel num_threads(n)
  !$omp end parallel
end subroutine
