! Regions with `depend` and `nowait` take their place among tasks.
program target_tasks
  use omp_lib
  implicit none
  integer :: x, y, seen
  real(8) :: start

  x = 0; y = 0
  !$omp parallel
  !$omp single
  !$omp task depend(out: x) private(start)
  start = omp_get_wtime()
  do while (omp_get_wtime() < start + 0.01)
  end do
  x = omp_get_num_threads()
  !$omp end task
  !$omp target map(tofrom: x) depend(inout: x)
  x = x * 10
  !$omp end target
  seen = x
  !$omp target map(to: x) map(from: y) depend(in: x) depend(out: y) nowait
  y = x + 1
  !$omp end target
  !$omp task depend(inout: y)
  y = y * 2
  !$omp end task
  !$omp taskwait
  !$omp end single
  !$omp end parallel
  print *, x, y, seen
end program
