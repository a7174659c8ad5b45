! Sums over teams, and over the threads within them.
program teams_reduction
  use omp_lib
  implicit none
  integer :: teams, total, nested, i, n

  teams = 100; total = 1; nested = 2; n = omp_get_max_threads()
  !$omp teams num_teams(n) reduction(+: teams)
  teams = teams + omp_get_team_num() + 1
  !$omp end teams
  !$omp teams distribute num_teams(n) reduction(+: total)
  do i = 1, 20
    total = total + i * omp_get_team_num()
  end do
  !$omp teams distribute parallel do num_teams(n) thread_limit(2) num_threads(2) reduction(+: nested)
  do i = 1, 20
    nested = nested + i
  end do
  print *, teams, total, nested
end program
