! Flang maps the allocatable components that a target region uses, and the descriptor of each array.
subroutine components(c, a, d)
  type inner
    sequence
    integer :: n
    real, allocatable :: v(:)
  end type
  type cell
    sequence
    real, allocatable :: w(:)
    type(inner) :: in
  end type
  type(cell) :: c
  real :: a(:)
  real, allocatable :: d(:)
  !$omp target
  c%w(1) = c%in%v(2)
  !$omp end target
  !$omp target map(from: a) map(alloc: d)
  a(1) = d(1)
  !$omp end target
end
