! Copies of scalars, arrays, text and records start as they should, and leave the originals alone.
program private_kinds
  use omp_lib
  implicit none
  type point
    integer :: x = 4
    real(8) :: y(2) = 0.5
  end type
  integer :: n, fixed(-1:1), me
  complex(8) :: z
  logical :: flag
  character(5) :: word
  type(point) :: copied, fresh
  character(70) :: lines(0:3)

  n = 1; fixed = [1, 2, 3]; z = (1, 2); flag = .true.; word = 'hello'; lines = ''
  copied = point(7, [1, 2]); fresh = point(9, [9, 9])
  !$omp parallel firstprivate(n, fixed, z, flag, word, copied) private(fresh, me)
  me = omp_get_thread_num()
  n = n + me; fixed(0) = me; z = z * me; flag = flag .neqv. me == 1
  word(me + 1:me + 1) = '*'
  copied%x = copied%x + me + fresh%x
  !$omp barrier
  write (lines(me), '(5i3, 2f5.1, l2, 1x, a, i3, 2f5.1)') n, fixed, lbound(fixed), z, flag, word, copied
  !$omp end parallel
  print '(a)', lines
  print *, n, fixed, z, flag, word, copied, fresh
end program
