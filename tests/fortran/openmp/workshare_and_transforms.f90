! Loops that the compiler shapes: workshare, the loop construct, tiling and unrolling.
subroutine relax(n, old, new, change)
  implicit none
  integer, intent(in) :: n
  real, intent(inout) :: old(n, n), new(n, n)
  real, intent(out) :: change
  !$omp parallel
  !$omp workshare
  new(2:n - 1, :) = 0.5 * (old(1:n - 2, :) + old(3:n, :))
  change = maxval(abs(new - old))
  old = new
  !$omp end workshare nowait
  !$omp end parallel
end subroutine

subroutine row_norms(n, a, norms)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n, n)
  real, intent(out) :: norms(n)
  real :: total
  integer :: i, j
  !$omp parallel private(total)
  !$omp loop bind(parallel)
  do i = 1, n
    total = 0.0
    do j = 1, n
      total = total + a(i, j)**2
    end do
    norms(i) = sqrt(total)
  end do
  !$omp end parallel
  do concurrent (i = 1:n, norms(i) < 1.0e-6)
    norms(i) = 0.0
  end do
end subroutine

subroutine transpose_tiled(n, a, b)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n, n)
  real, intent(out) :: b(n, n)
  integer :: i, j
  !$omp tile sizes(8, 16)
  do j = 1, n
    do i = 1, n
      b(j, i) = a(i, j)
    end do
  end do
end subroutine

real function horner(coefficients, x) result(y)
  implicit none
  real, intent(in) :: coefficients(8), x
  integer :: i
  y = 0.0
  !$omp unroll
  do i = 8, 1, -1
    y = y * x + coefficients(i)
  end do
end function
