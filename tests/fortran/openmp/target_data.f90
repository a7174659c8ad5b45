! Device data: structured and unstructured mappings, updates and device addresses.
subroutine iterate(n, field, steps, device)
  implicit none
  integer, intent(in) :: n, steps, device
  real, intent(inout) :: field(n)
  real, allocatable :: work(:)
  integer :: step, i
  allocate (work(n))
  !$omp target enter data map(to: field) map(alloc: work) device(device)
  do step = 1, steps
    !$omp target map(present, alloc: field, work) device(device)
    do i = 2, n - 1
      work(i) = 0.5 * (field(i - 1) + field(i + 1))
    end do
    do i = 2, n - 1
      field(i) = work(i)
    end do
    !$omp end target
    !$omp target update from(field(2:2)) device(device)
    if (abs(field(2) - field(1)) < 1.0e-4) exit
    field(1) = field(2)
    !$omp target update to(field(1:1)) device(device)
  end do
  !$omp target exit data map(from: field) map(delete: work) device(device)
end subroutine

subroutine double_in_background(x, y, offload)
  implicit none
  real, intent(in) :: x(256)
  real, intent(out) :: y(256)
  logical, intent(in) :: offload
  integer :: i
  !$omp target enter data map(always, to: x) depend(out: x) nowait if(offload)
  !$omp target map(to: x) map(from: y) depend(in: x) depend(out: y) nowait if(offload)
  do i = 1, 256
    y(i) = 2.0 * x(i)
  end do
  !$omp end target
  !$omp target exit data map(release: x) depend(inout: x) nowait if(offload)
  !$omp taskwait
end subroutine

subroutine clear_on_device(n, x)
  implicit none
  integer, intent(in) :: n
  real, intent(inout), target :: x(n)
  integer :: i
  !$omp target data map(tofrom: x)
  !$omp target data use_device_addr(x)
  !$omp target has_device_addr(x)
  do i = 1, n, 2
    x(i) = 0.0
  end do
  !$omp end target
  !$omp end target data
  !$omp end target data
end subroutine

subroutine call_device_library(x)
  use iso_c_binding, only: c_ptr, c_loc, c_int
  implicit none
  real, intent(inout), target :: x(128)
  type(c_ptr) :: address
  interface
    subroutine device_sort(data, length) bind(c)
      import :: c_ptr, c_int
      type(c_ptr), value :: data
      integer(c_int), value :: length
      !$omp declare target
    end subroutine
  end interface
  address = c_loc(x)
  !$omp target data map(tofrom: x)
  !$omp target data use_device_ptr(address)
  !$omp target is_device_ptr(address)
  call device_sort(address, 128)
  !$omp end target
  !$omp end target data
  !$omp end target data
end subroutine
