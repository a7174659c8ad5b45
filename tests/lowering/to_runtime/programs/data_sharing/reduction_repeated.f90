! A result is complete after its loop's barrier, turn after turn, also in a team large enough to reduce as a tree.
program reduction_repeated
  use omp_lib
  implicit none
  integer :: total, late, outer, wrong, turn, i, rows(2)

  total = 0; late = 0; outer = 0; wrong = 0; rows = 0
  !$omp parallel num_threads(3 * omp_get_max_threads()) private(turn) reduction(+: wrong, outer)
  do turn = 1, 10
    !$omp do reduction(+: total, rows) schedule(dynamic)
    do i = 1, 20
      total = total + i
      rows = rows + [1, 2]
    end do
    if (total /= 210 * turn .or. rows(2) /= 40 * turn) wrong = wrong + 1
    !$omp barrier
    !$omp do reduction(+: late)
    do i = 1, turn - 3
      late = late + 1
    end do
    !$omp end do nowait
    outer = outer + 1
  end do
  !$omp end parallel
  print *, total, late, outer, wrong, rows
end program
