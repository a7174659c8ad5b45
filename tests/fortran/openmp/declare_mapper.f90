! Mapping a derived type: through a default mapper, through a named one, and member by member.
module series_type
  implicit none
  type :: series
    integer :: length
    real :: bounds(2)
    real, allocatable :: values(:)
  end type
  !$omp declare mapper(series :: s) map(s, s%values)
  !$omp declare mapper(header : series :: s) map(s%length, s%bounds)
end module

program declare_mapper
  use series_type
  implicit none
  type(series) :: wave
  real, pointer :: window(:)
  real :: width
  integer :: i

  wave%length = 100
  wave%bounds = [-1.0, 1.0]
  allocate (wave%values(wave%length), window(10))

  !$omp target map(tofrom: wave)
  do i = 1, wave%length
    wave%values(i) = sin(0.1 * i)
  end do
  !$omp end target

  !$omp target map(mapper(header), to: wave) map(from: width)
  width = (wave%bounds(2) - wave%bounds(1)) / wave%length
  !$omp end target

  !$omp target map(to: wave%values(1:10)) map(close, from: window)
  do i = 1, 10
    window(i) = width * wave%values(i)
  end do
  !$omp end target

  print *, window
  deallocate (wave%values, window)
end program
