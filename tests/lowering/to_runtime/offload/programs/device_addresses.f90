! Regions that ask for a device's addresses, and kernels that are given some.
program device_addresses
  use iso_c_binding
  implicit none
  integer, target, save :: row(4) = [1, 2, 3, 4], other(40) = 5, scalar = 6
  integer, allocatable, target, save :: heap(:)
  type(c_ptr), save :: address, seen
  logical, save :: yes = .true.

  heap = [7, 8]; address = c_loc(row)
  !$omp target data map(present, tofrom: row) use_device_addr(row)
  row(1) = 100
  !$omp end target data
  !$omp target data map(to: other) use_device_addr(row, scalar) if(yes) device(2)
  row(2) = 200; scalar = 300; other(1) = 400
  !$omp end target data
  !$omp target data map(tofrom: heap) use_device_addr(heap)
  other(2) = heap(2)
  !$omp end target data
  !$omp target data use_device_addr(heap) use_device_ptr(address)
  other(3) = size(heap)
  seen = address
  !$omp end target data
  !$omp target has_device_addr(row, heap, scalar) is_device_ptr(address)
  row(3) = heap(1) + scalar
  if (c_associated(address)) row(4) = 0
  !$omp end target
  print *, row, other(:3), scalar, c_associated(seen, address)
end program
