program descriptors
  type cell
    real :: weights(30)
    real(8), allocatable :: values(:)
    integer :: flags(70)
  end type
  type point
    real :: near(33), far(44), unused(55)
  end type
  !$omp declare mapper(ends: point :: p) map(to: p%near) map(tofrom: p%far)
  real, allocatable :: field(:, :)
  real, target :: store(90)
  real, pointer :: view(:)
  character(20) :: words(7)
  type(cell) :: one
  type(point) :: single, several(3)
  allocate(field(0:9, 12), one%values(25))
  view => store
  field = 1
  !$omp target map(tofrom: field(:, 2:5)) map(to: words)
  field(1, 3) = len_trim(words(1))
  !$omp end target
  !$omp target enter data map(to: field, store)
  !$omp target
  field(1, 3) = view(1)
  !$omp end target
  !$omp target update from(field(:, 3:9))
  !$omp target exit data map(from: field) map(release: store)
  !$omp target map(to: one%weights) map(from: one%flags(1:50))
  one%flags(1) = one%weights(1)
  !$omp end target
  !$omp target map(tofrom: one%values)
  one%values(1) = 1
  !$omp end target
  !$omp target map(mapper(ends), tofrom: single)
  single%far(1) = single%near(1)
  !$omp end target
  !$omp target enter data map(mapper(ends), to: single)
  !$omp target map(tofrom: single%far)
  single%far(1) = 1
  !$omp end target
  !$omp target exit data map(mapper(ends), from: single)
  !$omp target data map(mapper(ends), from: several)
  !$omp end target data
  !$omp target data map(to: one%values)
  !$omp target
  one%values(2) = 1
  !$omp end target
  !$omp end target data
  !$omp target
  one%values(2) = one%weights(1)
  !$omp end target
  !$omp target enter data map(mapper(ends), to: single)
  !$omp target enter data map(always, mapper(ends), to: single)
  !$omp target exit data map(mapper(ends), delete: single)
  !$omp target exit data map(mapper(ends), from: single)
end program
