! Collapsed loops are shared as one, also with mixed kinds, negative steps and an empty level.
program loop_collapse
  use omp_lib
  implicit none
  integer :: plane(3, 5), cube(2, 3, 4), i, j, k, none
  integer(8) :: wide

  plane = -1; cube = -1; none = 0
  !$omp parallel
  !$omp do collapse(2)
  do j = 1, 5
    do i = 1, 3
      plane(i, j) = omp_get_thread_num()
    end do
  end do
  !$omp do collapse(3) schedule(static, 5) lastprivate(i, k)
  do k = 4, 1, -1
    do wide = 1, 3, 2
      do i = 2, 1, -1
        cube(i, wide, k) = omp_get_thread_num()
      end do
    end do
  end do
  !$omp end parallel
  print *, i, k
  !$omp parallel
  !$omp do collapse(2) schedule(dynamic)
  do j = 1, 5
    do i = 1, none
      plane(1, j) = 99
    end do
  end do
  !$omp do collapse(2) schedule(dynamic, 2)
  do j = 5, 1, -2
    do i = 2, 3
      plane(i, j) = plane(i, j) + 10
    end do
  end do
  !$omp end parallel
  print '(24i3)', plane, cube
end program
