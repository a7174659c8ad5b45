! LLVM 22 cannot translate an atomic update of ten bytes.
! Prints: 5151 101 3
program atomic_wide
  implicit none
  integer, parameter :: extended = selected_real_kind(18)
  real(extended) :: total
  integer(16) :: wide, seen
  integer :: i, whole
  real(8) :: before
  total = 0
  wide = 0
  !$omp parallel do private(seen)
  do i = 1, 101
    !$omp atomic
    total = total + i
    !$omp atomic capture
    wide = wide + 2_16**70
    seen = wide
    !$omp end atomic
  end do
  whole = 0
  !$omp atomic capture
  before = whole
  whole = 3.7
  !$omp end atomic
  print *, int(total), int(wide / 2_16**70), whole + int(before)
end program
