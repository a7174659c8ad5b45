! Every operator starts from its neutral value, and takes in what the variable held.
program reduction_operators
  use omp_lib
  implicit none
  integer :: i, total, factors, least, most, common_bits, any_bits, odd_bits
  logical :: every, some, same, differ

  total = 100; factors = 2; least = 50; most = -50; common_bits = 255; any_bits = 256; odd_bits = 1
  every = .true.; some = .false.; same = .true.; differ = .false.
  !$omp parallel do reduction(+: total) reduction(*: factors) reduction(min: least) reduction(max: most) &
  !$omp reduction(iand: common_bits) reduction(ior: any_bits) reduction(ieor: odd_bits) &
  !$omp reduction(.and.: every) reduction(.or.: some) reduction(.eqv.: same) reduction(.neqv.: differ)
  do i = 1, 9
    total = total + i * omp_get_thread_num()
    factors = factors * i
    least = min(least, 20 - i)
    most = max(most, -20 - i)
    common_bits = iand(common_bits, 240 + i)
    any_bits = ior(any_bits, shiftl(1, omp_get_thread_num()))
    odd_bits = ieor(odd_bits, i * 5)
    every = every .and. i /= 8
    some = some .or. omp_get_thread_num() == 3
    same = same .eqv. i > 3
    differ = differ .neqv. i > 2
  end do
  print *, total, factors, least, most, common_bits, any_bits, odd_bits, every, some, same, differ
end program
