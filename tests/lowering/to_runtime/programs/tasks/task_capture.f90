! Tasks that cannot start before their creator has moved on still see the values of their creation.
program task_capture
  use omp_lib
  implicit none
  type pair
    integer :: a
    real(8) :: b
  end type
  integer :: i, gate, row(3), results(6), team
  integer, allocatable :: heap(:)
  character(3) :: word, words(6)
  complex(8) :: z
  type(pair) :: both

  !$omp parallel
  !$omp single
  team = omp_get_num_threads()
  !$omp task depend(out: gate)
  call linger
  !$omp end task
  do i = 1, 6
    row = [i, 2 * i, 3 * i]; heap = spread(i, 1, i); word = repeat(achar(96 + i), 3); z = cmplx(0, i, 8)
    both = pair(i, 2 * i)
    !$omp task firstprivate(i, row, heap, word, z, both) depend(in: gate)
    results(i) = sum(row) + 100 * sum(heap) + 10000 * int(aimag(z) + both%a + both%b)
    words(i) = word
    row = 0; heap = 0
    !$omp end task
  end do
  heap = -1; word = '?'
  !$omp end single
  !$omp end parallel
  print *, team, results, words, row
contains
  subroutine linger
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.02)
    end do
  end subroutine
end program
