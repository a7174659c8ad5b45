! Which iterations each task gets shows in a firstprivate counter, which starts again in each task.
program taskloop_shares
  use omp_lib
  integer :: i, n, seen, place(23), threads
  logical :: in_final
  n = 23
  seen = 0
  !$omp parallel
  !$omp single
  threads = omp_get_num_threads()
  !$omp taskloop grainsize(5) firstprivate(seen)
  do i = 1, 23
    seen = seen + 1
    place(i) = seen
  end do
  print '(*(i3))', place
  !$omp taskloop num_tasks(4) firstprivate(seen) priority(2) untied mergeable
  do i = 1, 23
    seen = seen + 1
    place(i) = seen
  end do
  print '(*(i3))', place
  !$omp taskloop firstprivate(seen)
  do i = 1, 23
    seen = seen + 1
    place(i) = seen
  end do
  print '(*(i3))', place
  !$omp taskloop num_tasks(50) nogroup firstprivate(seen)
  do i = 1, 23
    seen = seen + i
    place(i) = seen
  end do
  !$omp taskwait
  print '(*(i3))', place
  !$omp taskloop final(n > 0) num_tasks(1) shared(in_final)
  do i = 1, 2
    in_final = omp_in_final()
  end do
  !$omp end single
  !$omp end parallel
  print *, threads, in_final
end program
