! Privatizers that allocate, copy and free.
program private_allocatables
  use omp_lib
  implicit none
  type bag
    integer, allocatable :: items(:)
  end type
  integer, allocatable :: copied(:, :), shaped(:), never(:), scalar
  character(:), allocatable :: text
  integer, target :: goal(3)
  integer, pointer :: view(:)
  type(bag) :: held
  integer :: report(7, 0:3), me

  allocate (copied(2:3, 2), source=5)
  allocate (shaped(-2:2), source=1)
  scalar = 8; text = 'abc'; goal = [1, 2, 3]; view => goal(2:); held%items = [4, 5]; report = 0
  !$omp parallel firstprivate(copied, scalar, view, held) private(shaped, never, me)
  me = omp_get_thread_num()
  copied(2, 1) = me; scalar = scalar + me; shaped = me; held%items(1) = me
  !$omp barrier
  report(:, me) = [sum(copied), lbound(shaped), sum(shaped), merge(1, 0, allocated(never)), scalar, sum(view), &
                   sum(held%items)]
  allocate (never(me + 1))
  view => null()
  !$omp end parallel
  print *, report, copied, shaped, scalar, allocated(never), view, held%items, text
end program
