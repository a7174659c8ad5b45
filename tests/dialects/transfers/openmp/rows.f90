subroutine sizes(a, b, text, n, m)
  integer :: n, m
  real(8) :: a(n, m)
  real :: b(:)
  character(*) :: text
  integer, pointer :: p(:)
  real, allocatable :: q(:)
  allocate(p(3:7), q(n))
  ! Row: a(:,2:m) | to device | 8*m*n - 8*n
  ! Row: b | to device | 4*size(b)
  ! Row: p | to device | 20
  ! Row: q(1:n/2) | to device | 4*(n / 2)
  ! Row: text | to device | len(text)
  !$omp target enter data map(to: a(:, 2:m), b, p, q(1:n / 2), text)
  ! Row: b(2:n) | nothing | 4*n - 4
  ! Row: a(:,3:m) | nothing | 8*m*n - 16*n
  ! Row: a(:,1) | from device | 8*n
  !$omp target data map(b(2:n), a(:, 3:m))
  !$omp end target data
  !$omp target data map(from: a(:, 1))
  !$omp end target data
  deallocate(p)
  allocate(p(9))
  ! Row: p | both ways | 36
  !$omp target data map(p)
  !$omp end target data
end

subroutine loops(a, b, n)
  integer :: n, i
  real :: a(n), b(:), c(9), d(9)
  real, target :: t(9)
  real, pointer :: p(:)
  do i = 1, n
    ! Hint: `a` and `b` are
    !$omp target map(a) map(to: b)
    a(1) = a(1) + b(1)
    !$omp end target
  end do
  do while (n > 0)
    ! Hint: `c` is
    !$omp target map(c, d)
    c(1) = d(1)
    !$omp end target
    d(1) = 2
    call report(n)
  end do
  do i = 1, n
    !$omp target map(a(i:i)) map(to: c) map(always, to: d)
    c(1) = c(1) + d(1)
    a(i) = c(1)
    !$omp end target
  end do
  p => t
  do i = 1, n
    !$omp target map(t, c, d)
    t(1) = c(1) + d(1)
    !$omp end target
    p(1) = 0
    print *, c
    !$omp target update to(d)
  end do
  !$omp target data map(c)
  do i = 1, n
    !$omp target map(c, a)
    c(1) = a(1)
    !$omp end target
    call report(n)
  end do
  !$omp end target data
end
