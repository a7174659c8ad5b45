! Negative steps, empty ranges and bounds that a step does not hit, under each way of sharing.
program loop_ranges
  use omp_lib
  implicit none
  call share(1, 10, 3)
  call share(9, -9, -4)
  call share(5, 4, 1)
  call share(4, 5, -1)
  call share(8, -8, 2)
  call share(3, 3, 7)
  call share(-3, -3, -7)
  call share(-10, 9, 20)
  call share(10, -10, -1)
contains
  subroutine share(first, last, step)
    integer :: first, last, step, i, marks(-10:10)
    marks = 0
    !$omp parallel
    !$omp do
    do i = first, last, step
      marks(i) = marks(i) + 1 + omp_get_thread_num()
    end do
    !$omp do schedule(static, 2)
    do i = first, last, step
      marks(i) = marks(i) + 10 * (1 + omp_get_thread_num())
    end do
    !$omp do schedule(dynamic, 2)
    do i = first, last, step
      marks(i) = marks(i) + 100
    end do
    !$omp end parallel
    print '(21i4)', marks
  end subroutine
end program
