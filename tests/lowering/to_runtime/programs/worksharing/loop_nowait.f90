! A thread leaves a `nowait` construct while another is still inside, and no other construct.
program loop_nowait
  use omp_lib
  implicit none
  integer :: passed(3), i
  logical :: overtaken(3)

  passed = 0; overtaken = .false.
  !$omp parallel
  !$omp do schedule(static, 1)
  do i = 0, omp_get_num_threads() - 1
    if (i == 1) overtaken(1) = is_passed(1, 20d0)
  end do
  !$omp end do nowait
  call pass(1)
  !$omp single
  if (omp_get_num_threads() > 1) overtaken(2) = is_passed(2, 20d0)
  !$omp end single nowait
  call pass(2)
  !$omp do schedule(static, 1)
  do i = 0, omp_get_num_threads() - 1
    if (i == 1) overtaken(3) = is_passed(3, 0.05d0)
  end do
  call pass(3)
  !$omp end parallel
  print *, overtaken, passed
contains
  subroutine pass(gate)
    integer :: gate
    !$omp atomic
    passed(gate) = passed(gate) + 1
  end subroutine

  logical function is_passed(gate, patience)
    integer :: gate, seen
    real(8) :: patience, start
    start = omp_get_wtime()
    do
      !$omp atomic read
      seen = passed(gate)
      is_passed = seen > 0
      if (is_passed .or. omp_get_wtime() > start + patience) return
    end do
  end function
end program
