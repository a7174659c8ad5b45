! Data is handed from thread to thread behind a flag.
program flush_handshake
  use omp_lib
  implicit none
  integer :: turn, seen, message

  turn = 0; message = 1
  !$omp parallel private(seen)
  do
    !$omp atomic read acquire
    seen = turn
    if (seen == omp_get_thread_num()) exit
  end do
  !$omp flush
  message = message * 10 + seen
  !$omp flush (message, turn)
  !$omp atomic write release
  turn = seen + 1
  !$omp end parallel
  print *, message, turn
end program
