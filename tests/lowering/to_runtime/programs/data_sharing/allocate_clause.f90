! LLVM 22 does not translate the clause. The alignment of a copy shows which allocator it comes from, and the small pool
! would run out if copies were not freed.
! Prints: 0 5050 100
program allocate_clause
  use omp_lib, hidden => omp_init_allocator
  interface
    ! The module's own interface lacks `bind(c)`, and does not link.
    integer(8) function omp_init_allocator(space, count, traits) bind(c)
      integer(8), value :: space
      integer, value :: count
      type(*) :: traits(*)
    end function
  end interface
  integer(omp_allocator_handle_kind) :: pages
  integer :: i, round, mine, total, misplaced, tasks
  pages = omp_init_allocator(omp_low_lat_mem_space, 3, [omp_alloctrait(omp_atk_alignment, 4096), &
    omp_alloctrait(omp_atk_pool_size, 100000), omp_alloctrait(omp_atk_fallback, omp_atv_abort_fb)])
  misplaced = 0
  tasks = 0
  do round = 1, 100
    total = 0
    mine = 1
    !$omp parallel firstprivate(mine) reduction(+: total) allocate(pages: mine, total)
    call check(mine)
    call check(total)
    !$omp do
    do i = 1, 100
      total = total + i * mine
    end do
    !$omp masked
    !$omp task firstprivate(mine) allocate(pages: mine)
    call check(mine)
    tasks = tasks + mine
    !$omp end task
    !$omp end masked
    !$omp single private(mine) allocate(pages: mine)
    call check(mine)
    !$omp end single
    !$omp sections private(mine) allocate(pages: mine)
    call check(mine)
    !$omp end sections
    !$omp end parallel
  end do
  !$omp teams num_teams(2) private(mine) allocate(pages: mine)
  call check(mine)
  !$omp end teams
  !$omp parallel private(mine) allocate(mine)
  mine = 2
  !$omp end parallel
  print *, misplaced, total, tasks
contains
  subroutine check(copy)
    integer :: copy
    !$omp atomic
    misplaced = misplaced + int(mod(loc(copy), 4096_8))
  end subroutine
end program
