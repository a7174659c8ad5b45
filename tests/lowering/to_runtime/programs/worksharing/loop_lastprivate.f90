! The last iteration's values come out, whichever thread ran it.
program loop_lastprivate
  use omp_lib
  implicit none
  integer :: i, last, both
  real, allocatable :: row(:)
  character(4) :: word

  both = 50; row = [0., 0.]
  !$omp parallel do lastprivate(i, last, word) firstprivate(both) lastprivate(both)
  do i = 1, 10
    last = i * 10 + omp_get_thread_num()
    both = both + i
    word = repeat(achar(96 + i), 3)
  end do
  print *, i, last, both, word
  !$omp parallel do lastprivate(i, row) schedule(dynamic, 2)
  do i = 20, 2, -5
    row = [real(i), real(omp_get_num_threads())]
  end do
  print *, i, row
end program
