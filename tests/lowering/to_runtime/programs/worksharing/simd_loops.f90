! `simd` alone, with its clauses, and as the inner half of a composite.
program simd_loops
  use omp_lib
  implicit none
  integer :: a(16), owner(16), i, j, t, total, last

  a = 0; total = 5; t = -1
  !$omp simd private(t) simdlen(4) safelen(8) reduction(+: total) lastprivate(last)
  do i = 16, 1, -1
    t = i * i
    a(i) = t
    total = total + t
    last = t + 1
  end do
  print *, a, t, total, last
  !$omp simd collapse(2) if(total > 0)
  do j = 0, 3
    do i = 1, 4, 2
      a(4 * j + i) = j
    end do
  end do
  !$omp parallel do simd schedule(static, 3) private(t)
  do i = 1, 16
    t = omp_get_thread_num()
    owner(i) = t
  end do
  print *, a, owner, t
end program
