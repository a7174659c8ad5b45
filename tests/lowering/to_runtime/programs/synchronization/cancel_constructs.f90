! Each construct is cancelled more often than the runtime has records of loops, and a later one must still run in full.
! The endless loops end only through a cancellation point.
! Environment: OMP_CANCELLATION=true
! Prints: 0 0 0 0 0 1000 1000 1000 100
program cancel_constructs
  use omp_lib
  integer :: i, round, escaped(5), after(3), total, token
  escaped = 0
  after = 0
  do round = 1, 10
    total = 0
    !$omp parallel private(token)
    !$omp barrier
    !$omp cancel parallel if(omp_get_thread_num() == 0)
    !$omp do schedule(dynamic) reduction(+: total)
    do i = 1, 100
      total = total + 1
    end do
    !$omp single
    token = 1
    !$omp end single copyprivate(token)
    escaped(1) = 1
    !$omp end parallel

    !$omp parallel
    !$omp cancel parallel if(omp_get_thread_num() == omp_get_num_threads() - 1)
    do while (round > 0)
      !$omp cancellation point parallel
    end do
    escaped(2) = 1
    !$omp end parallel
  end do

  !$omp parallel private(round)
  do round = 1, 10
    !$omp do schedule(dynamic)
    do i = 1, 50
      !$omp cancel do if(i == 1)
      do while (round > 0)
        !$omp cancellation point do
      end do
    end do
    !$omp do schedule(static, 2)
    do i = 1, 50
      !$omp cancel do
      escaped(3) = 1
    end do
    call count(after(1))
    !$omp sections
    !$omp section
    !$omp cancel sections
    escaped(3) = 1
    !$omp section
    do while (round > 0)
      !$omp cancellation point sections
    end do
    !$omp end sections
    call count(after(2))
  end do
  !$omp end parallel

  ! A cancelled loop in a team that can be cancelled too.
  do round = 1, 10
    !$omp parallel
    !$omp do
    do i = 1, 50
      !$omp cancel do
    end do
    call count(after(3))
    !$omp cancel parallel if(omp_get_thread_num() == 0)
    !$omp do
    do i = 1, 50
      !$omp cancellation point do
    end do
    escaped(4) = 1
    !$omp end parallel
  end do

  !$omp parallel
  !$omp single
  !$omp taskgroup
  !$omp task if(.false.)
  !$omp cancel taskgroup
  escaped(5) = 1
  !$omp end task
  !$omp task
  escaped(5) = 2
  !$omp end task
  !$omp end taskgroup
  !$omp taskloop num_tasks(4)
  do i = 1, 100
    !$omp cancel taskgroup
    escaped(5) = 3
  end do
  !$omp taskloop reduction(+: total)
  do i = 1, 100
    !$omp cancel taskgroup if(i < 0)
    total = total + 1
  end do
  !$omp end single
  !$omp end parallel
  print *, escaped, after, total
contains
  subroutine count(iterations)
    integer :: iterations, k
    !$omp do schedule(dynamic)
    do k = 1, 100
      !$omp cancel do if(k < 0)
      !$omp atomic
      iterations = iterations + 1
    end do
  end subroutine
end program
