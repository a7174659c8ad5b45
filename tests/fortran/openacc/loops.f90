! Loop clauses: levels of parallelism, collapse, tile, cache and early exits from inner loops.
subroutine multiply(n, a, b, c)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: a(n, n), b(n, n)
  real, intent(out) :: c(n, n)
  real :: total
  integer :: i, j, k
  !$acc parallel loop gang vector collapse(2) private(total) copyin(a, b) copyout(c)
  do j = 1, n
    do i = 1, n
      total = 0.0
      !$acc loop seq
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine

subroutine stencil(n, old, new)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: old(n, n)
  real, intent(inout) :: new(n, n)
  integer :: i, j
  !$acc kernels copyin(old) copy(new)
  !$acc loop independent tile(16, *)
  do j = 2, n - 1
    do i = 2, n - 1
      new(i, j) = 0.5 * (old(i, j - 1) + old(i, j + 1))
    end do
  end do
  !$acc loop independent gang(num: 32, static: 2) worker(4)
  do j = 1, n
    !$acc loop independent vector(64)
    do i = 2, n - 1
      !$acc cache(readonly: old(i - 1:i + 1, j))
      new(i, j) = new(i, j) + old(i - 1, j) - old(i + 1, j)
    end do
  end do
  !$acc loop auto
  do i = n, 1, -1
    new(i, 1) = new(i, n)
  end do
  !$acc end kernels
end subroutine

subroutine escape_times(n, points, times)
  implicit none
  integer, intent(in) :: n
  complex, intent(in) :: points(n, n)
  integer, intent(out) :: times(n, n)
  complex :: z
  integer :: i, j, k
  !$acc parallel num_gangs(8, 16) copyin(points) copyout(times)
  !$acc loop gang(dim: 2)
  do j = 1, n
    !$acc loop gang(dim: 1, static: *) private(z, k)
    do i = 1, n
      z = (0.0, 0.0)
      k = 0
      do while (k < 255)
        z = z * z + points(i, j)
        if (abs(z) > 2.0) exit
        k = k + 1
      end do
      times(i, j) = k
    end do
  end do
  !$acc end parallel
  !$acc parallel loop copy(times)
  do concurrent (i = 1:n, j = 1:n)
    times(i, j) = 255 - times(i, j)
  end do
end subroutine
