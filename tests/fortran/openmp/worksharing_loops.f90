! Worksharing loops: schedules, collapse, lastprivate, ordered and cancellation.
subroutine schedules(n, m, grid, chunk, last)
  implicit none
  integer, intent(in) :: n, m, chunk
  real, intent(inout) :: grid(n, m)
  real, intent(out) :: last
  integer :: i, j
  !$omp parallel if(n * m > 4096) proc_bind(spread)
  !$omp do collapse(2) schedule(static, chunk) order(reproducible: concurrent)
  do j = 1, m
    do i = 1, n
      grid(i, j) = grid(i, j) + i * j
    end do
  end do
  !$omp do schedule(nonmonotonic: dynamic, 4) lastprivate(last)
  do j = 1, m
    last = sum(grid(:, j))
    grid(1, j) = last
  end do
  !$omp do schedule(guided)
  do j = m, 1, -2
    forall (i = 2:n) grid(i, j) = grid(i - 1, j)
  end do
  !$omp do schedule(runtime) ordered
  do j = 1, m
    !$omp ordered
    print *, j, grid(n, j)
    !$omp end ordered
  end do
  !$omp end do nowait
  !$omp end parallel
end subroutine

subroutine wavefront(n, cost)
  implicit none
  integer, intent(in) :: n
  integer, intent(inout) :: cost(0:n, 0:n)
  integer :: i, j
  !$omp parallel do ordered private(i) schedule(static, 1)
  do j = 1, n
    !$omp ordered threads
    do i = 1, n
      cost(i, j) = cost(i, j) + min(cost(i - 1, j), cost(i, j - 1))
    end do
    !$omp end ordered
  end do
end subroutine

subroutine find_any(n, m, table, wanted, column)
  implicit none
  integer, intent(in) :: n, m, table(n, m), wanted
  integer, intent(out) :: column
  integer :: i, j
  column = 0
  !$omp parallel
  !$omp cancel parallel if(n == 0)
  !$omp do schedule(auto)
  do j = 1, m
    do i = 1, n
      if (table(i, j) < 0) cycle
      if (table(i, j) == wanted) goto 10
    end do
    goto 20
10  continue
    !$omp atomic write
    column = j
    !$omp cancel do
20  continue
    !$omp cancellation point do
  end do
  !$omp end parallel
end subroutine
