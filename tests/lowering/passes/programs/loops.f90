! Private variables of loop wrappers: nested, composite, orphaned, and inside sequential control flow.
module steps
  implicit none
contains
  subroutine orphaned(values, carried)
    integer :: values(:), i
    integer, allocatable :: carried(:)
    !$omp do firstprivate(carried) lastprivate(carried) schedule(static)
    do i = 1, size(values)
      carried = carried + i
      values(i) = sum(carried)
    end do
  end subroutine
end module

program loops
  use steps
  implicit none
  integer :: i, j, round, last, both, total, values(16), big(4096)
  integer, allocatable :: carried(:)

  both = 100; total = 0; carried = [1, 2]
  !$omp parallel do firstprivate(both) lastprivate(both, last) reduction(+: total) schedule(static)
  do i = 1, 16
    both = both + i
    last = 2 * i
    total = total + both
  end do
  print *, both, last, total

  !$omp parallel private(round)
  do round = 1, 3
    if (round /= 2) call orphaned(values, carried)
  end do
  !$omp end parallel
  print *, values, carried

  !$omp parallel firstprivate(both)
  both = both + 1
  !$omp do simd firstprivate(carried) private(last) reduction(+: total)
  do i = 1, 16
    last = both + carried(1)
    total = total + last
  end do
  !$omp end parallel
  print *, both, total

  !$omp teams distribute parallel do num_teams(1) firstprivate(carried) private(j)
  do i = 1, 16
    j = i + carried(2)
    values(i) = j
  end do
  print *, values

  ! The stack overflows if each round allocates again.
  do round = 1, 20000
    !$omp simd private(j, last) lastprivate(both)
    do i = 1, 2
      j = round
      both = j + i
    end do
    !$omp do private(big)
    do i = 1, 1
      big(i) = round
      last = big(i)
    end do
  end do
  print *, both, last
end program
