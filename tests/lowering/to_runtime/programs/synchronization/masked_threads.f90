! Only the chosen thread enters.
program masked_threads
  use omp_lib
  implicit none
  integer :: entered(0:3, 4), chosen

  entered = 0; chosen = 1
  !$omp parallel
  !$omp master
  entered(omp_get_thread_num(), 1) = omp_get_num_threads()
  !$omp end master
  !$omp masked
  entered(omp_get_thread_num(), 2) = 1
  !$omp end masked
  !$omp masked filter(chosen + 2)
  entered(omp_get_thread_num(), 3) = 1
  !$omp end masked
  !$omp masked filter(ior(omp_get_thread_num(), 1))
  entered(omp_get_thread_num(), 4) = 1
  !$omp end masked
  !$omp end parallel
  print '(4i2)', entered
end program
