! Updates that are one instruction, and those that need a loop, under contention.
program atomic_update
  use omp_lib
  implicit none
  integer :: total, down, flipped, bits, most, i
  integer(1) :: tiny
  integer(8) :: doubled, halved
  real :: single
  real(8) :: double, least
  logical :: toggled

  total = 0; down = 0; flipped = 3; bits = 0; most = 0; tiny = 0; doubled = 1; halved = 2_8**50
  single = 0; double = 0; least = 9; toggled = .false.
  !$omp parallel private(i)
  do i = 1, 20001
    !$omp atomic
    total = total + 2
    !$omp atomic update seq_cst
    down = down - 1
    !$omp atomic
    flipped = 10 - flipped
    !$omp atomic
    single = single + 0.5
    !$omp atomic relaxed
    double = 0.25d0 + double
    !$omp atomic
    toggled = toggled .neqv. .true.
    !$omp atomic
    most = max(most, i + omp_get_thread_num())
  end do
  !$omp atomic
  bits = ior(bits, shiftl(1, 2 * omp_get_thread_num()))
  !$omp atomic
  tiny = tiny + 3_1
  !$omp atomic
  doubled = doubled * 6
  !$omp atomic
  halved = halved / 4
  !$omp atomic
  least = min(least, 2d0 - omp_get_thread_num())
  !$omp end parallel
  print *, total, down, flipped, bits, most, tiny, doubled, halved, single, double, least, toggled
end program
