! Iterations are dealt to teams, and then to each team's threads.
program teams_composite
  use omp_lib
  implicit none
  integer :: owner(17, 3), i, n

  owner = -1; n = omp_get_max_threads()
  !$omp teams distribute parallel do num_teams(2) thread_limit(n) num_threads(n)
  do i = 1, 17
    owner(i, 1) = 10 * omp_get_team_num() + omp_get_thread_num()
  end do
  !$omp teams distribute parallel do simd num_teams(n) thread_limit(2) num_threads(2)
  do i = 17, 1, -2
    owner(i, 2) = 10 * omp_get_team_num() + omp_get_thread_num()
  end do
  !$omp teams distribute simd num_teams(n)
  do i = 2, 16
    owner(i, 3) = omp_get_team_num()
  end do
  print '(17i3)', owner
end program
