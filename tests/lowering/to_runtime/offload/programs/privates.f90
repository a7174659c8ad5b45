! Privatizers that read their original have it mapped.
! Flags: -mmlir --enable-delayed-privatization-staging
program privates
  implicit none
  integer, save :: scratch = 1, seed = 2, copied(3) = [3, 4, 5], total = 0
  integer, allocatable, save :: heap(:), shaped(:)

  heap = [6, 7]; shaped = [8, 9, 10]
  !$omp target private(scratch, shaped) firstprivate(seed, copied, heap) map(from: total)
  scratch = seed + copied(2) + heap(2)
  total = scratch + size(shaped)
  heap(1) = 0
  !$omp end target
  call later
  print *, scratch, total, heap
contains
  subroutine later
    integer, allocatable :: own(:)
    own = [11, 12]
    !$omp target firstprivate(own) private(scratch) map(tofrom: total) nowait
    scratch = own(1)
    total = total + 100 * scratch
    !$omp end target
    !$omp taskwait
  end subroutine
end program
