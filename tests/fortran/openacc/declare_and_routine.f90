! Device-resident variables of modules and procedures, and routines at each level of parallelism.
module material
  implicit none
  real :: stiffness(4) = [1.0, 2.0, 4.0, 8.0]
  real, allocatable :: strain(:)
  real :: workspace(64), archive(1024)
  !$acc declare copyin(stiffness) create(strain)
  !$acc declare device_resident(workspace) link(archive)
contains
  pure real function stress(e, grade)
    !$acc routine seq
    real, intent(in) :: e
    integer, intent(in) :: grade
    stress = stiffness(grade) * e
  end function

  real function soften(e)
    !$acc routine seq bind("soften_device")
    real, intent(in) :: e
    soften = tanh(e)
  end function

  subroutine load_column(n, column)
    !$acc routine vector
    integer, intent(in) :: n
    real, intent(inout) :: column(n)
    integer :: i
    !$acc loop vector
    do i = 1, n
      column(i) = stress(soften(column(i)), 1 + mod(i, 4))
    end do
  end subroutine

  subroutine load_plane(n, plane)
    !$acc routine worker nohost
    integer, intent(in) :: n
    real, intent(inout) :: plane(n, n)
    integer :: j
    !$acc loop worker
    do j = 1, n
      call load_column(n, plane(:, j))
    end do
  end subroutine

  subroutine load_block(n, body)
    !$acc routine gang(dim: 1) nohost
    integer, intent(in) :: n
    real, intent(inout) :: body(n, n, n)
    integer :: k
    !$acc loop gang(dim: 1)
    do k = 1, n
      call load_plane(n, body(:, :, k))
    end do
  end subroutine

  subroutine simulate(n, body, weights)
    integer, intent(in) :: n
    real, intent(inout) :: body(n, n, n)
    real, intent(in) :: weights(n)
    real :: diagonal(n)
    integer :: i
    !$acc declare copy(body) copyin(weights) create(diagonal)
    allocate (strain(n))
    !$acc parallel num_gangs(8) present(body)
    call load_block(n, body)
    !$acc end parallel
    !$acc parallel loop present(body, weights, diagonal)
    do i = 1, n
      diagonal(i) = body(i, i, i)
      strain(i) = weights(i) * diagonal(i)
    end do
    !$acc update self(strain)
    print *, strain
    deallocate (strain)
  end subroutine
end module
