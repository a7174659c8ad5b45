! Sections reduce by value and by reference.
program sections_reduction
  use omp_lib
  implicit none
  integer :: total, factors(2)

  total = 1; factors = [2, 3]
  !$omp parallel
  !$omp sections reduction(+: total) reduction(*: factors)
  !$omp section
  total = total + 10
  factors = factors * 5
  !$omp section
  total = total + 100 * omp_get_num_threads()
  !$omp section
  factors(2) = factors(2) * 7
  !$omp end sections
  !$omp end parallel
  print *, total, factors
end program
