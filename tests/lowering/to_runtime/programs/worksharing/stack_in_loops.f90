! No construct may take more stack each time that it is met.
! Prints: 600000 300000 300000
program stack_in_loops
  implicit none
  type record
    integer, allocatable :: items(:)
  end type
  type(record) :: one
  integer, allocatable :: pair(:)
  integer :: sums(3), i, round
  pair = [1, 2]
  one%items = [1]
  sums = 0
  do round = 1, 300000
    !$omp task firstprivate(pair) shared(sums) depend(inout: sums) if(.false.)
    sums(1) = sums(1) + pair(2)
    !$omp end task
    !$omp do firstprivate(pair) reduction(+:sums)
    do i = 1, 1
      sums(2) = sums(2) + pair(i)
    end do
    !$omp single firstprivate(one)
    sums(3) = sums(3) + one%items(1)
    !$omp end single
  end do
  print *, sums
end program
