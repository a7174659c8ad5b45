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

subroutine in_namelist()
  real :: a(10)
  namelist /nl/ a
  do i=1,10
    !$omp target map(a)
    a(1)=1
    !$omp end target
    write(*,nml=nl)
  end do
end

subroutine on_many_devices()
  real :: a(10)
  do i=1,10
    !$omp target map(a) device(i)
    a(1)=1+a(1)
    !$omp end target
  end do
end

subroutine is_volatile()
  real, volatile :: a(10)
  do i=1,10
    !$omp target map(a)
    a(1)=1+a(1)
    !$omp end target
  end do
end

subroutine copied_on_host()
  real :: a(10), b(10)
  do i=1,10
    !$omp target map(a)
    a(1)=a(1)+1
    !$omp end target
    !$omp parallel firstprivate(a)
    b(1)=a(1)
    !$omp end parallel
  end do
end

subroutine cray_pointer()
  real :: a(10), b(10)
  pointer (ip, b)
  ip = loc(a)
  do i=1,10
    !$omp target map(a)
    a(1)=a(1)+1
    !$omp end target
    b(1)=0
  end do
end

subroutine many_threads(a)
  real :: a(10)
  !$omp parallel
  do i=1,10
    !$omp target map(a)
    a(1)=a(1)+1
    !$omp end target
    !$omp barrier
  end do
  !$omp end parallel
end

subroutine assigned_by_runtime(a,b)
  real :: a(:)
  real, allocatable :: b(:)
  do i=1,10
    !$omp target map(a)
    a(1)=a(1)+1
    !$omp end target
    b = a
  end do
end

subroutine printed_before_exit(err)
  real :: a(10)
  do i=1,10
    !$omp target map(a)
    a(1)=a(1)+1
    !$omp end target
    if (err < 1) then
      print *, a
      exit
    end if
  end do
end

subroutine converges()
  real :: a(10), err
  real, allocatable :: b(:)
  allocate(b(5))
  do i=1,10
    ! Hint: `a` and `b` are
    !$omp target map(a,err,b)
    a(1)=a(1)+b(1); err=a(1)
    !$omp end target
    if (err < 1) exit
    if (err > 9) stop
  end do
  print *, a, b
end

subroutine renamed()
  real, allocatable :: old(:), new(:)
  real, pointer :: p(:), q(:), t(:)
  allocate(old(5), p(10), q(20))
  !$omp target enter data map(to: old, p)
  call move_alloc(old, new)
  t => p; p => q; q => t
  !$omp target data map(new, q)
  !$omp end target data
end
