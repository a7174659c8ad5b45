! Private copies that need set-up and clean-up: allocatables, pointers, strings and automatic arrays.
subroutine smooth_columns(field, kernel)
  implicit none
  real, intent(inout), target :: field(:, :)
  real, allocatable, intent(inout) :: kernel(:)
  real, allocatable :: scratch(:)
  real, pointer :: column(:)
  integer :: j
  allocate (scratch(size(field, 1)))
  !$omp parallel private(scratch, column) firstprivate(kernel)
  kernel = kernel / sum(kernel)
  !$omp do
  do j = 1, size(field, 2)
    column => field(:, j)
    scratch = kernel(1) * cshift(column, -1) + kernel(2) * column + kernel(3) * cshift(column, 1)
    column = scratch
  end do
  !$omp end parallel
  deallocate (scratch)
end subroutine

subroutine make_names(n, prefix, names, newest)
  implicit none
  integer, intent(in) :: n
  character(len=*), intent(in) :: prefix
  character(len=32), intent(out) :: names(n), newest
  character(len=len(prefix)) :: stem
  character(len=8) :: digits
  integer :: i
  stem = adjustl(prefix)
  !$omp parallel do firstprivate(stem) private(digits) lastprivate(newest)
  do i = 1, n
    write (digits, '(i0)') i
    newest = trim(stem) // '_' // digits
    names(i) = newest
  end do
end subroutine

subroutine powers(n, base, table, offset)
  use omp_lib, only: omp_default_mem_alloc
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: base(n)
  real(8), intent(out) :: table(n, 8)
  real(8), allocatable, intent(inout) :: offset
  real(8) :: work(n)
  integer :: i, p
  !$omp parallel default(none) shared(n, base, table, offset) private(work) &
  !$omp& allocate(omp_default_mem_alloc: work)
  !$omp do firstprivate(offset) lastprivate(offset)
  do p = 1, 8
    work = base**p + offset
    do i = 1, n
      table(i, p) = work(i)
    end do
  end do
  !$omp end parallel
end subroutine

subroutine describe(item)
  implicit none
  class(*), intent(in) :: item
  select type (item)
  type is (integer)
    !$omp critical (output)
    print *, 'integer', item
    !$omp end critical (output)
  class default
    error stop 'unsupported item'
  end select
end subroutine
