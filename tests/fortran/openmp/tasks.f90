! Explicit tasks: recursion with a cut-off, dependences, task reductions and a detached task.
module task_examples
  use omp_lib, only: omp_event_handle_kind, omp_fulfill_event
  implicit none
contains
  recursive function fibonacci(n) result(f)
    integer, intent(in) :: n
    integer :: f, left, right
    if (n < 2) then
      f = n
      return
    end if
    !$omp task shared(left) firstprivate(n) final(n < 12) mergeable
    left = fibonacci(n - 1)
    !$omp end task
    !$omp task shared(right) firstprivate(n) if(n > 8) untied
    right = fibonacci(n - 2)
    !$omp end task
    !$omp taskwait
    f = left + right
  end function

  subroutine pipeline(raw, smooth, total, urgency)
    real, intent(out) :: raw(64), smooth(62), total
    integer, intent(in) :: urgency
    integer :: i
    !$omp parallel
    !$omp single
    !$omp task depend(out: raw) priority(urgency)
    raw = [(sin(0.1 * i), i = 1, 64)]
    !$omp end task
    !$omp task depend(in: raw) depend(out: smooth)
    smooth = (raw(1:62) + raw(2:63) + raw(3:64)) / 3.0
    !$omp taskyield
    !$omp end task
    !$omp task depend(inout: smooth) depend(out: total)
    where (smooth < 0.0) smooth = 0.0
    total = sum(smooth)
    !$omp end task
    !$omp end single
    !$omp end parallel
  end subroutine

  integer function count_positive(rows) result(found)
    real, intent(in) :: rows(:, :)
    integer :: j
    found = 0
    !$omp taskgroup task_reduction(+: found)
    do j = 1, size(rows, 2)
      !$omp task in_reduction(+: found) firstprivate(j) shared(rows)
      found = found + count(rows(:, j) > 0.0)
      !$omp end task
    end do
    !$omp end taskgroup
  end function

  subroutine notify(message)
    character(len=*), intent(in) :: message
    integer(omp_event_handle_kind) :: sent
    !$omp task detach(sent) shared(message)
    print '(a)', trim(message)
    !$omp end task
    call omp_fulfill_event(sent)
    !$omp taskwait
  end subroutine
end module
