! Valid programs that come close to what the lints look for.
module tables
  implicit none
  integer :: counter
  real, parameter :: weights(3) = [1.0, 2.0, 3.0]
  real :: gain = 2.0
  !$omp declare target(gain)
  type :: point
    real :: x = 0, y = 1
    integer, allocatable :: tags(:)
  end type
contains
  real function amplified(v)
    !$omp declare target
    real, intent(in) :: v
    amplified = gain * v * weights(int(v))
    if (v < 0) print *, "negative"
  end function
end module

subroutine last_values(n, a, p, text, grid)
  use tables
  integer :: n, i, j, k, total
  real :: a(n), t, grid(4, 4)
  real, allocatable :: work(:)
  real, pointer :: p(:)
  character(*) :: text
  type(point) :: pt
  !$omp parallel do firstprivate(t, work, grid) lastprivate(t, work, i, p, text, pt, grid)
  do i = 1, n
    t = t + a(i)
    work = t
  end do
  !$omp parallel do simd lastprivate(t) reduction(+:total) collapse(2)
  do i = 1, n
    do j = 1, n
      t = a(j)
      total = total + 1
    end do
  end do
  !$omp simd linear(k:2) lastprivate(t)
  do i = 1, n
    t = a(k)
    k = k + 2
  end do
  !$omp parallel do linear(k)
  do i = 1, n
    a(k) = 0
  end do
  !$omp parallel sections firstprivate(t) lastprivate(t, k) reduction(max:total)
  !$omp section
  t = t + 1
  !$omp section
  k = 2
  total = 3
  !$omp end parallel sections
  !$omp teams distribute parallel do firstprivate(k) reduction(+:total)
  do i = 1, n
    t = a(k)
    total = total + 1
  end do
  !$omp parallel do private(k) schedule(static, k) firstprivate(n) num_threads(n)
  do i = 1, n
    k = i
  end do
  !$omp parallel firstprivate(n) private(a)
  a = n
  !$omp end parallel
  !$omp taskloop lastprivate(t) firstprivate(k)
  do i = 1, n
    t = k
  end do
end subroutine

subroutine shared_storage(n)
  integer :: n, i, u, v, w, e1, e2
  common /block/ u, v
  equivalence (e1, e2)
  !$omp parallel do private(u) reduction(+:v) firstprivate(e1)
  do i = 1, n
    u = i
    v = v + u + e1 + e2
  end do
  !$omp parallel firstprivate(/block/)
  w = u + v
  !$omp end parallel
  associate (alias => w)
    !$omp parallel private(w)
    w = 1
    !$omp end parallel
  end associate
end subroutine

subroutine every_operator(n, a)
  integer :: n, i, lo, hi, all_bits, any_bits, odd_bits, prod
  integer(1) :: tiny_lo, tiny_hi
  real :: a(n), flo, fhi, fprod, sums(3)
  real(8) :: dlo, dhi
  complex :: z, zp
  logical :: every, some, same, differ
  !$omp parallel do reduction(min:lo, flo, dlo, tiny_lo) reduction(max:hi, fhi, dhi, tiny_hi) &
  !$omp reduction(iand:all_bits) reduction(ior:any_bits) reduction(ieor:odd_bits) reduction(*:prod, fprod, zp) &
  !$omp reduction(+:z, sums) reduction(.and.:every) reduction(.or.:some) reduction(.eqv.:same) reduction(.neqv.:differ)
  do i = 1, n
    lo = min(lo, i)
  end do
  !$omp parallel do reduction(+:sums(2))
  do i = 1, n
    sums(2) = sums(2) + 1
  end do
end subroutine

subroutine kernels(n, a, b)
  use tables
  integer :: n, i, j, teams
  real :: a(n), t, scratch(8), total
  real, allocatable :: b(:), c(:)
  type(point) :: pt
  !$omp target teams distribute parallel do num_teams(teams + 1) thread_limit(n * 2) num_threads(n / 2) private(c) reduction(+:total)
  do i = 1, n
    a(i) = amplified(t) + counter
  end do
  !$omp target map(tofrom: pt%x, pt%y)
  t = 1
  scratch = t
  pt%x = n
  !$omp end target
  !$omp target
  !$omp teams num_teams(4)
  !$omp distribute
  do i = 1, n
    !$omp parallel do num_threads(teams)
    do j = 1, n
      a(j) = i
    end do
  end do
  !$omp end teams
  !$omp end target
  !$omp target teams num_teams(teams)
  t = 2
  !$omp distribute parallel do
  do i = 1, n
    a(i) = t
  end do
  !$omp end target teams
  !$omp target
  t = 3
  !$omp parallel do num_threads(teams)
  do i = 1, n
    a(i) = t
  end do
  !$omp end target
  !$omp target parallel do num_threads(teams) lastprivate(t)
  do i = 1, n
    t = a(i)
  end do
  !$omp target teams loop collapse(2)
  do i = 1, n
    do j = 1, n
      a(i) = j
    end do
  end do
  !$omp target teams distribute simd reduction(+:total)
  do i = 1, n
    a(i) = scratch(1)
  end do
  !$omp target teams
  t = scratch(1)
  !$omp end target teams
  !$omp target data map(from: a)
  !$omp target map(to: a)
  a = 0
  !$omp end target
  !$omp end target data
  print *, a(1), t
end subroutine

subroutine jumps(n, a)
  integer :: n, i
  real :: a(n)
  !$omp parallel
  !$omp do
  do i = 1, n
    if (a(i) < 0) cycle
    if (a(i) > 9) stop 1
  end do
  !$omp single
  !$omp parallel
  !$omp barrier
  !$omp end parallel
  !$omp end single
  !$omp critical
  !$omp critical (inner)
  if (n < 0) error stop
  !$omp end critical (inner)
  !$omp end critical
  !$omp end parallel
end subroutine
