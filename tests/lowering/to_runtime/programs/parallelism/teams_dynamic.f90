! With a dynamic schedule, LLVM 22 has each team run the whole loop.
! Prints: 2704 2704 1
program teams_dynamic
  implicit none
  integer :: a(103), i, total, last
  a = 0
  total = 0
  !$omp teams distribute parallel do simd num_teams(3) dist_schedule(static, 7) schedule(dynamic, 2) &
  !$omp reduction(+:total) lastprivate(last)
  do i = 103, 1, -2
    a(i) = a(i) + i
    total = total + i
    last = i
  end do
  print *, total, sum(a), last
end program
