subroutine sizes(a, b, n)
  type pair
    real :: left(10), right(20)
  end type
  integer :: n, i
  real :: a(n, 4), b(:), total, private_copy(3), kept(7)
  real, allocatable :: q(:)
  type(pair) :: both
  ! Row: kept | nothing | 28
  ! Row: kept | nothing | 28
  !$acc declare create(kept)
  allocate(q(50))
  q = 0
  ! Row: q | to device | 200
  ! Row: both%left(2:5) | to device | 16
  !$acc enter data copyin(q, both%left(2:5))
  ! Row: a(:,2:3) | both ways | 8*n
  ! Row: q(1:n) | nothing | 4*n
  ! Row: both%right | to device | 80
  ! Row: private_copy | to device | 12
  ! Row: total | both ways | 4
  ! Row: b | both ways | 4*size(b)
  ! Row: kept | nothing | 28
  ! Row: n | nothing | 4
  !$acc parallel loop copy(a(:, 2:3), q(1:n)) copyin(both%right) firstprivate(private_copy) reduction(+:total)
  do i = 1, n
    total = total + a(i, 2) + b(i) + q(i) + private_copy(1) + kept(1)
  end do
  ! Row: q(2:11) | from device | 40
  !$acc update self(q(2:11))
  ! Row: q | from device | 200
  ! Row: both%left(2:5) | nothing | 16
  !$acc exit data copyout(q) delete(both%left(2:5))
end

subroutine loops(a, b, c, n)
  integer :: n, i, step
  real :: a(n), b(n), c(n)
  do step = 1, 10
    ! Hint: `a` and `b` are
    !$acc parallel loop copy(a) copyin(b, c)
    do i = 1, n
      a(i) = a(i) + b(i) + c(i)
    end do
    c(1) = 0
  end do
end

subroutine zeroed()
  real :: a(10)
  do k=1,10
  !$acc serial copyout(zero:a)
  a(1)=a(1)+1
  !$acc end serial
  end do
end

subroutine device_address()
  real :: a(10)
  do k=1,10
  !$acc data copyin(a)
  !$acc host_data use_device(a)
  call ext(a)
  !$acc end host_data
  !$acc end data
  end do
end

subroutine on_many_devices()
  real :: a(10)
  do k=1,10
  !$acc set device_num(k)
  !$acc serial copy(a)
  a(1)=a(1)+1
  !$acc end serial
  end do
end
