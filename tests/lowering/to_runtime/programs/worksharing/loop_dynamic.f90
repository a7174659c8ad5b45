! Dynamic schedules run each iteration once, and keep a chunk on one thread.
program loop_dynamic
  use omp_lib
  implicit none
  integer :: runs(40), owner(40), i, team
  integer(8) :: chunk

  runs = 0; chunk = 5
  !$omp parallel
  !$omp do schedule(dynamic)
  do i = 1, 40
    runs(i) = runs(i) + 1
  end do
  !$omp do schedule(dynamic, chunk)
  do i = 1, 38
    runs(i) = runs(i) + 10
    owner(i) = omp_get_thread_num()
  end do
  !$omp do schedule(monotonic: dynamic, 3)
  do i = 40, 3, -2
    runs(i) = runs(i) + 100
  end do
  !$omp do schedule(nonmonotonic: dynamic, 2)
  do i = 7, 7
    runs(i) = runs(i) + 1000
    team = omp_get_num_threads()
  end do
  !$omp end parallel
  print *, runs, team, [(all(owner(i:min(i + 4, 38)) == owner(i)), i = 1, 38, 5)]
end program
