! LLVM 22 does not translate a scan.
! Prints: 11 13 16 20 25 31 38 38
! Prints: 1 1 2 6 24 120 720 5040
! Prints: 1 3 6 10 15 21 28 28
! Prints: 0 1 3 6 10 15 21 28
! Prints: 3 3 4 4 5 9 9 9
program scan_phases
  integer :: i, total, seen(7), digits(7) = [3, 1, 4, 1, 5, 9, 2]
  total = 10
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, 7
    total = total + i
    !$omp scan inclusive(total)
    seen(i) = total
  end do
  print *, seen, total

  total = 1
  !$omp parallel do reduction(inscan, *: total)
  do i = 1, 7
    seen(i) = total
    !$omp scan exclusive(total)
    total = total * i
  end do
  print *, seen, total

  total = 0
  !$omp simd reduction(inscan, +: total)
  do i = 1, 7
    total = total + i
    !$omp scan inclusive(total)
    seen(i) = total
  end do
  print *, seen, total

  total = 0
  !$omp parallel do simd reduction(inscan, +: total)
  do i = 1, 7
    seen(i) = total
    !$omp scan exclusive(total)
    total = total + i
  end do
  print *, seen, total

  total = 0
  !$omp parallel do reduction(inscan, max: total)
  do i = 1, 7
    if (digits(i) > 1) total = max(total, digits(i))
    !$omp scan inclusive(total)
    seen(i) = total
  end do
  print *, seen, total
end program
