! Which team gets which iteration.
program teams_distribute
  use omp_lib
  implicit none
  integer :: owner(11, 3), plane(3, 3), i, j, n, seed

  owner = -1; n = omp_get_max_threads(); seed = 10
  !$omp teams num_teams(n)
  !$omp distribute
  do i = 1, 11
    owner(i, 1) = omp_get_team_num()
  end do
  !$omp distribute dist_schedule(static, 2)
  do i = 11, 2, -1
    owner(i, 2) = omp_get_team_num()
  end do
  !$omp distribute collapse(2)
  do j = 1, 3
    do i = 1, 3
      plane(i, j) = omp_get_team_num()
    end do
  end do
  !$omp distribute firstprivate(seed)
  do i = 1, 11
    seed = seed + 1
    owner(i, 3) = seed
  end do
  !$omp end teams
  print '(11i3)', owner, plane
end program
