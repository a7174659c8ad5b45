! Declare-target variables, which are no parameters of a kernel.
module resident
  implicit none
  integer :: copied(4) = [1, 2, 3, 4], entered = 5, linked(3) = [6, 7, 8]
  integer, allocatable :: heap(:), linked_heap(:)
  !$omp declare target to(copied, heap) link(linked, linked_heap)
  !$omp declare target enter(entered)
end module

program globals
  use resident
  implicit none

  heap = [11, 12]; linked_heap = [13, 14, 15]
  !$omp target map(tofrom: copied, entered, linked)
  copied(2) = entered + linked(2)
  !$omp end target
  !$omp target enter data map(to: heap, linked_heap, linked)
  !$omp target map(always, tofrom: heap)
  heap(1) = linked(3)
  !$omp end target
  !$omp target update from(heap, copied)
  !$omp target data map(tofrom: heap)
  !$omp end target data
  print *, copied, heap
end program
