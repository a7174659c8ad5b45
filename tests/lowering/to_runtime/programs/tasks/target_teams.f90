! Bounds and team sizes that the host evaluates reach the constructs inside.
program target_teams
  use omp_lib
  implicit none
  integer :: owner(14), sizes(0:3), i, n, last, total

  owner = -1; sizes = 0; n = omp_get_max_threads(); last = 13; total = 3
  !$omp target map(tofrom: owner)
  !$omp teams distribute parallel do num_teams(2) thread_limit(n) num_threads(n)
  do i = last, 2, -1
    owner(i) = 10 * omp_get_team_num() + omp_get_thread_num()
  end do
  !$omp end target
  !$omp target teams distribute num_teams(n) reduction(+: total) map(tofrom: total)
  do i = 1, last, 2
    total = total + i * (omp_get_team_num() + 1)
  end do
  !$omp target parallel num_threads(n) map(tofrom: sizes)
  sizes(omp_get_thread_num()) = omp_get_num_threads()
  !$omp end target parallel
  print *, owner, total, sizes
end program
