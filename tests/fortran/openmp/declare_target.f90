! Device procedures and globals: call chains, a call cycle and each device type.
module device_math
  implicit none
  real :: gain = 2.0
  real :: lookup(16)
  !$omp declare target enter(gain) link(lookup)
contains
  real function square(x)
    real, intent(in) :: x
    square = x * x
  end function

  real function cube(x)
    real, intent(in) :: x
    cube = x * square(x)
  end function

  real function response(x)
    !$omp declare target
    real, intent(in) :: x
    response = gain * cube(x)
  end function

  recursive logical function is_even(n) result(even)
    integer, intent(in) :: n
    even = .true.
    if (n > 0) even = is_odd(n - 1)
  end function

  recursive logical function is_odd(n) result(odd)
    integer, intent(in) :: n
    odd = .false.
    if (n > 0) odd = is_even(n - 1)
  end function

  real function clip(x)
    real, intent(in) :: x
    clip = min(max(x, -1.0), 1.0)
  end function

  real function device_filter(x)
    !$omp declare target enter(device_filter) device_type(nohost)
    real, intent(in) :: x
    device_filter = clip(0.5 * x)
  end function

  real function host_filter(x)
    !$omp declare target enter(host_filter) device_type(host)
    real, intent(in) :: x
    host_filter = clip(0.25 * x)
  end function
end module

program declare_target
  use device_math
  implicit none
  real :: signal(16)
  integer :: i
  lookup = [(host_filter(real(i)), i = 1, 16)]
  gain = 3.0
  !$omp target update to(gain)
  !$omp target map(to: lookup) map(from: signal)
  do i = 1, 16
    if (is_even(i)) then
      signal(i) = response(lookup(i))
    else
      signal(i) = device_filter(lookup(i))
    end if
  end do
  !$omp end target
  print '(4f10.4)', signal
end program
