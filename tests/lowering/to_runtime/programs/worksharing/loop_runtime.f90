! One loop follows whichever schedule is set when it starts.
program loop_runtime
  use omp_lib
  implicit none
  integer :: owner(14), chunk

  do chunk = 0, 3
    call omp_set_schedule(omp_sched_static, chunk)
    call share
    print '(14i3)', owner
  end do
  call omp_set_schedule(omp_sched_dynamic, 14)
  call share
  print *, all(owner == owner(1)), owner(1) >= 0
contains
  subroutine share
    integer :: i
    owner = -1
    !$omp parallel do schedule(runtime)
    do i = 1, 14
      owner(i) = omp_get_thread_num()
    end do
  end subroutine
end program
