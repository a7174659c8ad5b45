! Data-sharing clauses on every kind of variable, and mappers on arrays and descriptors.
module kinds
  type t
    real :: x
    real, allocatable :: v(:)
  end type
  type pr
    integer :: a, b
  end type
  !$omp declare mapper(mm : t :: z) map(z%x, z%v)
  integer :: tp
  !$omp threadprivate(tp)
  real, allocatable :: ga(:)
contains
subroutine every_kind(n, a, o, cs)
  integer :: n, i, k
  real :: a(:)
  real, optional :: o
  real, allocatable :: sc, al(:)
  real, pointer :: ps
  character(len=n) :: cs(3)
  character(:), allocatable :: ca
  complex :: z
  logical :: l
  type(t) :: tt, ta(3)
  type(t), allocatable :: tal(:), ts
  type(t), pointer :: tptr
  type(pr) :: q
  !$omp parallel do lastprivate(sc, al, ps, z, l, tt, ca, q) firstprivate(o, cs, ga)
  do i = 1, n
    sc = i; al = a; z = i; l = .true.; ca = 'x'; q%a = i
  end do
  !$omp parallel sections lastprivate(sc, al, q, z)
  !$omp section
  sc = 1
  !$omp end parallel sections
  !$omp parallel do simd lastprivate(sc, al, q) private(ca) firstprivate(k)
  do i = 1, n
    sc = k
  end do
  !$omp parallel copyin(tp) firstprivate(a, ta) reduction(+:al, sc, ps)
  !$omp single
  k = 1
  !$omp end single copyprivate(tp)
  !$omp workshare
  a = a + 1
  !$omp end workshare
  !$omp do firstprivate(k) lastprivate(k)
  do i = 1, n
    k = k + 1
  end do
  !$omp end parallel
  !$omp target map(mapper(mm), tofrom: tt, ta, tal, ts)
  tt%x = 1
  !$omp end target
  !$omp target map(tt%x)
  tt%x = 1
  tptr%x = 2
  !$omp end target
  !$omp target enter data map(to: tal, ta(1:2), tt%v)
  !$omp teams distribute parallel do simd firstprivate(n) reduction(+:k) private(al) schedule(static, n) num_threads(n)
  do i = 1, n
    k = k + n
  end do
  !$omp teams loop reduction(+:k)
  do i = 1, n
    k = k + n
  end do
  !$omp parallel default(firstprivate)
  !$omp task
  k = k + size(al)
  !$omp end task
  block
    integer :: w(k)
    w = k
  end block
  !$omp end parallel
  !$omp parallel do ordered private(k)
  do i = 1, n
    do k = 1, 3
      a(k) = 1
    end do
    !$omp ordered
    print *, i, k
    !$omp end ordered
  end do
  !$omp parallel do linear(i)
  do i = 1, n
    a(i) = 1
  end do
  !$omp simd
  do i = 1, n
    a(i) = 1
  end do
  !$omp parallel do simd linear(k)
  do i = 1, n
    a(i) = k
  end do
end subroutine
subroutine own_reductions(n)
  type(pr) :: q
  integer :: i, n, u, v
  common /b/ u, v
  !$omp declare reduction(plus : pr : omp_out = pr(omp_out%a + omp_in%a, 0)) initializer(omp_priv = pr(0, 0))
  !$omp declare reduction(big : integer : omp_out = max(omp_out, omp_in)) initializer(omp_priv = 0)
  !$omp parallel do reduction(plus:q) reduction(big:n) private(u)
  do i = 1, 10
    q%a = q%a + v
    u = 1
  end do
end subroutine
end module
