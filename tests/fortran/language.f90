! Fortran without directives, for the tests of the host dialects. Each part is compiled on its own.

subroutine s(a, b, n, l)
  character(*) :: a
  character(10) :: b, t
  logical l
  t = a // 'xy'
  b(2:n) = trim(t)
  l = a == b
  n = len_trim(a) + index(a, 'x') + ichar(b(1:1))
end

! -----

function f(a, n) result(r)
  character(n) :: r
  character(*) :: a(:)
  character(:), allocatable :: d
  d = a(1)
  r = adjustl(d) // achar(n)
end

! -----

program p
  integer :: i, a(3), ios
  real :: x
  character(8) :: c
  read(*, *, iostat=ios) i, x
  open(10, file='a.txt')
  write(10, '(i4,f8.2)') i, x
  write(c, *) i
  print *, 'hi', a, (a(i), i=1,2)
  close(10)
  if (ios /= 0) stop 1
end

! -----

subroutine s(a, m, x, k)
  real :: a(:,:), x
  logical :: m(4,4)
  integer :: k(2)
  x = sum(a) + product(a, mask=m) + maxval(a) - minval(a(1,:))
  k = maxloc(a)
  k(1) = count(m)
  if (any(m) .or. all(m)) k = minloc(a)
end

! -----

subroutine s(a, b, c, v)
  real(8) :: a(3,3), b(3,3), c(3,3), v(3)
  c = matmul(transpose(a), b)
  v(1) = dot_product(v, a(:,1))
  v = cshift(v, 1) + sum(a, dim=1)
  a = reshape(b, [3,3])
  v = eoshift(v, 1)
end

! -----

subroutine s(a, b)
  real :: a(10), b(10)
  where (a > 0)
    b = sqrt(a)
  elsewhere (a < -1)
    b = 0
  elsewhere
    b = -a
  end where
end

! -----

subroutine s(a, v, n)
  integer :: a(n,n), v(3)
  forall (i=1:n, j=1:n:2, i /= j) a(i,j) = a(j,i)
  a(v, 1) = 3
end

! -----

subroutine s(i, c, x)
  character(2) :: c
  select case(i)
  case(1); x = 1
  case(2:5, 9); x = 2
  case(:0); x = 3
  case default; x = 4
  end select
  select case(c)
  case('a'); i = 1
  end select
  goto (10, 20) i
10 x = x + 1
20 if (x) 30, 40, 30
30 i = 2
40 end

! -----

subroutine s(a, k)
  real :: a(..)
  k = rank(a) + size(a)
  select rank(a)
  rank(0); a = 1
  rank(2); a(1,1) = 2
  rank default; k = 0
  end select
end

! -----

subroutine s(z, w, x, za)
  complex :: z, za(4)
  complex(8) :: w
  z = cmplx(x, 2.0) * conjg(z) / (z - 1)
  w = exp(w) + z ** 2 - (0, 1)
  x = abs(z) + aimag(z) + real(w) + z%re
  if (z == w) za%im = -x
  z = -z
end

! -----

subroutine s(p, t, q, l)
  real, pointer :: p(:), q(:,:), r
  real, target :: t(12)
  logical :: l
  p => t(2:8:2)
  q(1:3, 0:3) => t
  p(0:) => t
  r => t(3)
  l = associated(p, t) .and. associated(r)
  r = q(1,1)
  nullify(p)
end

! -----

subroutine s(g, x)
  interface
    real function f(x)
      real, intent(in) :: x
    end
  end interface
  procedure(f), pointer :: p
  procedure(f) :: g
  external h, e
  p => g
  x = p(x) + g(x)
  if (associated(p)) p => f
  call e(h)
  p => null()
end

! -----

subroutine s(a, n)
  real, allocatable :: a(:,:), b(:), c(:)
  integer, allocatable :: i
  allocate(a(n, 0:n), b(n), stat=k)
  i = 3
  b = [1.0, 2.0, real(n)]
  call move_alloc(b, c)
  if (allocated(a)) deallocate(a)
end

! -----

subroutine s(a, b, c, v)
  integer, optional :: a, b(:)
  character(*), optional :: c
  integer, value :: v
  interface
    subroutine t(x, y)
      integer, optional :: x, y(*)
    end
  end interface
  if (present(a)) a = v
  if (present(c)) c = 'a'
  call t(y=b)
  call t(v + 1)
end

! -----

subroutine s(a, n)
  real :: a(n)
  character(4) :: c
  call in(2)
  call e(in)
contains
  subroutine in(k)
    a(k) = n
    c = 'x'
  end
end

! -----

subroutine s(a, n, x)
  real(8) :: a(n, *), x
  do j = 1, n
    do i = n, 1, -2
      a(i,j) = a(i,j) * x + i
    end do
  end do
  do while (x < 10)
    x = x * 2
    if (x > 5) exit
  end do
  do concurrent (i=1:n, j=1:2) local(x)
    x = i
    a(i,j) = x
  end do
end

! -----

subroutine s(i, k, x, d, l, m)
  integer(8) :: k
  integer(2) :: h
  real(8) :: d
  logical :: l
  logical(1) :: m
  i = mod(i, 3) + modulo(i, 4) + iand(i, 5) + ishft(i, 2) + abs(i) + max(i, 2) + nint(x) + floor(d)
  k = i ** 2 + int(d, 8) + popcnt(k) + ieor(k, 1_8)
  h = k / 2
  x = sin(x) + cos(x) ** 2.5 + log(x) + atan2(x, 1.0) + sign(x, -1.0) + (x + 1) + min(x, 0.0)
  d = dble(x) / tanh(d) + d ** i
  l = (l .neqv. m) .or. .not. btest(i, 1)
end

! -----

module m
  integer :: g = 3, arr(3) = [1,2,3]
  real, parameter :: tab(2,2) = 1.5
  character(3) :: c = 'abc'
  complex :: z = (1, 2)
  logical :: l = .true.
  real, pointer :: p(:) => null()
end
subroutine s(i)
  use m
  common /blk/ a, b(4)
  integer, save :: cnt
  real :: e(2)
  integer :: f
  equivalence (e(2), f)
  cnt = cnt + g + arr(i) + f
  a = tab(i, 1) + b(2) + p(1)
end

! -----

module m
contains
  elemental real function f(x, i)
    intent(in) x, i
    f = x * i
  end
  function g(n) result(r)
    real :: r(n)
    r = 1
  end
  subroutine s(a, n)
    real :: a(:)
    a = f(a, n) + g(n) + [(real(i), i=1,n)]
    associate (b => a(2:) * 2)
      a(1) = b(1)
    end associate
    call e(a(::2))
  end
end

! -----

subroutine s(u, k)
  class(*), allocatable :: u
  class(*), pointer :: p(:)
  allocate(u, source=k)
  select type(u)
  type is (integer)
    k = u
  type is (character(*))
    k = len(u)
  end select
  nullify(p)
  deallocate(u)
end

! -----

module m
  type b
    integer :: i
  contains
    procedure :: f
  end type
  type, extends(b) :: c
    real :: r
  end type
contains
  integer function f(t)
    class(b) :: t
    f = t%i
  end
  subroutine s(t, k)
    class(b) :: t
    k = t%f()
    select type(t)
    type is (c)
      t%r = 1
    class is (b)
      t%i = 2
    class default
      k = 0
    end select
  end
end

! -----

subroutine move(p, dt)
  type pt
    sequence
    real :: x(2), v(2)
    integer :: id
  end type
  type(pt) :: p(10)
  p(3)%x = p(3)%x + dt * p(3)%v
  p%id = 0
end
