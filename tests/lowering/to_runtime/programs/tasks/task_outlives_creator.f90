! A task's copies outlive the frame of the procedure that made it.
program task_outlives_creator
  use omp_lib
  implicit none
  integer, save :: results(8), team
  integer :: i

  !$omp parallel
  !$omp master
  team = omp_get_num_threads()
  do i = 1, 8
    call spawn(i)
    call scribble(i)
  end do
  !$omp end master
  !$omp end parallel
  print *, team, results
contains
  recursive subroutine spawn(number)
    integer, value :: number
    integer :: local(4)
    real(8) :: start
    local = number * [1, 2, 3, 4]
    !$omp task firstprivate(number, local) private(start)
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.002)
    end do
    results(number) = sum(local)
    !$omp end task
  end subroutine

  recursive subroutine scribble(number)
    integer :: number
    integer, volatile :: junk(200)
    junk = -number
  end subroutine
end program
