"""Fortran programs of any size, which between them give each bundled pass work in every repetition."""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    flags: tuple[str, ...]
    loop_directive: str
    routine: str  # with `{n}` for its number

    def program(self, routines: int) -> str:
        bodies = "".join(self.routine.format(n=number) for number in range(routines))
        return f"module kernels\n  implicit none\ncontains\n{bodies}end module\n"


def long_subroutine(language: Language, loops: int) -> str:
    """Returns one subroutine with many loops, as in the time step of a weather model."""
    head = "subroutine step(a, b, n, total)\n  integer :: n, i\n  real :: a(n), b(n), total, t\n"
    loop = "  do i = 1, n\n    t = a(i) * {n}.5\n    b(i) = t\n    total = total + t\n  end do\n"
    body = "".join(f"  {language.loop_directive}\n{loop.format(n=number)}" for number in range(loops))
    return f"{head}{body}end subroutine\n"


OPENMP = Language(
    ("-fopenmp", "-fopenmp-version=52"),
    "!$omp parallel do private(t) reduction(+: total)",
    """
  real function scaled{n}(x)
    real, intent(in) :: x
    scaled{n} = x * {n}.5
  end function

  subroutine kernel{n}(a, n, total)
    integer :: n, i
    real :: a(n), total, step, offset
    real, allocatable :: work(:)
    allocate(work(n))
    offset = {n}.0
    !$omp parallel private(work) firstprivate(offset)
    !$omp do private(step) reduction(+: total)
    do i = 1, n
      step = a(i) + offset
      work(i) = step
      total = total + work(i)
    end do
    !$omp end parallel
    !$omp target map(tofrom: total)
    total = scaled{n}(total)
    !$omp end target
  end subroutine
""",
)

# Only for the llvm dialect. In HLFIR each derived type adds descriptors with lines of 7 KB, which dwarf the code.
OPENMP_WITH_MAPPERS = OPENMP._replace(
    routine=OPENMP.routine
    + """
  subroutine mapped{n}()
    type :: field{n}
      integer :: size
      real :: values(8)
    end type
    !$omp declare mapper(field{n} :: f) map(tofrom: f%size, f%values)
    type(field{n}) :: grid
    !$omp target map(tofrom: grid)
    grid%values(1) = grid%values(2)
    !$omp end target
  end subroutine
"""
)

OPENACC = Language(
    ("-fopenacc",),
    "!$acc parallel loop copyin(a) copyout(b) private(t) reduction(+: total)",
    """
  subroutine kernel{n}(a, b, n, total, is_large)
    integer :: n, i
    real :: a(n), b(n), total, step
    logical :: is_large
    !$acc enter data copyin(a) create(b) if(is_large)
    !$acc parallel loop present(a, b) private(step) reduction(+: total) async(1)
    do i = 1, n
      step = a(i) * {n}.5
      b(i) = step
      total = total + step
    end do
    !$acc serial copy(total) present(b) wait(1)
    total = total + b(1)
    !$acc end serial
    !$acc update self(b) if(is_large)
    !$acc exit data delete(a, b) if(is_large)
  end subroutine
""",
)
