! Scalars, arrays of each rank and their sections, text and a common block, under each map type.
program arrays
  implicit none
  integer, save :: line(10), plane(4, 0:5), cube(2, 3, 4), i, first, second(3)
  integer(1), save :: tiny = 3
  real(8), save :: double = 2.5
  complex, save :: small = (1, 2)
  complex(8), save :: large = (3, 4)
  logical, save :: flag = .true.
  character(5), save :: word = 'hello', words(3) = ['first', 'other', 'third']
  integer :: shared_first, shared_last, shared_second(3)
  common /block/ shared_first, shared_last /other/ shared_second

  line = [(i, i = 1, 10)]; plane = reshape([(i, i = 101, 124)], shape(plane)); i = 0
  cube = reshape(plane + 100, shape(cube)); first = 4; second = 5; shared_first = 6; shared_last = 1
  shared_second = [7, 8, 9]
  !$omp target
  line(1) = tiny + int(double) + int(small) + int(large) + merge(1, 0, flag) + plane(1, 0)
  !$omp end target
  !$omp target map(to: line(3:7), word) map(from: plane(:, 2:4)) map(alloc: cube(:, 2:3, 4)) map(tofrom: words(2:3))
  plane(1, 2) = line(3)
  !$omp end target
  !$omp target map(always, close, tofrom: first) map(present, to: second(first - 2:)) map(ompx_hold, from: line(4))
  first = 2
  !$omp end target
  !$omp target map(tofrom: /block/)
  shared_first = shared_last + 1
  !$omp end target
  !$omp target enter data map(to: shared_second(2:3), shared_last)
  !$omp target update from(/other/)
  !$omp target
  !$omp end target
  call dummies(plane, line, 4, word)
  print *, line, plane, first, shared_first
contains
  subroutine dummies(sized, assumed, n, text)
    integer :: n, sized(n, 2:n), assumed(*)
    character(*) :: text
    !$omp target map(tofrom: sized(:, 3:n), assumed(2:n), text)
    sized(1, 3) = assumed(2) + len(text)
    !$omp end target
  end subroutine
end program
