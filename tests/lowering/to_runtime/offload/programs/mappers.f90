! Mappers that are declared, that use each other, and that flang makes for allocatable components.
module shapes
  implicit none
  type series
    integer :: length = 3
    real :: range(2) = [-1, 1]
    real, allocatable :: values(:)
  end type
  type chart
    integer :: title = 9
    type(series) :: curve
  end type
  type bag
    integer :: weight = 5
    integer, allocatable :: items(:)
  end type
  !$omp declare mapper(series :: s) map(s, s%values(1:s%length))
  !$omp declare mapper(header : series :: s) map(to: s%length, s%range)
  !$omp declare mapper(refreshed : series :: s) map(s, s%values)
  !$omp declare mapper(chart :: c) map(c%title) map(mapper(header), tofrom: c%curve)
end module

program mappers
  use shapes
  implicit none
  type(series), save :: wave, waves(3)
  type(chart), save :: page
  type(bag), save :: held
  type(series), allocatable, save :: boxed

  wave%values = [1, 2, 3, 4]; waves = wave; page%curve = wave; held%items = [7, 8]; boxed = wave
  !$omp target map(tofrom: wave)
  wave%values(1) = 10
  !$omp end target
  !$omp target enter data map(mapper(header), to: wave) map(to: page)
  !$omp target data map(from: waves(2:3)) map(to: boxed)
  !$omp target
  held%items(1) = held%weight
  !$omp end target
  !$omp end target data
  !$omp target exit data map(mapper(refreshed), delete: wave)
  print *, wave%values, held%items
end program
