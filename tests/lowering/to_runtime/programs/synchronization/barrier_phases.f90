! Each thread reads what its neighbour wrote in the phase before, however late that one is.
program barrier_phases
  use omp_lib
  implicit none
  integer :: ring(0:3), phase, me, taken
  real(8) :: start

  ring = [1, 2, 3, 4]
  !$omp parallel private(phase, me, taken, start)
  me = omp_get_thread_num()
  do phase = 1, 8
    start = omp_get_wtime()
    do while (me == mod(phase, 4) .and. omp_get_wtime() < start + 0.002)
    end do
    taken = ring(mod(me + 1, omp_get_num_threads()))
    !$omp barrier
    ring(me) = taken * 2 + me
    !$omp barrier
  end do
  !$omp end parallel
  print *, ring
end program
