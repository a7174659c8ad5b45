! Reductions and private copies of scalars and arrays, and the four atomic forms.
subroutine statistics(n, x, total, peak, phase, any_negative, moments)
  implicit none
  integer, intent(in) :: n
  real(8), intent(in) :: x(n)
  real(8), intent(inout) :: total, peak, moments(3)
  complex(8), intent(inout) :: phase
  logical, intent(inout) :: any_negative
  integer :: i
  !$acc parallel loop copyin(x) reduction(+: total, moments) reduction(max: peak) &
  !$acc& reduction(*: phase) reduction(.or.: any_negative)
  do i = 1, n
    total = total + x(i)
    peak = max(peak, x(i))
    phase = phase * cmplx(cos(x(i)), sin(x(i)), 8)
    any_negative = any_negative .or. x(i) < 0
    moments = moments + [x(i), x(i)**2, x(i)**3]
  end do
end subroutine

subroutine checksum(words, key, mask)
  implicit none
  integer, intent(in) :: words(:, :), key(:)
  integer, intent(inout) :: mask
  integer, allocatable :: mixed(:)
  integer :: j
  allocate (mixed(size(key)))
  !$acc parallel copyin(words) firstprivate(key) reduction(ieor: mask)
  !$acc loop gang private(mixed) reduction(ieor: mask)
  do j = 1, size(words, 2)
    mixed(:) = ieor(words(:, j), key)
    mask = ieor(mask, iparity(mixed))
  end do
  !$acc end parallel
end subroutine

subroutine compact(n, values, bins, kept, used, invalid)
  implicit none
  integer, intent(in) :: n, values(n)
  integer, intent(inout) :: bins(8), kept(n), used, invalid
  integer :: i, slot, stopped
  !$acc parallel loop copyin(values) copy(bins, kept, used, invalid) private(slot, stopped)
  do i = 1, n
    !$acc atomic read
    stopped = invalid
    if (stopped /= 0) cycle
    select case (values(i))
    case (1:8)
      !$acc atomic update
      bins(values(i)) = bins(values(i)) + 1
    case (9:)
      !$acc atomic capture
      used = used + 1
      slot = used
      !$acc end atomic
      kept(slot) = values(i)
    case default
      !$acc atomic write
      invalid = 1
    end select
  end do
end subroutine
