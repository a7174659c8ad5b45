! A shared loop inside each iteration of another.
program loop_nested_teams
  use omp_lib
  implicit none
  integer :: owner(5, 6), sums(6), i, j, row, outer

  call omp_set_max_active_levels(2)
  !$omp parallel do private(row, outer)
  do j = 1, 6
    row = 0
    outer = omp_get_thread_num()
    !$omp parallel do num_threads(2) reduction(+: row) schedule(static, 2)
    do i = 1, 5
      owner(i, j) = 10 * outer + omp_get_thread_num()
      row = row + i * j
    end do
    sums(j) = row
  end do
  print '(30i3)', owner, sums
end program
