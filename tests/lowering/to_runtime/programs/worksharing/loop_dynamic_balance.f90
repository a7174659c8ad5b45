! While one thread waits in its first iteration, a dynamic schedule lets the others finish all the rest.
program loop_dynamic_balance
  use omp_lib
  implicit none
  integer :: owner(24), i, finished, seen
  real(8) :: start

  finished = 0
  !$omp parallel do schedule(monotonic: dynamic) private(seen, start)
  do i = 1, 24
    owner(i) = omp_get_thread_num()
    start = omp_get_wtime()
    do while (i == 1 .and. omp_get_num_threads() > 1 .and. omp_get_wtime() < start + 20)
      !$omp atomic read
      seen = finished
      if (seen == 23) exit
    end do
    !$omp atomic
    finished = finished + 1
  end do
  print *, count(owner == owner(1)), finished
end program
