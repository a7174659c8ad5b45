! Indices of each width, near the ends of their ranges.
program loop_index_kinds
  use omp_lib
  implicit none
  integer(1) :: tiny
  integer(2) :: short
  integer(4) :: plain
  integer(8) :: long, sums(5)

  sums = 0
  !$omp parallel reduction(+: sums)
  !$omp do
  do tiny = -120_1, 120_1, 7_1
    sums(1) = sums(1) + int(tiny, 8) * (omp_get_thread_num() + 1)
  end do
  !$omp do schedule(dynamic, 3)
  do short = 32000_2, -32000_2, -999_2
    sums(2) = sums(2) + short
  end do
  !$omp do
  do plain = -2000000000, 2000000000, 300000000
    sums(3) = sums(3) + int(plain, 8) * (omp_get_thread_num() + 1)
  end do
  !$omp do schedule(static, 2)
  do long = 5000000000_8, 95000000000_8, 10000000000_8
    sums(4) = sums(4) + long * (omp_get_thread_num() + 1)
  end do
  !$omp do schedule(guided)
  do long = huge(long) - 1, huge(long) - 20, -3
    sums(5) = sums(5) + (huge(long) - long)
  end do
  !$omp end parallel
  print *, sums
end program
