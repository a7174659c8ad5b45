! Reductions that the program declares.
program reduction_declared
  use omp_lib
  implicit none
  type span
    integer :: low, high
  end type
  !$omp declare reduction(widen: span: omp_out = span(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high))) &
  !$omp initializer(omp_priv = span(1000, -1000))
  !$omp declare reduction(tally: integer: omp_out = omp_out + omp_in + 1000) initializer(omp_priv = 10)
  type(span) :: seen
  integer :: i, total

  seen = span(5, 5); total = 1
  !$omp parallel do reduction(widen: seen) reduction(tally: total)
  do i = 1, 12
    seen = span(min(seen%low, i + 1), max(seen%high, i + omp_get_thread_num()))
    total = total + i
  end do
  print *, seen, total
end program
