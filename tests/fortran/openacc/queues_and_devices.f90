! Asynchronous queues, clauses for each device type, and the device's life cycle.
program queues_and_devices
  implicit none
  integer, parameter :: n = 512, blocks = 8
  real :: image(n, blocks), totals(blocks)
  integer :: i, b, queue, device
  logical :: accelerate

  read (*, *) device, accelerate
  call random_number(image)
  !$acc init device_type(nvidia) device_num(device) if(accelerate)
  !$acc set device_type(nvidia) device_num(device) if(accelerate)
  !$acc set default_async(3)

  !$acc enter data create(image) async
  !$acc wait
  do b = 1, blocks
    queue = 1 + mod(b, 2)
    !$acc update device(image(:, b)) async(queue)
    !$acc parallel loop present(image) async(queue) vector_length(32) &
    !$acc& device_type(nvidia) num_gangs(4) vector_length(128) gang &
    !$acc& device_type(host, multicore) num_gangs(2)
    do i = 1, n
      image(i, b) = sqrt(image(i, b))
    end do
  end do
  !$acc wait(1) async(2)

  !$acc data copyout(totals) async(2)
  !$acc kernels present(image, totals) wait(devnum: device: queues: 1, 2) async(2)
  !$acc loop independent device_type(radeon) worker(4) device_type(*) vector(32)
  do b = 1, blocks
    totals(b) = sum(image(:, b))
  end do
  !$acc end kernels
  !$acc end data

  !$acc serial present(image) wait async
  image(1, 1) = 0.0
  !$acc end serial
  !$acc exit data copyout(image) wait(2, 3) async(1)
  !$acc wait(1, 2)

  print *, totals, image(n, blocks)
  !$acc shutdown device_type(nvidia) device_num(device) if(accelerate)
end program
