! Three levels of teams, whose innermost sees the private variables of those around it.
program parallel_nested
  use omp_lib
  implicit none
  integer :: seen(0:1, 0:3), outer, inner

  call omp_set_max_active_levels(2)
  seen = -1
  !$omp parallel private(outer)
  outer = 100 * omp_get_thread_num()
  !$omp parallel num_threads(2) firstprivate(outer) private(inner)
  inner = omp_get_thread_num()
  outer = outer + 10 * inner
  !$omp barrier
  !$omp parallel num_threads(3)
  seen(inner, omp_get_ancestor_thread_num(1)) = outer + omp_get_num_threads() + 1000 * omp_get_level()
  !$omp end parallel
  !$omp end parallel
  if (mod(outer, 100) /= 0) print *, 'the inner copy leaked'
  !$omp end parallel
  print *, seen
end program
