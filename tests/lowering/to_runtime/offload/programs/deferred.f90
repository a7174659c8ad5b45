! `nowait` and `depend`: the arrays must outlive the procedure that filled them.
program deferred
  implicit none
  integer, save :: row(6) = [1, 2, 3, 4, 5, 6], n = 2
  integer, allocatable, save :: heap(:)

  heap = [7, 8, 9]
  !$omp parallel num_threads(2)
  !$omp single
  call start(row, 3)
  call scribble
  !$omp taskwait
  !$omp target map(tofrom: row) depend(inout: row) device(n)
  row(1) = row(2)
  !$omp end target
  !$omp target teams distribute num_teams(n) map(tofrom: row) depend(out: row) nowait device(7)
  do n = 1, 5
    row(n) = 0
  end do
  !$omp taskwait
  !$omp target enter data map(to: heap) nowait
  !$omp taskwait
  !$omp target update from(heap(2:3)) nowait if(row(1) > 0)
  !$omp taskwait
  !$omp target exit data map(from: heap) nowait
  !$omp taskwait
  !$omp end single
  !$omp end parallel
  print *, row, heap
contains
  recursive subroutine start(part, last)
    integer :: last, part(6)
    !$omp target map(tofrom: part(2:last)) depend(out: part) nowait
    part(2) = part(3) * 10
    !$omp end target
  end subroutine

  recursive subroutine scribble
    integer, volatile :: junk(500)
    junk = -1
  end subroutine
end program
