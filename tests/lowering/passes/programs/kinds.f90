! Private copies of each kind of variable. What is printed does not depend on how threads interleave.
module tracked_type
  implicit none
  integer :: finalized = 0
  type :: tracked
    integer :: id = 7
    integer, allocatable :: items(:)
  contains
    final :: finish
  end type
contains
  subroutine finish(self)
    type(tracked), intent(inout) :: self
    !$omp atomic
    finalized = finalized + 1
  end subroutine

  subroutine dummies(text, row)
    character(*) :: text
    integer :: row(-1:)
    integer :: total
    total = 0
    !$omp parallel firstprivate(text, row) reduction(+: total)
    total = total + len_trim(text) + sum(row) + lbound(row, 1)
    text = "x"
    row = 0
    !$omp end parallel
    print *, text, row, total
  end subroutine
end module

program kinds
  use tracked_type
  implicit none
  integer :: seed, scratch, total, fixed(3)
  integer, allocatable :: heap(:), absent(:)
  integer, pointer :: alias
  integer, target :: aimed
  character(9) :: word
  type(tracked) :: record

  seed = 5; scratch = -1; total = 0; fixed = [1, 2, 3]; heap = [10, 20]; aimed = 4; word = "private"
  alias => aimed
  record%id = 1
  record%items = [100, 200]

  !$omp parallel firstprivate(seed, fixed, heap, alias, word) private(scratch, absent) reduction(+: total)
  scratch = seed + sum(fixed) + sum(heap) + alias + len_trim(word)
  if (allocated(absent)) scratch = 0
  allocate (absent(2))
  seed = 0; fixed = 0; heap = 0; word = ""
  nullify (alias)
  total = total + scratch
  !$omp end parallel
  print *, seed, scratch, fixed, heap, alias, word, allocated(absent), total

  !$omp parallel private(record) reduction(+: total)
  total = total + record%id
  !$omp end parallel
  !$omp parallel firstprivate(record) reduction(+: total)
  total = total + sum(record%items)
  record%items = 0
  !$omp end parallel
  print *, record%id, record%items, total, finalized

  call dummies(word, fixed)
end program
