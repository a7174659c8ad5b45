! A group waits for grandchildren too.
program task_group
  use omp_lib
  implicit none
  integer :: done(0:3), seen(0:3), me, i
  real(8) :: start

  done = 0; seen = 0
  !$omp parallel private(me, i, start)
  me = omp_get_thread_num()
  !$omp taskgroup
  do i = 1, 3
    !$omp task untied
    !$omp task
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.002)
    end do
    !$omp atomic
    done(me) = done(me) + i * (me + 1)
    !$omp end task
    !$omp end task
  end do
  !$omp end taskgroup
  seen(me) = done(me)
  !$omp end parallel
  print *, seen
end program
