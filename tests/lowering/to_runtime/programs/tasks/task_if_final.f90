! An undeferred task waits for its dependences and is done when its creator goes on; `final` is inherited.
program task_if_final
  use omp_lib
  implicit none
  integer :: x, seen, creator, n, team
  logical :: same_thread, finals(2, 2)
  real(8) :: start

  x = 0
  !$omp parallel
  !$omp single
  team = omp_get_num_threads()
  creator = omp_get_thread_num()
  !$omp task depend(out: x) private(start)
  start = omp_get_wtime()
  do while (omp_get_wtime() < start + 0.01)
  end do
  x = 5
  !$omp end task
  !$omp task if(team < 0) depend(inout: x) firstprivate(creator)
  x = x * 3
  same_thread = creator == omp_get_thread_num()
  creator = -1
  !$omp end task
  seen = x
  do n = 1, 2
    !$omp task final(n == 2) if(team > 0) firstprivate(n)
    finals(1, n) = omp_in_final()
    !$omp task
    finals(2, n) = omp_in_final()
    !$omp end task
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  print *, team, seen, same_thread, creator >= 0, finals
end program
