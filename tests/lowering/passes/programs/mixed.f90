! Clauses that stay, among clauses that go.
program mixed
  implicit none
  integer :: seed, i, j, results(8), total
  integer, allocatable :: row(:)

  seed = 3; row = [1, 2, 3]; results = 0; total = 0
  !$omp parallel firstprivate(seed, row)
  seed = seed + 1
  !$omp single
  do i = 1, 8
    row(1) = i
    !$omp task firstprivate(i, seed, row) private(j) shared(results)
    !$omp simd
    do j = 1, 3
      row(j) = row(j) * seed
    end do
    results(i) = sum(row)
    !$omp end task
  end do
  !$omp end single
  !$omp parallel firstprivate(row) num_threads(1)
  !$omp atomic
  total = total + row(3)
  row = 0
  !$omp end parallel
  !$omp end parallel
  print *, seed, row, results, total
end program
