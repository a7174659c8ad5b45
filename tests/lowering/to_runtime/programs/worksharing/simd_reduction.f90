! Both halves of a composite reduce, one into the other.
program simd_reduction
  use omp_lib
  implicit none
  integer :: i, total, largest, last

  total = 1000; largest = -1
  !$omp parallel
  !$omp do simd reduction(+: total) reduction(max: largest) lastprivate(last)
  do i = 1, 30
    total = total + i * (omp_get_thread_num() + 1)
    largest = max(largest, mod(i * 7, 31))
    last = i + omp_get_thread_num()
  end do
  !$omp end parallel
  print *, total, largest, last
end program
