! Ordered regions run in the order of the iterations under every schedule.
program loop_ordered
  use omp_lib
  implicit none
  integer :: trail(60), next, i

  next = 0; trail = 0
  !$omp parallel
  !$omp do ordered schedule(static, 1)
  do i = 1, 12
    !$omp ordered
    call note(i + 100 * omp_get_thread_num())
    !$omp end ordered
  end do
  !$omp do ordered
  do i = 12, 1, -1
    !$omp ordered
    call note(i + 100 * omp_get_thread_num())
    !$omp end ordered
  end do
  !$omp do ordered schedule(dynamic, 2)
  do i = 1, 24
    if (mod(i, 3) == 0) cycle
    !$omp ordered
    call note(i)
    !$omp end ordered
  end do
  !$omp do ordered schedule(guided)
  do i = 1, 20
    call note_in_order(i)
  end do
  !$omp end parallel
  print '(12i4)', trail
contains
  subroutine note(what)
    integer :: what
    next = next + 1
    trail(next) = what
  end subroutine

  subroutine note_in_order(what)
    integer :: what
    !$omp ordered
    call note(what)
    !$omp end ordered
  end subroutine
end program
