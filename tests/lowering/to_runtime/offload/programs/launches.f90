! The device, and the numbers of teams, threads and iterations, for each shape of kernel.
program launches
  implicit none
  integer, save :: a(30) = 0, i = 0, j = 0, n = 3, none = 0, total = 0
  integer(8), save :: wide = 2, k = 0

  !$omp target teams distribute parallel do num_teams(n) thread_limit(n + 4) num_threads(n + 2) device(wide)
  do i = 2, 9 * n, n
    a(i) = a(i) + 1
  end do
  !$omp target teams distribute parallel do simd collapse(2) num_threads(2)
  do j = 5, 0, -2
    do i = 1, n + 1
      a(5 * j + i) = a(5 * j + i) + 10
    end do
  end do
  !$omp target thread_limit(n)
  !$omp teams distribute num_teams(2:n) thread_limit(2) reduction(+: total)
  do k = 1, 5 * wide
    total = total + int(k)
  end do
  !$omp end target
  !$omp target teams distribute
  do i = 1, none
    a(i) = -1
  end do
  !$omp target teams num_teams(1)
  a(1) = a(1) + 100
  !$omp end target teams
  !$omp target parallel do num_threads(n)
  do i = 1, 4
    a(i) = a(i) + 1000
  end do
  !$omp target parallel num_threads(2)
  !$omp single
  a(5) = 5
  !$omp end single
  !$omp end target parallel
  !$omp target simd
  do i = 6, 7
    a(i) = i
  end do
  !$omp target thread_limit(n)
  a(8) = 8
  !$omp end target
  !$omp target device(7)
  a(9) = -9
  !$omp end target
  do j = 1, 2
    !$omp target if(j == 2) device(7)
    a(9 + j) = -10
    !$omp end target
  end do
  print *, a, total
end program
