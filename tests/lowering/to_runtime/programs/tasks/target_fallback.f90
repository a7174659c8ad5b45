! Without a device the region runs on the host: mapped variables are the originals, and the others are copies.
program target_fallback
  use omp_lib
  implicit none
  type pair
    integer :: a
    real(8) :: b(2)
  end type
  integer :: row(6), scalar, result, threads
  real(8) :: factor
  integer, allocatable :: heap(:)
  character(4) :: word
  type(pair) :: both

  row = 1; scalar = 5; factor = 1.5; heap = [1, 2, 3]; word = 'abcd'; both = pair(1, [2, 3])
  threads = omp_get_max_threads()
  !$omp target map(tofrom: row(2:4), heap, word, both%b) map(from: result)
  row(2:4) = scalar * threads
  heap(2) = int(factor * 4)
  word(2:2) = '!'
  both%b(2) = factor
  scalar = 0
  result = merge(1, 0, omp_is_initial_device())
  !$omp end target
  !$omp target if(scalar < 0) map(tofrom: result)
  result = result + 10
  !$omp end target
  print *, row, scalar, result, heap, word, both
end program
