! Records, whole and by their members at any depth.
program records
  implicit none
  type inner
    integer :: count = 11
    real(8) :: weights(3) = [1, 2, 3]
    integer, allocatable :: items(:)
  end type
  type outer
    integer :: head = 21, row(6) = [31, 32, 33, 34, 35, 36]
    type(inner) :: nested
    integer(2) :: tail = 41
    real, pointer :: aimed(:) => null()
  end type
  type(outer), save :: one, many(3)
  type(inner), allocatable, save :: boxed

  one%nested%items = [51, 52, 53]
  allocate (one%aimed(4), source=6.0)
  boxed = one%nested
  !$omp target map(tofrom: one%row(2:4))
  one%row(2) = 1
  !$omp end target
  !$omp target map(to: one%tail, one%head) map(from: one%row(3:5))
  one%row(3) = one%head + one%tail
  !$omp end target
  !$omp target map(tofrom: one%nested%weights(2:3), one%nested%count)
  one%nested%count = int(one%nested%weights(2))
  !$omp end target
  !$omp target map(tofrom: one%nested%items(2:3), one%head)
  one%head = one%nested%items(2)
  !$omp end target
  !$omp target enter data map(to: one%aimed)
  !$omp target enter data map(to: one, one%aimed(2:3))
  !$omp target enter data map(to: many(2:3))
  !$omp target update to(one%row, one%tail)
  !$omp target enter data map(to: boxed%items, boxed%count)
  print *, one%head, one%row, one%nested%count
end program
