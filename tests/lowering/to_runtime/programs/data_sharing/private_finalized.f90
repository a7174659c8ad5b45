! Each copy is finalized once, when its construct ends.
module counted
  implicit none
  integer :: finalized = 0
  type resource
    integer :: weight = 1
  contains
    final :: release
  end type
contains
  subroutine release(this)
    type(resource), intent(inout) :: this
    !$omp atomic
    finalized = finalized + this%weight
  end subroutine
end module

program private_finalized
  use counted
  implicit none
  type(resource), allocatable :: held
  integer :: i

  allocate (held)
  !$omp parallel private(held)
  held%weight = 1
  !$omp end parallel
  print *, finalized
  !$omp parallel
  !$omp do private(held)
  do i = 1, 8
    held%weight = 10
  end do
  !$omp end parallel
  print *, finalized
  !$omp parallel
  !$omp task private(held)
  held%weight = 100
  !$omp end task
  !$omp end parallel
  print *, finalized
end program
