! Structured data regions: every data clause, array sections, optional arguments and host_data.
subroutine diffuse(n, field, source, edge, steps)
  implicit none
  integer, intent(in) :: n, steps
  real, intent(inout) :: field(0:n + 1)
  real, intent(in), optional :: source(n)
  real, intent(out) :: edge(2)
  real :: work(n)
  integer :: i, step
  !$acc data copy(field(0:n + 1)) create(work) copyout(zero: edge) copyin(readonly: source)
  do step = 1, steps
    !$acc parallel loop present(field, work)
    do i = 1, n
      work(i) = 0.5 * (field(i - 1) + field(i + 1))
    end do
    !$acc parallel loop present(field, work) no_create(source)
    do i = 1, n
      field(i) = work(i)
      if (present(source)) field(i) = field(i) + source(i)
    end do
  end do
  !$acc serial present(field, edge)
  edge(1) = field(1)
  edge(2) = field(n)
  !$acc end serial
  !$acc end data
end subroutine

subroutine transform(signal, use_gpu)
  implicit none
  complex, intent(inout) :: signal(1024)
  logical, intent(in) :: use_gpu
  interface
    subroutine library_fft(data, length)
      complex, intent(inout) :: data(*)
      integer, value :: length
    end subroutine
  end interface
  !$acc data copy(signal) if(use_gpu)
  !$acc host_data use_device(signal) if(use_gpu) if_present
  call library_fft(signal, 1024)
  !$acc end host_data
  !$acc end data
end subroutine

subroutine fill_device_buffer(n, buffer, pattern)
  implicit none
  integer, intent(in) :: n, pattern(4, 8)
  integer, intent(out) :: buffer(n)
  integer :: i
  !$acc data deviceptr(buffer) copyin(pattern(1:4, 2))
  !$acc parallel loop deviceptr(buffer) present(pattern(1:4, 2))
  do i = 1, n
    buffer(i) = pattern(1 + mod(i, 4), 2)
  end do
  !$acc end data
end subroutine
