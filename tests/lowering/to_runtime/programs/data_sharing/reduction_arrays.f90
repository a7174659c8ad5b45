! Reductions by reference, whose copies are allocated and freed.
program reduction_arrays
  use omp_lib
  implicit none
  integer :: bins(0:4), i, count
  real(8), allocatable :: peaks(:, :)
  integer, allocatable :: boxed
  integer, pointer :: aimed(:)

  bins = 1; boxed = 7; count = 0
  allocate (peaks(2, -1:0), source=2d0)
  allocate (aimed(3), source=1)
  !$omp parallel do reduction(+: bins, boxed, count) reduction(max: peaks) reduction(*: aimed)
  do i = 1, 23
    bins(mod(i, 5)) = bins(mod(i, 5)) + omp_get_thread_num() + 1
    peaks(mod(i, 2) + 1, -mod(i, 3) / 2) = max(peaks(mod(i, 2) + 1, -mod(i, 3) / 2), real(i, 8))
    boxed = boxed + i
    count = count + 1
    if (i > 17) aimed(mod(i, 3) + 1) = aimed(mod(i, 3) + 1) * i
  end do
  print *, bins, peaks, boxed, count, aimed
  call add_to(bins(::2))
  print *, bins
contains
  subroutine add_to(part)
    integer :: part(:)
    !$omp parallel reduction(+: part)
    part = part + 100
    !$omp end parallel
  end subroutine
end program
