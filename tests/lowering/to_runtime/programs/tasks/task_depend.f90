! Dependences order tasks, of which the earlier are the slower.
program task_depend
  use omp_lib
  implicit none
  integer :: x, left, right, cells(0:5), i

  x = 1; cells = 1
  !$omp parallel
  !$omp single
  !$omp task depend(out: x)
  call linger(10)
  x = 1 + omp_get_num_threads()
  !$omp end task
  !$omp task depend(in: x) depend(out: left)
  call linger(5)
  left = x * 10
  !$omp end task
  !$omp task depend(in: x) depend(out: right)
  right = x * 100
  !$omp end task
  !$omp task depend(inout: x)
  x = -x
  !$omp end task
  !$omp task depend(in: left, right) depend(inout: x)
  x = x + left + right
  !$omp end task
  do i = 1, 5
    !$omp task depend(in: cells(i - 1)) depend(out: cells(i)) firstprivate(i)
    call linger(6 - i)
    cells(i) = cells(i - 1) * 2 + i
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  print *, x, left, right, cells
contains
  subroutine linger(milliseconds)
    integer :: milliseconds
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + milliseconds * 1d-3)
    end do
  end subroutine
end program
