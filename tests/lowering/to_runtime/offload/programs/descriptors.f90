! Allocatables, pointers and assumed shapes: the descriptor is a record, and the data is attached to it.
program descriptors
  implicit none
  integer, allocatable, save :: heap(:), grid(:, :), never(:), boxed
  real(8), pointer, save :: view(:, :, :)
  character(:), allocatable, save :: text
  integer, save :: i

  heap = [(i, i = 1, 9)]; boxed = 4; text = 'deferred'
  allocate (grid(-1:2, 3:7), view(2, 3, 4))
  grid = reshape([(i, i = 21, 40)], [4, 5]); view = reshape([(i, i = 41, 64)], [2, 3, 4])
  !$omp target map(tofrom: heap, boxed) map(to: never, text)
  heap(1) = boxed + len(text)
  !$omp end target
  !$omp target map(tofrom: heap(4:6), grid(:, 4:5)) map(close, from: view(:, 2:3, 3))
  grid(0, 4) = heap(5)
  !$omp end target
  !$omp target enter data map(to: grid(0:1, 6))
  !$omp target update from(grid) to(heap(2:3))
  !$omp target exit data map(delete: grid) map(release: view)
  call assumed(grid)
  print *, heap, grid
contains
  subroutine assumed(part, absent)
    integer :: part(:, :)
    integer, optional :: absent(:)
    !$omp target data map(tofrom: part(:, 2:3))
    part(1, 2) = 17
    !$omp end target data
    !$omp target enter data map(to: absent) if(present(absent))
  end subroutine
end program
