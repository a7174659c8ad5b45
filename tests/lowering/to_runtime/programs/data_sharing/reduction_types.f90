! Reductions of each width, on a team without a loop. All sums are exact.
program reduction_types
  use omp_lib
  implicit none
  integer(1) :: tiny
  integer(8) :: long
  real :: single
  real(8) :: double
  complex :: turn
  complex(8) :: shift

  tiny = 1; long = 2_8**40; single = 0.5; double = -1; turn = (1, 0); shift = (0.25, 0)
  !$omp parallel reduction(+: tiny, long, single, shift) reduction(max: double) reduction(*: turn)
  tiny = tiny + 3_1
  long = long + shiftl(1_8, 33 + omp_get_thread_num())
  single = single + 0.25 * omp_get_thread_num()
  double = max(double, 1.5d0 * omp_get_thread_num())
  turn = turn * (1, 1)
  shift = shift + cmplx(1, omp_get_thread_num(), 8)
  !$omp end parallel
  print *, tiny, long, single, double, turn + (8, 8), shift
end program
