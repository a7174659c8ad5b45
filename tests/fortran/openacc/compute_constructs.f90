! The three compute constructs, with launch sizes, conditions and defaults.
subroutine saxpy(n, a, x, y, gangs)
  implicit none
  integer, intent(in) :: n, gangs
  real, intent(in) :: a, x(n)
  real, intent(inout) :: y(n)
  integer :: i
  !$acc parallel num_gangs(gangs) num_workers(4) vector_length(128) if(n > 1000) &
  !$acc& copyin(x) copy(y) firstprivate(a, n) default(none)
  !$acc loop gang worker vector
  do i = 1, n
    y(i) = y(i) + a * x(i)
  end do
  !$acc end parallel
end subroutine

subroutine first_negative(n, x, position, on_host)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: x(n)
  integer, intent(out) :: position
  logical, intent(in) :: on_host
  integer :: i
  !$acc serial copyin(x) copyout(position) private(i) self(on_host)
  position = 0
  i = 1
  do while (i <= n)
    if (x(i) < 0.0) then
      position = i
      exit
    end if
    i = i + 1
  end do
  !$acc end serial
end subroutine

subroutine normalise(a, b)
  implicit none
  real, intent(in) :: a(:, :)
  real, intent(out) :: b(:, :)
  !$acc kernels copyin(a) copyout(b) num_gangs(64) vector_length(32)
  b = a / maxval(abs(a))
  where (b < 0.0)
    b = 0.0
  elsewhere
    b = sqrt(b)
  end where
  !$acc end kernels
end subroutine

subroutine running_sum(n, x)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: x(n)
  integer :: i
  !$acc data copy(x)
  !$acc kernels loop default(present)
  do i = 1, n
    x(i) = abs(x(i))
  end do
  !$acc serial loop present(x)
  do i = 2, n
    x(i) = x(i) + x(i - 1)
  end do
  !$acc end data
end subroutine
