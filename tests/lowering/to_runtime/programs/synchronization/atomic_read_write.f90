! Reads and writes of each kind of scalar, with conversions.
program atomic_read_write
  use omp_lib
  implicit none
  integer(2) :: short
  integer(8) :: long, long_copy
  real :: single
  real(8) :: double, widened
  logical :: flag, flag_copy
  integer :: short_copy

  !$omp parallel
  if (omp_get_thread_num() == omp_get_num_threads() - 1) then
    !$omp atomic write
    short = omp_get_thread_num() - 7
    !$omp atomic write seq_cst
    long = 2_8**40 + omp_get_thread_num()
    !$omp atomic write
    single = 1.5 * omp_get_num_threads()
    !$omp atomic write
    flag = omp_get_thread_num() > 0
  end if
  !$omp barrier
  !$omp master
  !$omp atomic read
  short_copy = short
  !$omp atomic read seq_cst
  long_copy = long
  !$omp atomic read
  widened = single
  !$omp atomic read
  flag_copy = flag
  !$omp atomic write
  double = widened * 2
  !$omp end master
  !$omp end parallel
  print *, short_copy, long_copy, widened, flag_copy, double
end program
