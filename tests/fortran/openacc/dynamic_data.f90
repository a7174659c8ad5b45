! Unstructured data lifetimes: enter and exit data, updates, and attaching a pointer member.
program dynamic_data
  implicit none
  type :: cloud
    integer :: count
    real, pointer :: height(:)
  end type
  type(cloud) :: drops
  real, allocatable :: speed(:)
  real, allocatable, target :: storage(:)
  integer :: i, step

  drops%count = 1000
  allocate (storage(drops%count), speed(drops%count))
  call random_number(storage)
  drops%height => storage

  !$acc enter data copyin(drops, storage) create(zero: speed)
  !$acc enter data attach(drops%height)

  do step = 1, 100
    !$acc parallel loop present(drops, speed)
    do i = 1, drops%count
      speed(i) = speed(i) + 0.01
      drops%height(i) = max(drops%height(i) - speed(i), 0.0)
    end do
    if (mod(step, 10) /= 0) cycle
    !$acc update self(storage(1:10)) if_present
    if (all(storage(1:10) == 0.0)) goto 10
    storage(1) = 1.0
    !$acc update device(storage(1:1)) if(step < 100)
  end do
10 continue

  !$acc update host(speed)
  !$acc exit data detach(drops%height)
  !$acc exit data copyout(storage) delete(drops, speed) finalize
  call summarise('height', storage)
  call summarise('speed', speed)

contains
  subroutine summarise(name, values)
    character(len=*), intent(in) :: name
    real, intent(in) :: values(:)
    print '(a, 2f8.3)', name // ': ', minval(values), maxval(values)
  end subroutine
end program
