! With unified shared memory, each declare-target variable is reached through a pointer.
module unified
  implicit none
  !$omp requires unified_shared_memory
  integer :: copied(4) = [1, 2, 3, 4], linked = 5
  !$omp declare target to(copied) link(linked)
end module

program shared_memory
  use unified
  implicit none
  integer, allocatable, save :: heap(:)

  heap = [6, 7]
  !$omp target map(tofrom: copied, linked, heap)
  copied(1) = linked + heap(2)
  !$omp end target
  print *, copied
end program
