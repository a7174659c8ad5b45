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
  print *, scratch, total, heap
end program
