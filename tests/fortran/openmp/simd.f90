! SIMD loops, alone and combined with worksharing.
subroutine axpy(n, a, x, y)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a
  real, allocatable, intent(in) :: x(:)
  real, allocatable, intent(inout) :: y(:)
  integer :: i
  !$omp simd aligned(x, y: 16) simdlen(8) if(n > 16)
  do i = 1, n
    y(i) = y(i) + a * x(i)
  end do
end subroutine

subroutine shift_and_gather(n, x, evens)
  implicit none
  integer, intent(in) :: n
  real, intent(inout) :: x(2 * n)
  real, intent(out) :: evens(n)
  integer :: i, k
  !$omp simd safelen(16) simdlen(4)
  do i = 17, 2 * n
    x(i) = x(i - 16) * 0.5
  end do
  k = 0
  !$omp simd linear(k: 2) nontemporal(evens)
  do i = 1, n
    k = k + 2
    evens(i) = x(k)
  end do
end subroutine

function dot(n, x, y) result(total)
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: x(n), y(n)
  real(8) :: total, term
  integer :: i
  total = 0
  !$omp parallel do simd reduction(+: total) private(term) schedule(simd: static)
  do i = 1, n
    term = x(i) * y(i)
    total = total + term
  end do
end function

subroutine rotate(n, m, z, angle)
  implicit none
  integer, intent(in) :: n, m
  complex, intent(inout) :: z(n, m)
  real, intent(in) :: angle
  integer :: i, j
  !$omp simd collapse(2) order(concurrent)
  do j = 1, m
    do i = 1, n
      z(i, j) = z(i, j) * exp(cmplx(0.0, angle))
    end do
  end do
end subroutine

subroutine reverse(n, x, y)
  implicit none
  integer, intent(in) :: n, x(n)
  integer, intent(out) :: y(n)
  integer :: i, k
  k = n
  !$omp parallel do linear(k: -1)
  do i = 1, n
    y(k) = x(i)
    k = k - 1
  end do
end subroutine
