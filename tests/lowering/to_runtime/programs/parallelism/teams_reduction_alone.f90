! With no `distribute` inside, LLVM 22's translation lets all teams update one copy, which is a data race.
! Prints: 110
program teams_reduction_alone
  use omp_lib
  implicit none
  integer :: total

  total = 100
  !$omp teams num_teams(4) reduction(+: total)
  total = total + omp_get_team_num() + 1
  !$omp end teams
  print *, total
end program
