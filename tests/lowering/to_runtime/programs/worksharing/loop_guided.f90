! Guided and automatic schedules.
program loop_guided
  use omp_lib
  implicit none
  integer :: runs(100), owner(100), i, team

  runs = 0
  !$omp parallel
  !$omp do schedule(guided)
  do i = 1, 100
    runs(i) = runs(i) + 1
  end do
  !$omp do schedule(guided, 60)
  do i = 1, 100
    owner(i) = omp_get_thread_num()
  end do
  !$omp do schedule(auto)
  do i = 99, 1, -7
    runs(i) = runs(i) + 2
  end do
  !$omp do schedule(simd: guided, 4) lastprivate(team)
  do i = 1, 100, 9
    runs(i) = runs(i) + 4
    team = omp_get_num_threads() * i
  end do
  !$omp end parallel
  print '(50i2)', runs
  print *, team, all(owner(:60) == owner(1))
end program
