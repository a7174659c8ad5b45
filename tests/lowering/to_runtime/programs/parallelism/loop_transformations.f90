! The order of the iterations shows the tiles, whole and partial. LLVM 22 crashes on a tile in a parallel region.
program loop_transformations
  use omp_lib
  integer :: i, j, k, n, visited, order(200)
  n = 5
  visited = 0
  !$omp tile sizes(2, 3)
  do i = 1, n
    do j = 14, 1, -2
      call visit(100 * i + j)
    end do
  end do
  !$omp tile sizes(8)
  do i = 1, n
    do j = 1, 2
      if (i /= j) call visit(10 * i + j)
    end do
  end do
  !$omp tile sizes(2, 2, 2)
  do i = 1, 3
    do j = 1, 4
      do k = 1, 3
        call visit(100 * i + 10 * j + k)
      end do
    end do
  end do
  !$omp tile sizes(2)
  do i = n, 1
    call visit(-1)
  end do
  !$omp unroll
  do i = 1, n
    call visit(i)
  end do
  print *, omp_get_max_threads(), order(1:visited)
contains
  subroutine visit(number)
    integer :: number
    visited = visited + 1
    order(visited) = number
  end subroutine
end program
