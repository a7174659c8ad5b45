! Reductions on scalars, arrays and allocatables, a user-defined one, and prefix scans.
subroutine statistics(n, x, lowest, phase, all_positive, bits)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: x(n)
  real, intent(inout) :: lowest
  complex, intent(inout) :: phase
  logical, intent(inout) :: all_positive
  integer, intent(inout) :: bits
  integer :: i
  !$omp parallel do reduction(min: lowest) reduction(*: phase) &
  !$omp& reduction(.and.: all_positive) reduction(ieor: bits)
  do i = 1, n
    lowest = min(lowest, x(i))
    phase = phase * cmplx(cos(x(i)), sin(x(i)))
    all_positive = all_positive .and. x(i) > 0.0
    bits = ieor(bits, int(x(i)))
  end do
end subroutine

subroutine column_totals(points, centre, counts)
  implicit none
  real, intent(in) :: points(:, :)
  real, intent(inout) :: centre(3)
  integer, allocatable, intent(inout) :: counts(:)
  integer :: j, slot
  !$omp parallel reduction(+: centre, counts) private(slot)
  !$omp do
  do j = 1, size(points, 2)
    centre = centre + points(1:3, j)
    slot = 1 + mod(j, size(counts))
    counts(slot) = counts(slot) + 1
  end do
  !$omp end parallel
end subroutine

integer function largest_magnitude(n, x) result(peak)
  implicit none
  integer, intent(in) :: n, x(n)
  integer :: i
  !$omp declare reduction(absmax: integer: omp_out = max(abs(omp_out), abs(omp_in))) initializer(omp_priv = 0)
  peak = 0
  !$omp parallel do reduction(absmax: peak)
  do i = 1, n
    peak = max(peak, abs(x(i)))
  end do
end function

subroutine prefix_sums(n, x, up_to, before)
  implicit none
  integer, intent(in) :: n, x(n)
  integer, intent(out) :: up_to(n), before(n)
  integer :: i, running
  running = 0
  !$omp parallel do reduction(inscan, +: running)
  do i = 1, n
    running = running + x(i)
    !$omp scan inclusive(running)
    up_to(i) = running
  end do
  running = 0
  !$omp simd reduction(inscan, +: running)
  do i = 1, n
    before(i) = running
    !$omp scan exclusive(running)
    running = running + x(i)
  end do
end subroutine
