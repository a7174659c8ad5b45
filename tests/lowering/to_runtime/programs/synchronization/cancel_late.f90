! A thread cancels its team late, when the others have gone on to something that needs all of them.
! Environment: OMP_CANCELLATION=true
! Prints: 0 0 0 100
module late
  use omp_lib
  interface
    subroutine usleep(microseconds) bind(c)
      integer, value :: microseconds
    end subroutine
  end interface
contains
  logical function is_late()
    is_late = omp_get_thread_num() == 0
    if (is_late) call usleep(10000)
  end function

  subroutine sweep(total)
    integer :: total, k
    !$omp do schedule(dynamic) reduction(+: total)
    do k = 1, 100
      total = total + 1
    end do
    !$omp barrier
  end subroutine
end module

program cancel_late
  use late
  integer :: i, escaped(3), total, iterations
  escaped = 0
  total = 0
  iterations = 0
  !$omp parallel
  !$omp cancel parallel if(is_late())
  call sweep(total)
  escaped(1) = 1
  !$omp end parallel

  !$omp parallel
  !$omp cancel parallel if(is_late())
  !$omp do
  do i = 1, 8
    !$omp cancel do
  end do
  escaped(2) = 1
  !$omp end parallel

  !$omp parallel
  !$omp cancel parallel if(is_late())
  !$omp sections
  !$omp section
  !$omp cancel sections
  !$omp section
  !$omp cancel sections
  !$omp end sections
  escaped(3) = 1
  !$omp end parallel

  ! The second loop's cancellation is not the first one's.
  !$omp parallel
  !$omp do
  do i = 1, 100
    if (i == 1) call usleep(10000)
    !$omp cancellation point do
    !$omp atomic
    iterations = iterations + 1
  end do
  !$omp end do nowait
  !$omp do
  do i = 1, 8
    !$omp cancel do
  end do
  !$omp end parallel

  print *, escaped, iterations
end program
