! flang turns array statements into shared loops and `single`.
program workshare_arrays
  use omp_lib
  implicit none
  integer :: a(12), b(12), i, team

  a = [(i, i = 1, 12)]
  !$omp parallel
  !$omp workshare
  b = a * 2
  a = b + a
  !$omp end workshare
  !$omp master
  team = omp_get_num_threads()
  !$omp end master
  !$omp end parallel
  print *, a, b, team
end program
