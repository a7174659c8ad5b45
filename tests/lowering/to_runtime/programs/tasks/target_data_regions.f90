! Without a device, data constructs move nothing, and a device address is the host's.
program target_data_regions
  use iso_c_binding
  use omp_lib
  implicit none
  integer, target :: row(4)
  integer, pointer :: view(:)
  type(c_ptr) :: address
  integer :: n

  row = 1; address = c_loc(row); n = omp_get_max_threads()
  !$omp target enter data map(to: row)
  !$omp target data map(tofrom: row) if(n > 1)
  row(1) = n
  !$omp target update to(row(1:1))
  !$omp target
  row(2) = row(1) * 2
  !$omp end target
  !$omp end target data
  !$omp target data map(tofrom: row) use_device_addr(row)
  row(3) = 30
  !$omp end target data
  !$omp target data map(tofrom: row) use_device_ptr(address)
  call c_f_pointer(address, view, [4])
  view(4) = 40
  !$omp end target data
  !$omp target exit data map(from: row)
  print *, row
end program
