! Constructs bind to whichever team calls them, or to none.
module orphans
  use omp_lib
  implicit none
  integer :: total, singles
contains
  subroutine work(owner)
    integer :: owner(:), i
    !$omp do reduction(+: total)
    do i = 1, size(owner)
      owner(i) = omp_get_thread_num()
      total = total + i
    end do
    !$omp single
    singles = singles + total
    !$omp end single
    !$omp critical
    total = total + 1
    !$omp end critical
    !$omp barrier
    !$omp master
    print *, owner, total, singles
    !$omp end master
  end subroutine
end module

program loop_orphaned
  use orphans
  implicit none
  integer :: owner(9)

  total = 0; singles = 0
  call work(owner)
  !$omp parallel
  call work(owner)
  !$omp end parallel
end program
