! Offloaded kernels: teams, distribute and their composites, with values evaluated on the host.
subroutine saxpy(n, a, x, y, teams, threads)
  implicit none
  integer, intent(in) :: n, teams, threads
  real, intent(in) :: a, x(n)
  real, intent(inout) :: y(n)
  integer :: i
  !$omp target teams distribute parallel do map(to: x) map(tofrom: y) &
  !$omp& num_teams(teams) thread_limit(256) num_threads(threads)
  do i = 1, n
    y(i) = y(i) + a * x(i)
  end do
end subroutine

subroutine residual(n, m, a, b, total)
  implicit none
  integer, intent(in) :: n, m
  real(8), intent(in) :: a(n, m), b(n, m)
  real(8), intent(out) :: total
  integer :: i, j
  total = 0
  !$omp target teams distribute parallel do simd collapse(2) reduction(+: total) &
  !$omp& map(to: a, b) map(tofrom: total)
  do j = 1, m
    do i = 1, n
      total = total + (a(i, j) - b(i, j))**2
    end do
  end do
end subroutine

subroutine multiply(n, a, x, y)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n, n), x(n)
  real, intent(out) :: y(n)
  real :: row
  integer :: i, j
  !$omp target teams map(to: a, x) map(from: y) num_teams(32)
  !$omp distribute private(row) dist_schedule(static, 4)
  do i = 1, n
    row = 0.0
    !$omp parallel do reduction(+: row)
    do j = 1, n
      row = row + a(i, j) * x(j)
    end do
    y(i) = row
  end do
  !$omp end target teams
end subroutine

subroutine ramp(n, x, start, slope)
  implicit none
  integer, intent(in) :: n
  real, intent(out) :: x(n)
  real, intent(in) :: start(2), slope
  real :: level
  integer :: i
  !$omp target map(from: x) map(to: start) thread_limit(64)
  !$omp parallel do private(level) firstprivate(start, slope)
  do i = 1, n
    level = start(1) + start(2)
    x(i) = level + slope * i
  end do
  !$omp end target
  !$omp target teams loop defaultmap(tofrom: aggregate)
  do i = 1, n
    x(i) = max(x(i), 0.0)
  end do
  !$omp teams distribute simd num_teams(2)
  do i = 1, n
    x(i) = sqrt(x(i))
  end do
end subroutine

subroutine probe(alive)
  implicit none
  logical, intent(out) :: alive
  !$omp target teams ompx_bare num_teams(1) thread_limit(1) map(from: alive)
  alive = .true.
  !$omp end target teams
end subroutine
