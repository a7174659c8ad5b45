! Dummy arguments that come as descriptors, and volatile variables, whose FIR types have a qualifier.
subroutine scale_on_device(a)
  real :: a(:)
  !$omp target map(tofrom: a)
  a(1) = 2 * a(1)
  !$omp end target
end subroutine

subroutine pass_device_address(a)
  real :: a(:)
  interface
    subroutine launch(a)
      real :: a(:)
    end subroutine
  end interface
  !$omp target data use_device_addr(a)
  call launch(a)
  !$omp end target data
end subroutine

subroutine signal(flag, total)
  integer, volatile :: flag, total
  !$omp parallel reduction(+: total)
  !$omp atomic write
  flag = 1
  !$omp atomic update
  flag = flag + 1
  total = total + 1
  !$omp end parallel
end subroutine
