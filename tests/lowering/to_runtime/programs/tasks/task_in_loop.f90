! Tasks made by a shared loop, with a team inside each.
program task_in_loop
  use omp_lib
  implicit none
  integer :: results(7), i, j, creator, total

  !$omp parallel do private(creator, total)
  do i = 1, 7
    creator = omp_get_thread_num()
    !$omp task
    total = 1000 * creator
    !$omp parallel do reduction(+: total) num_threads(1)
    do j = 1, i
      total = total + j
    end do
    !$omp critical
    results(i) = total
    !$omp end critical
    !$omp end task
  end do
  print *, results
end program
