! More shared variables than a call passes in registers, and a region that shares nothing.
program parallel_many_captures
  use omp_lib
  implicit none
  call run
  !$omp parallel
  if (omp_get_thread_num() == omp_get_num_threads() - 1) print *, omp_get_thread_num()
  !$omp end parallel
contains
  recursive subroutine run
    integer :: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t
    !$omp parallel
    if (omp_get_thread_num() == omp_get_num_threads() - 1) then
      a = omp_get_thread_num(); b = a + 1; c = b + 2; d = c + 3; e = d + 4; f = e + 5; g = f + 6
      h = g + 7; i = h + 8; j = i + 9; k = j + 1; l = k + 2; m = l + 3; n = m + 4; o = n + 5
      p = o + 6; q = p + 7; r = q + 8; s = r + 9; t = s + 1
    end if
    !$omp end parallel
    print *, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t
  end subroutine
end program
