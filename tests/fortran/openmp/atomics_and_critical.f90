! Every form of atomic, with memory orders and hints, and named critical sections.
subroutine histogram(n, values, bins, largest, flags, rejected)
  use omp_lib, only: omp_sync_hint_contended, omp_sync_hint_uncontended, omp_sync_hint_speculative
  implicit none
  integer, intent(in) :: n, values(n)
  integer, intent(inout) :: bins(16), largest, flags, rejected
  integer :: i
  !$omp parallel do
  do i = 1, n
    select case (values(i))
    case (1:16)
      !$omp atomic update hint(omp_sync_hint_contended) relaxed
      bins(values(i)) = bins(values(i)) + 1
    case (0)
      !$omp atomic
      flags = ior(flags, 1)
    case default
      !$omp critical (rejects) hint(omp_sync_hint_uncontended + omp_sync_hint_speculative)
      rejected = rejected + 1
      !$omp end critical (rejects)
    end select
    !$omp atomic update seq_cst
    largest = max(largest, values(i))
  end do
end subroutine

subroutine take_ticket(counter, owner, ticket, previous_owner)
  implicit none
  integer, intent(inout) :: counter, owner
  integer, intent(out) :: ticket, previous_owner
  !$omp atomic capture acq_rel
  counter = counter + 1
  ticket = counter
  !$omp end atomic
  !$omp atomic capture
  previous_owner = owner
  owner = ticket
  !$omp end atomic
end subroutine

subroutine hand_over(payload)
  use omp_lib, only: omp_get_thread_num
  implicit none
  complex, intent(out) :: payload
  integer :: ready, seen
  ready = 0
  !$omp parallel num_threads(2) private(seen)
  if (omp_get_thread_num() == 0) then
    payload = cmplx(1.0, -1.0)
    !$omp flush(payload, ready)
    !$omp atomic write release
    ready = 1
  else
    do
      !$omp atomic read acquire
      seen = ready
      if (seen == 1) exit
    end do
    !$omp flush
    !$omp critical
    print *, abs(payload), conjg(payload)
    !$omp end critical
  end if
  !$omp end parallel
end subroutine
