! Work given to one thread at a time: sections, single, master, masked and thread-private state.
module settings
  implicit none
  integer :: seed = 17
  real :: history(4) = 0.0
  !$omp threadprivate(seed, history)
end module

program sections_and_single
  use settings
  implicit none
  real :: samples(100), lowest, highest, tolerance, weights(3)
  integer :: stage, finished, i
  character(len=16) :: label

  samples = [(cos(real(i)), i = 1, 100)]
  finished = 0
  seed = 42

  !$omp parallel copyin(seed) private(tolerance, weights, label) num_threads(4) proc_bind(close)
  !$omp single
  read (*, *) tolerance, label
  weights = [0.25, 0.5, 0.25]
  !$omp end single copyprivate(tolerance, weights, label)

  seed = mod(seed * 75, 65537)
  history = eoshift(history, 1, tolerance * sum(weights))

  !$omp sections reduction(+: finished) lastprivate(stage)
  !$omp section
  lowest = minval(samples)
  finished = finished + 1
  stage = 1
  !$omp section
  highest = maxval(samples)
  finished = finished + 1
  stage = 2
  !$omp end sections

  !$omp master
  call report(label, lowest)
  !$omp end master
  !$omp barrier
  !$omp masked filter(1)
  call report(label, highest)
  !$omp end masked
  !$omp single
  print *, 'sections finished:', finished, 'last:', stage
  !$omp end single nowait
  !$omp end parallel

contains
  subroutine report(name, amount, unit)
    character(len=*), intent(in) :: name
    real, intent(in) :: amount
    integer, intent(in), optional :: unit
    if (present(unit)) then
      write (unit, '(a, f8.3)') trim(name) // ': ', amount
    else
      write (*, '(a, f8.3)') trim(name) // ': ', amount
    end if
  end subroutine
end program
