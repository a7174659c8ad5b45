! A region uses values of many types from around it: addresses, lengths, extents and descriptors.
program parallel_captures
  use omp_lib
  implicit none
  real(8) :: grid(3, 0:3)
  character(7) :: words(0:3)

  grid = 0; words = '-'
  call fill(grid(1:3:2, :), words, 5, 2.5d0, (1.0, -2.0), .true.)
  print *, grid, words
contains
  subroutine fill(part, texts, n, scale, turn, flag, absent)
    real(8) :: part(:, 0:)
    character(*) :: texts(0:)
    integer, value :: n
    real(8), value :: scale
    complex, value :: turn
    logical, value :: flag
    integer, optional :: absent
    integer :: automatic(n, n + 1), me

    automatic = 7
    !$omp parallel private(me)
    me = omp_get_thread_num()
    part(:, me) = scale * size(automatic) + aimag(turn) * me + omp_get_num_threads()
    if (flag .and. .not. present(absent)) texts(me) = repeat(achar(65 + me), len(texts) - me)
    automatic(me + 1, n + 1) = me
    !$omp end parallel
    print *, automatic(:, n + 1)
  end subroutine
end program
