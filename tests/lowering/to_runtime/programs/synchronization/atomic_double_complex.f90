! A value too wide for the processor's atomics. LLVM 22's translation loses half of it, or fails.
! Prints: T T T
program atomic_double_complex
  use omp_lib
  implicit none
  complex(8) :: total, copy, before
  integer :: i

  total = 0
  !$omp parallel private(i)
  do i = 1, 2000
    !$omp atomic
    total = total + (0.5d0, 3d0)
  end do
  !$omp end parallel
  !$omp atomic read
  copy = total
  !$omp atomic capture
  before = total
  total = (1d0, 2d0)
  !$omp end atomic
  print *, copy == omp_get_max_threads() * (1000d0, 6000d0), before == copy, total == (1d0, 2d0)
end program
