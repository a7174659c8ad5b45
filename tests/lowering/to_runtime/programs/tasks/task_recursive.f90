! Tasks share their creator's locals, and `taskwait` makes their results visible.
program task_recursive
  use omp_lib
  implicit none
  integer :: answers(0:3)

  answers = 0
  !$omp parallel
  answers(omp_get_thread_num()) = fibonacci(10 + omp_get_thread_num())
  !$omp end parallel
  print *, answers, fibonacci(7)
contains
  recursive integer function fibonacci(n) result(value)
    integer, value :: n
    integer :: a, b
    value = n
    if (n < 2) return
    !$omp task shared(a) final(n < 5) mergeable
    a = fibonacci(n - 1)
    !$omp end task
    !$omp task shared(b) priority(n)
    b = fibonacci(n - 2)
    !$omp end task
    !$omp taskyield
    !$omp taskwait
    value = a + b
  end function
end program
