module resident
  real :: table(31)
  !$omp declare target enter(table)
end module

program counts
  use resident
  real :: a(100), b(-4:45), c(10, 20), scale
  integer :: i, n
  n = 40
  scale = 2
  !$omp target map(to: a) map(from: b)
  b(1) = a(1) * scale + c(1, 1) + table(1)
  !$omp end target
  !$omp target data map(to: a) map(alloc: b) map(from: c(:, 3:9))
  !$omp target
  b(1) = a(1) + c(1, 4)
  !$omp end target
  !$omp target map(always, from: a(11:n)) map(present, tofrom: b)
  b(1) = a(12)
  !$omp end target
  !$omp target update from(b(0:29)) to(table)
  !$omp target exit data map(from: c(:, 3:9))
  !$omp end target data
  !$omp target update to(a)
  !$omp target enter data map(to: a, b)
  !$omp target enter data map(to: a, b)
  do i = 1, 3
    !$omp target map(tofrom: a, c)
    a(i) = c(i, i)
    !$omp end target
  end do
  !$omp target exit data map(from: a) map(delete: b)
  !$omp target map(tofrom: a, b)
  a(1) = b(1)
  !$omp end target
  !$omp target exit data map(from: a, b)
  !$omp target enter data map(to: a) if(n < 0)
  !$omp target data map(to: a(1:30))
  !$omp target map(tofrom: a(51:100))
  a(60) = 1
  !$omp end target
  !$omp end target data
  !$omp target data map(ompx_hold, tofrom: a)
  !$omp target exit data map(delete: a)
  !$omp target map(tofrom: a)
  a(1) = 1
  !$omp end target
  !$omp end target data
end program
