! Each activation of a recursive function has captures of its own.
program parallel_recursive
  use omp_lib
  implicit none
  call omp_set_max_active_levels(2)
  print *, leaves(3)
contains
  recursive integer function leaves(depth) result(count)
    integer, intent(in) :: depth
    integer :: parts(0:3)
    count = 1
    if (depth == 0) return
    parts = 0
    !$omp parallel num_threads(min(depth, omp_get_max_threads()))
    parts(omp_get_thread_num()) = leaves(depth - 1) * (omp_get_thread_num() + 1)
    !$omp end parallel
    count = sum(parts) + depth
  end function
end program
