! Private copies in a region that runs on the host.
! Flags: -mmlir --enable-delayed-privatization-staging
program target_private
  use omp_lib
  implicit none
  integer :: scratch, copied(3), results(3), threads
  integer, allocatable :: heap(:), shaped(:)

  scratch = 1; copied = [1, 2, 3]; heap = [4, 5]; shaped = [7, 7, 7]; threads = omp_get_max_threads()
  !$omp target private(scratch, shaped) firstprivate(copied, heap, threads) map(from: results)
  scratch = 10 * threads
  copied(1) = scratch
  heap(2) = heap(2) + scratch
  shaped(:) = 1
  results(1) = sum(copied); results(2) = sum(heap); results(3) = sum(shaped)
  threads = 0
  !$omp end target
  print *, scratch, copied, heap, shaped, results, threads
end program
