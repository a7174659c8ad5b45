! The size of a league, and the limit on each team's threads.
program teams_league
  use omp_lib
  implicit none
  integer :: sizes(0:3), limits(0:3), n

  sizes = 0; limits = 0; n = omp_get_max_threads()
  !$omp teams num_teams(n)
  sizes(omp_get_team_num()) = omp_get_num_teams()
  !$omp end teams
  !$omp teams num_teams(2) thread_limit(2)
  !$omp parallel num_threads(3)
  !$omp atomic
  limits(omp_get_team_num()) = limits(omp_get_team_num()) + 1
  !$omp end parallel
  !$omp end teams
  print *, sizes, limits
end program
