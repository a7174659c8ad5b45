! Which thread gets which iteration under the static schedules.
program loop_static
  use omp_lib
  implicit none
  integer :: owner(13, 5), i, chunk

  owner = -1; chunk = 2
  !$omp parallel
  !$omp do
  do i = 1, 13
    owner(i, 1) = omp_get_thread_num()
  end do
  !$omp do schedule(static)
  do i = 1, 3
    owner(i, 2) = omp_get_thread_num()
  end do
  !$omp do schedule(static, 1)
  do i = 1, 13
    owner(i, 3) = omp_get_thread_num()
  end do
  !$omp do schedule(static, chunk + 1)
  do i = 2, 13
    owner(i, 4) = omp_get_thread_num()
  end do
  !$omp do schedule(static, 50)
  do i = 1, 12
    owner(i, 5) = omp_get_thread_num()
  end do
  !$omp end parallel
  print '(13i3)', owner
end program
