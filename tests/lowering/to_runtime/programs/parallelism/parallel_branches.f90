! Regions of many blocks, in a loop that would overflow the stack if each turn allocated anew.
program parallel_branches
  use omp_lib
  implicit none
  integer :: steps(0:3), n, turn, total, scratch(2000)

  steps = 0
  !$omp parallel private(n)
  n = 6 + omp_get_thread_num()
  do
    if (n == 1) exit
    steps(omp_get_thread_num()) = steps(omp_get_thread_num()) + 1
    select case (mod(n, 2))
    case (0)
      n = n / 2
      cycle
    case default
      goto 10
    end select
10  n = 3 * n + 1
  end do
  !$omp end parallel
  total = 0
  turn = 0
  do while (turn < 3000)
    turn = turn + 1
    !$omp parallel if(turn == 5) private(scratch) reduction(+: total)
    scratch(1) = turn
    total = total + scratch(1)
    !$omp end parallel
    !$omp do private(scratch)
    do n = 1, 1
      scratch(n) = 1
      total = total + scratch(n)
    end do
  end do
  print *, steps, total
end program
