! One thread's values reach all the others.
program single_copyprivate
  use omp_lib
  implicit none
  type pair
    integer :: a
    real :: b
  end type
  integer :: n, row(3), runs, sums(0:3), turn, seed
  integer, allocatable :: grown(:)
  character(3) :: word, words(0:3)
  type(pair) :: both

  runs = 0; sums = 0; words = '-'; seed = 5
  !$omp parallel private(n, row, word, both, grown, turn)
  allocate (grown(2))
  do turn = 1, 3
    n = -1; row = -1; word = '?'; both = pair(-1, -1); grown = -1
    !$omp single
    runs = runs + 1
    n = 10 * turn; row = [1, 2, turn]; word = 'yes'; both = pair(turn, 2); grown = [100, 200]
    !$omp end single copyprivate(n, row, word, both, grown)
    sums(omp_get_thread_num()) = sums(omp_get_thread_num()) + n + sum(row) + both%a + int(both%b) + sum(grown)
  end do
  words(omp_get_thread_num()) = word
  !$omp single firstprivate(seed)
  seed = seed + 1
  runs = runs + 100 * seed
  !$omp end single
  !$omp end parallel
  print *, runs, sums, words, seed
end program
