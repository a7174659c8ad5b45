! Sections of one name exclude each other across procedures, and those of different names nest.
program critical_names
  use omp_lib
  implicit none
  integer :: plain, named, i

  plain = 0; named = 0
  !$omp parallel private(i)
  do i = 1, 20
    !$omp critical
    call slowly_count(plain)
    !$omp critical (inner) hint(omp_sync_hint_contended)
    call slowly_count(named)
    !$omp end critical (inner)
    !$omp end critical
    call elsewhere
  end do
  !$omp end parallel
  print *, plain, named
contains
  subroutine elsewhere
    !$omp critical (inner) hint(omp_sync_hint_contended)
    call slowly_count(named)
    !$omp end critical (inner)
    !$omp critical
    call slowly_count(plain)
    !$omp end critical
  end subroutine

  subroutine slowly_count(counter)
    integer :: counter, before
    real(8) :: start
    before = counter
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.0001)
    end do
    counter = before + 1
  end subroutine
end program
