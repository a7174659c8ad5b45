! Valid programs that come close to what the lints look for.
subroutine queues(n, a, b, q, p)
  integer :: n, q, i
  real :: a(n), b(n), t
  real, pointer :: p(:)
  !$acc parallel loop copy(a) copyin(b) private(t) async(q) device_type(nvidia) async(2)
  do i = 1, n
    a(i) = b(i)
  end do
  !$acc kernels copyout(a) device_type(radeon) async(3)
  a = 0
  !$acc end kernels
  !$acc data create(a) present(b) attach(p) async(q + 1)
  !$acc serial async(1) firstprivate(t) reduction(+:n) no_create(b)
  a(1) = t
  !$acc end serial
  !$acc end data
  !$acc enter data copyin(a) create(b) attach(p) async(q)
  !$acc update self(a) device(b) async
  !$acc update self(a) device_type(nvidia) async(3)
  !$acc exit data copyout(a) delete(b) detach(p) async(4)
  !$acc exit data copyout(a) async
  !$acc wait
end subroutine

subroutine early_exits(n, a)
  integer :: n, i, j
  real :: a(n), local(4)
  !$acc declare copy(a) create(local)
  if (n < 0) return
  !$acc data copy(n)
  do i = 1, n
    if (a(i) < 0) exit
    if (a(i) > 9) stop
  end do
  !$acc end data
  !$acc parallel loop copy(n)
  do i = 1, n
    if (a(i) < 0) cycle
    do j = 1, n
      if (j > i) exit
    end do
  end do
  !$acc loop
  do i = 1, n
    if (a(i) > 0) return
  end do
  !$acc parallel
  !$acc end parallel
  !$acc data copy(n)
  !$acc end data
  !$acc kernels loop
  do concurrent (i = 1:n, j = 1:n)
    a(i) = j
  end do
end subroutine

subroutine every_operator(n, a)
  integer :: n, i, lo, hi, all_bits, any_bits, odd_bits, prod
  real :: a(n), flo, fhi, sums(3), part(10)
  real, allocatable :: totals(:)
  complex :: z
  logical :: every, some, same, differ
  !$acc parallel loop reduction(min:lo, flo) reduction(max:hi, fhi) reduction(iand:all_bits) reduction(ior:any_bits) &
  !$acc reduction(ieor:odd_bits) reduction(*:prod) reduction(+:z, sums, totals) reduction(.and.:every) &
  !$acc reduction(.or.:some) reduction(.eqv.:same) reduction(.neqv.:differ) private(part(2:5), a(1:n))
  do i = 1, n
    lo = min(lo, i)
  end do
  !$acc parallel firstprivate(part(2:5), totals, a) copy(lo) reduction(+:lo)
  lo = lo + part(2)
  !$acc end parallel
end subroutine

program main
  real :: field(10)
  !$acc declare create(field)
  field = 0
  stop
end program
