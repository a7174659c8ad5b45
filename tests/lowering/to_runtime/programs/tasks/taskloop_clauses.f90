! LLVM 22 does not translate task reductions.
! Prints: 1 2 3 4 1 2 3 4 1 2
! Prints: 180 5 -1
! Prints: 5050 5051 5052 100 200
! Prints: 1 2 3 4 5 6 0
! Prints: 66 22 11 11 11
program taskloop_clauses
  integer :: i, j, n, step, seen, total, last, place(10), sums(3), other, order(6), counts(3)
  integer, allocatable :: weights(:)
  n = 7
  step = -2
  seen = 0
  total = 0
  sums = [0, 1, 2]
  weights = [1, 2]
  !$omp parallel
  !$omp single
  !$omp taskloop grainsize(strict: 4) firstprivate(seen)
  do i = 1, 10
    seen = seen + 1
    place(i) = seen
  end do
  print *, place

  !$omp taskloop collapse(2) num_tasks(7) reduction(+: total) lastprivate(last, j)
  do i = 1, 5
    do j = n, 1, step
      total = total + i * j - i
      last = i
    end do
  end do
  print *, total, last, j

  total = 0
  other = 0
  !$omp taskgroup task_reduction(+: other)
  !$omp taskloop grainsize(3) firstprivate(weights) reduction(+: sums, total) in_reduction(+: other)
  do i = 1, 100
    sums = sums + i
    total = total + weights(1)
    other = other + weights(2)
  end do
  !$omp end taskgroup
  print *, sums, total, other

  seen = 0
  total = 0
  !$omp taskloop if(n < 0) nogroup grainsize(1) shared(seen)
  do i = 1, 6
    seen = seen + 1
    order(seen) = i
  end do
  !$omp taskloop reduction(+: total)
  do i = n, 1
    total = total + 1
  end do
  print *, order, total

  total = 0
  other = 0
  counts = 0
  !$omp taskgroup task_reduction(+: total, other, counts)
  do i = 1, 11
    !$omp task in_reduction(+: total, other, counts) firstprivate(i)
    total = total + i
    call add_two(other)
    !$omp task in_reduction(+: counts)
    counts = counts + 1
    !$omp end task
    !$omp end task
  end do
  !$omp end taskgroup
  print *, total, other, counts
  !$omp end single
  !$omp end parallel
contains
  subroutine add_two(sum)
    integer :: sum
    !$omp task in_reduction(+: sum)
    sum = sum + 2
    !$omp end task
  end subroutine
end program
