! Where the second thread of a team is placed, and how many places it keeps for teams of its own.
! Environment: OMP_PLACES=threads
program parallel_proc_bind
  use omp_lib
  implicit none

  !$omp parallel proc_bind(spread) num_threads(2)
  call report
  !$omp end parallel
  !$omp parallel proc_bind(close) num_threads(2)
  call report
  !$omp end parallel
  !$omp parallel proc_bind(master)
  call report
  !$omp end parallel
contains
  subroutine report
    if (omp_get_thread_num() == 1) print *, omp_get_place_num(), omp_get_partition_num_places()
  end subroutine
end program
