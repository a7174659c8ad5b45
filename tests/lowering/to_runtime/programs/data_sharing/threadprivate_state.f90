! Each thread's copy lasts from one region to the next.
module state
  implicit none
  integer :: counter = 5
  real(8) :: history(3) = 1
  integer, allocatable :: heap(:)
  !$omp threadprivate(counter, history, heap)
contains
  subroutine step(by)
    integer :: by
    counter = counter + by
    history(2) = history(2) + counter
  end subroutine
end module

program threadprivate_state
  use omp_lib
  use state
  implicit none
  integer :: seen(3, 0:3)

  seen = 0
  !$omp parallel
  call step(omp_get_thread_num())
  allocate (heap(omp_get_thread_num() + 1))
  !$omp end parallel
  !$omp parallel
  call step(10)
  seen(:, omp_get_thread_num()) = [counter, int(sum(history)), size(heap)]
  !$omp end parallel
  print *, seen, counter
end program
