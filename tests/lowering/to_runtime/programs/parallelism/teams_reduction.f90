! Sums over teams, and over the threads within them.
program teams_reduction
  use omp_lib
  implicit none
  integer :: total, nested, i, n

  total = 1; nested = 2; n = omp_get_max_threads()
  !$omp teams distribute num_teams(n) reduction(+: total)
  do i = 1, 20
    total = total + i * omp_get_team_num()
  end do
  !$omp teams distribute parallel do num_teams(n) thread_limit(2) num_threads(2) reduction(+: nested)
  do i = 1, 20
    nested = nested + i
  end do
  print *, total, nested
end program
