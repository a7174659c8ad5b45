! Each section runs once, and they are dealt out as a static loop's iterations.
program sections_shared
  use omp_lib
  implicit none
  integer :: owner(5), runs(6), last, seed

  runs = 0; seed = 7
  !$omp parallel
  !$omp sections firstprivate(seed) lastprivate(last)
  !$omp section
  call run(1)
  !$omp section
  call run(2)
  !$omp section
  if (seed == 7) call run(3)
  !$omp section
  call run(4)
  last = -1
  !$omp section
  call run(5)
  last = seed + omp_get_thread_num()
  !$omp end sections
  !$omp sections
  runs(6) = runs(6) + sum(runs(:5))
  !$omp end sections nowait
  !$omp end parallel
  print *, owner, runs, last
contains
  subroutine run(number)
    integer :: number
    owner(number) = omp_get_thread_num()
    runs(number) = runs(number) + 1
  end subroutine
end program
