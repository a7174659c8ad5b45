! The clauses that shape a team, each for one region only.
program parallel_clauses
  use omp_lib
  implicit none
  integer :: sizes(4), n
  integer(8) :: wide
  logical :: active(2)

  wide = 3
  !$omp parallel num_threads(wide)
  if (omp_get_thread_num() == 2) sizes(1) = omp_get_num_threads()
  !$omp end parallel
  !$omp parallel
  if (omp_get_thread_num() == 0) sizes(2) = omp_get_num_threads()
  !$omp end parallel
  do n = 1, 2
    !$omp parallel if(n == 2) num_threads(n + 3)
    if (omp_get_thread_num() == 0) then
      sizes(2 + n) = omp_get_num_threads() + 10 * omp_get_level()
      active(n) = omp_in_parallel()
    end if
    !$omp end parallel
  end do
  print *, sizes, active
end program
