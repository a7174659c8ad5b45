! Captures see the value before or after, and no two see the same.
program atomic_capture
  use omp_lib
  implicit none
  integer :: next, after, slot, ticket, i, taken(0:4000), swapped
  integer(8) :: befores, afters
  real(8) :: level, mark, marks

  next = 0; after = 0; slot = 1000; taken = 0; befores = 0; afters = 0; swapped = 0; level = 0; marks = 0
  !$omp parallel private(ticket, i, mark) reduction(+: befores, afters, swapped, marks)
  do i = 1, 1000
    !$omp atomic capture
    ticket = next
    next = next + 1
    !$omp end atomic
    taken(ticket) = taken(ticket) + 1
    befores = befores + ticket
    !$omp atomic capture
    after = after - 2
    ticket = after
    !$omp end atomic
    afters = afters + ticket
    !$omp atomic capture seq_cst
    level = level + 0.5d0
    mark = level
    !$omp end atomic
    marks = marks + mark
  end do
  !$omp atomic capture
  ticket = slot
  slot = omp_get_thread_num() + 1
  !$omp end atomic
  swapped = swapped + ticket
  !$omp end parallel
  print *, next, count(taken == 1), befores, afters, swapped + slot, marks
end program
