! `copyin` and `copyprivate` of a common block and of a saved variable.
program threadprivate_copyin
  use omp_lib
  implicit none
  integer :: level, marks(2), seen(2, 0:3)
  character(4), save :: label
  character(4) :: labels(0:3)
  common /settings/ level, marks
  !$omp threadprivate(/settings/, label)

  level = 3; marks = [10, 20]; label = 'init'; seen = 0; labels = '-'
  !$omp parallel copyin(/settings/, label)
  level = level + omp_get_thread_num()
  label(1:1) = achar(48 + level)
  !$omp barrier
  seen(1, omp_get_thread_num()) = level + sum(marks)
  labels(omp_get_thread_num()) = label
  !$omp single
  level = 77
  !$omp end single copyprivate(level)
  seen(2, omp_get_thread_num()) = level
  !$omp end parallel
  print *, seen, labels
end program
