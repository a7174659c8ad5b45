! Complex numbers, which no instruction updates.
program atomic_complex
  implicit none
  complex :: total, copy
  integer :: i

  total = 0
  !$omp parallel private(i)
  do i = 1, 2000
    !$omp atomic
    total = total + (1, -2)
  end do
  !$omp end parallel
  !$omp atomic read
  copy = total
  print *, copy
end program
