import pytest

from rules.lints.helpers import check, fixed, function, loop, region
from support import llvm

pytestmark = pytest.mark.also_with_llvm

BARRIER = "omp.barrier // warning partial-barrier"


@pytest.mark.parametrize("construct", ["single", "master", "masked", "critical", "task"])
def test_a_barrier_that_not_all_reach(construct):
    check(function(f"omp.{construct} {region(BARRIER)}"))
    check(function(f"omp.{construct} {region('omp.parallel ' + region('omp.barrier'))}"))


def test_a_barrier_in_a_shared_loop():
    check(function(f"omp.wsloop {loop(BARRIER)}"))


def test_the_barrier_that_ends_a_construct():
    check(function("omp.master " + region("omp.single { // warning partial-barrier\nomp.terminator\n}")))
    check(function("omp.master " + region(f"omp.single nowait {region()}")))


@pytest.mark.parametrize(("other_way", "comment"), [("", "// info partial-barrier"), ("omp.barrier", "")])
def test_a_barrier_for_one_thread(other_way, comment):
    check(
        "llvm.func @omp_get_thread_num() -> i32\n",
        function(f"""
        %me = llvm.call @omp_get_thread_num() : () -> i32
        %zero = llvm.mlir.constant(0 : i32) : i32
        %first = llvm.icmp "eq" %me, %zero : i32
        scf.if %first {{
          omp.barrier {comment}
        }} else {{
          {other_way}
        }}
        llvm.cond_br %first, ^one, ^others
        ^one:
          omp.barrier {comment}
          llvm.br ^end
        ^others:
          {other_way}
          llvm.br ^end
        ^end:
    """),
    )


def test_critical_sections():
    check(
        """
        omp.critical.declare @lock
        llvm.func @locking() {
          omp.critical(@lock) {
            omp.terminator
          }
          llvm.return
        }
    """,
        function("""
        omp.critical {
          omp.critical(@lock) {
            llvm.call @locking() : () -> () // warning nested-critical: `@lock`
            omp.critical { // warning nested-critical: unnamed
              omp.terminator
            }
            omp.task {
              llvm.call @locking() : () -> ()
              omp.terminator
            }
            omp.terminator
          }
          omp.terminator
        }
    """),
    )


def test_zero_steps():
    check("""
        func.func @f(%n: i32) {
          %wide = arith.constant 0 : i64
          %zero = fir.convert %wide : (i64) -> i32
          acc.loop control(%i : i32) = (%n : i32) to (%n : i32) step (%zero : i32) { // warning zero-step
            acc.yield
          } attributes {seq = [#acc.device_type<none>]}
          omp.target host_eval(%n -> %last, %zero -> %step : i32, i32) {
            omp.teams {
              omp.distribute {
                omp.loop_nest (%i) : i32 = (%last) to (%last) step (%step) { // warning zero-step
                  omp.yield
                }
              }
              omp.terminator
            }
            omp.terminator
          }
          return
        }
    """)


@pytest.mark.parametrize(
    ("construct", "terminator", "severity"),
    [
        ("omp.task", "llvm.return", "warning"),
        ("omp.parallel", "acc.terminator", "warning"),
        ("acc.kernels", "omp.terminator", "warning"),
        ("acc.serial", "llvm.return", "warning"),
        ("acc.parallel", "acc.terminator", "info"),
    ],
)
def test_stray_terminators(construct, terminator, severity):
    fixed(check(function(f"{construct} {{\n{terminator} // {severity} stray-terminator\n}}")))


def test_a_region_may_end_the_program():
    check(function("omp.parallel {\nllvm.unreachable\n}"))


def test_a_loop_that_yields_a_value_crashes_translation():
    text = check(
        function(f"omp.wsloop {loop().replace('omp.yield', 'omp.yield(%n : i32) // warning stray-terminator')}")
    )
    llvm.assert_translation("crashes", text)
