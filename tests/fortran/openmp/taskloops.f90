! Task loops and the ways of cutting them into tasks.
subroutine scale_in_chunks(n, x, factor, chunk)
  implicit none
  integer, intent(in) :: n, chunk
  real, intent(inout) :: x(n)
  real, intent(in) :: factor
  integer :: i
  !$omp parallel
  !$omp single
  !$omp taskloop grainsize(chunk) firstprivate(factor) if(n > 1000) untied priority(2)
  do i = 1, n
    x(i) = factor * x(i)
  end do
  !$omp end taskloop
  !$omp end single
  !$omp end parallel
end subroutine

subroutine squared_norm(n, x, total)
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: x(n)
  real(8), intent(out) :: total
  integer :: i
  total = 0
  !$omp taskloop num_tasks(strict: 8) reduction(+: total) final(n < 64) mergeable
  do i = 1, n
    total = total + x(i)**2
  end do
end subroutine

subroutine count_matches(n, keys, wanted, hits)
  implicit none
  integer, intent(in) :: n, keys(n), wanted
  integer, intent(out) :: hits
  integer :: i
  hits = 0
  !$omp taskgroup task_reduction(+: hits)
  !$omp taskloop in_reduction(+: hits) nogroup grainsize(strict: 256)
  do i = 1, n
    if (keys(i) == wanted) hits = hits + 1
  end do
  !$omp end taskgroup
end subroutine

subroutine clamp(n, x, limit)
  implicit none
  integer, intent(in) :: n
  real, intent(inout) :: x(n)
  real, intent(in) :: limit
  real :: magnitude
  integer :: i
  !$omp taskloop private(magnitude) num_tasks(4)
  do i = n, 1, -1
    magnitude = min(abs(x(i)), limit)
    x(i) = sign(magnitude, x(i))
  end do
end subroutine
