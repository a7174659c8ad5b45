! Copies whose size or length is known only at run time, and a common block.
program private_dummies
  use omp_lib
  implicit none
  integer :: numbers(6), first, second(2)
  common /pair/ first, second

  numbers = [1, 2, 3, 4, 5, 6]; first = 1; second = 2
  call change(numbers(::2), numbers, 4, 'sample')
  print *, numbers, first, second
contains
  subroutine change(strided, sized, n, text)
    integer :: strided(:), n, sized(n), me, sums(0:3)
    character(*) :: text
    integer :: first, second(2)
    common /pair/ first, second
    character(len(text)) :: copy, copies(0:3)

    sums = 0; copy = text; copies = ''
    !$omp parallel firstprivate(strided, sized, copy, /pair/) private(me)
    me = omp_get_thread_num()
    strided(1) = 10 * me; sized(n) = 100 * me; copy(me + 1:me + 1) = '_'; first = first + 1000 * me
    !$omp barrier
    sums(me) = sum(strided) + sum(sized) + first + sum(second)
    copies(me) = copy
    !$omp end parallel
    print *, sums, copies, copy
  end subroutine
end program
