"""What `omp-to-runtime` writes, what it leaves alone and what it refuses."""

import re

import pytest

from lowering.to_runtime.helpers import BARRIER, MAP, PROGRAMS, function, loop, lower, refusal, region, valid
from support import flang, llvm, running

READABLE = function("""
    // before
    llvm.store   %n, %x : i32, !llvm.ptr  // as written
    omp.parallel {
      // inside é
      llvm.store   %n, %x : i32, !llvm.ptr  // beside
      omp.task {
        omp.terminator
      }
      omp.terminator
    }
""")


@pytest.mark.also_with_llvm
def test_ops_keep_their_text_and_comments():
    host, outlined = valid(READABLE).split("llvm.func internal @f.parallel(")
    assert "  // before\n  llvm.store   %n, %x : i32, !llvm.ptr  // as written\n" in host
    assert "  // omp.parallel: a new team runs @f.parallel, and is waited for\n  llvm.call @__kmpc_fork_call(" in host
    assert "  // inside é\n  llvm.store   %n, %x : i32, !llvm.ptr  // beside\n" in outlined


@pytest.mark.also_with_llvm
def test_comments_in_and_between_the_parts_of_a_construct_are_kept_in_order():
    text = valid(
        function("""
        omp.wsloop  // 1
            nowait {  // 2
          omp.simd {
            // 3
            omp.loop_nest (%i) : i32 = (%n)  // 4
                to (%n) step (%n) {
              omp.yield  // 5
            }
          } {omp.composite}
        } {omp.composite, my.link = "a://b"}
        omp.sections {
          // 6
          omp.section {
            omp.terminator  // 7
          }
          // 8
          omp.section {
            omp.terminator  // 9
          }
          omp.terminator  // 10
        }
        omp.atomic.capture {
          omp.atomic.read %y = %x : !llvm.ptr, !llvm.ptr, i32  // 11
          omp.atomic.update %x : !llvm.ptr {
          ^bb0(%old: i32):
            %new = llvm.add %old, %n : i32  // 12
            omp.yield(%new : i32)
          }
        }
        """).replace("%c: i1", "%y: !llvm.ptr")
    )
    assert re.findall(r"(?m)// ([0-9]+)$", text) == [str(n) for n in range(1, 13)]
    assert "//b" not in text


def test_line_ends_and_a_byte_order_mark_change_nothing_else():
    for source in (READABLE, f"module {{\n{READABLE}}}\n"):
        clean = lower(source).text
        assert lower(source.replace("\n", "\r\n")).text == clean.replace("\n", "\r\n")
        assert lower(f"\ufeff{source}").text == f"\ufeff{clean}"
        assert lower(source.rstrip()).text.rstrip() == clean.rstrip()
        assert lower(source.replace("  ", "\t")).text.split() == clean.split()


@pytest.mark.also_with_llvm
def test_a_module_on_one_line():
    body = region("omp.parallel", region("omp.task", "omp.barrier")) + "\nomp.flush omp.taskwait"
    assert not re.search(r"(?m)^[^/\n]*omp\.", valid(" ".join(f"module {{ {function(body)} }}".split())))


@pytest.mark.parametrize(
    ("source", "comment"),
    [
        (loop("omp.wsloop schedule(dynamic)"), "schedule 35 (dynamic) + 0x40000000 (nonmonotonic)"),
        (loop("omp.wsloop schedule(guided, monotonic)"), "schedule 36 (guided) + 0x20000000 (monotonic)"),
        (loop("omp.wsloop schedule(auto) ordered(0)"), "schedule 38 (auto) + 0x20 (ordered)"),
        (loop("omp.wsloop schedule(static = %n : i32)"), "schedule 33 (static, chunked)"),
        (region("omp.parallel proc_bind(spread)"), "proc_bind(spread) is 4"),
        (region("omp.task priority(%n : i32) final(%c)"), "flags 33 (tied | priority), plus 2 if it is final"),
        ("omp.taskwait depend(taskdependmutexinoutset -> %x : !llvm.ptr)", "depend(mutexinoutset: %x) is kind 4"),
    ],
)
@pytest.mark.also_with_llvm
def test_comments_decode_constants(source, comment):
    assert comment in valid(function(source))


@pytest.mark.also_with_llvm
def test_new_names_avoid_the_users():
    before = (
        "!f_task = i8\nllvm.func @f.parallel()\nllvm.func @kmp.ident()\nllvm.func @__kmpc_barrier(!llvm.ptr, i32)\n"
    )
    branching = "%0 = llvm.add %n, %thread : i32\nllvm.br ^bb1(%0 : i32)\n^bb1(%1: i32):\nomp.barrier"
    inner = [region(header, branching) for header in ("omp.master", "omp.critical", "omp.task", "omp.parallel")]
    text = valid(function("\n".join(["%thread = llvm.add %n, %n : i32", *inner, branching]), before))
    assert "llvm.func internal @f.parallel_1(" in text
    assert text.count("llvm.func @__kmpc_barrier(") == 1


def test_numbered_captures_and_reduction_copies_are_named_after_their_variables(tmp_path):
    program = tmp_path / "names.f90"
    program.write_text("""
        subroutine add(total)
          integer :: total, weight
          integer, save :: table(9)
          weight = 2
          !$omp parallel do reduction(+:total)
          do i = 1, 9
            total = total + table(i) * weight
          end do
        end subroutine
    """)
    outlined = valid(flang.final_mlir(program)).split("llvm.func internal @_QPadd.parallel(")[1]
    assert "%weight: !llvm.ptr, %total: !llvm.ptr) {" in outlined
    assert "%table = llvm.mlir.addressof @_QFaddEtable" in outlined
    assert "%total.partial = llvm.alloca" in outlined


@pytest.mark.also_with_llvm
def test_a_region_need_not_end():
    endless = "llvm.br ^again\n^again:\nllvm.cond_br %c, ^again, ^never\n^never:\nllvm.unreachable"
    text = valid(function("\n".join(f"omp.{name} {{\n{endless}\n}}" for name in ("parallel", "single", "task"))))
    assert text.count("llvm.unreachable") == 3


def test_a_module_without_constructs_stays_as_it_is():
    assert lower(function("llvm.store %n, %x : i32, !llvm.ptr")).text == function("llvm.store %n, %x : i32, !llvm.ptr")


def test_a_foreign_attribute_is_not_dropped_in_silence():
    [note] = lower(function("omp.barrier {my.mark}")).notes
    assert "`my.mark`" in note.message


CANCEL = "omp.cancel cancellation_construct_type(parallel)"
ENDLESS = "llvm.br ^again\n^again:\nllvm.br ^again"
PRIVATIZED = region("omp.parallel private(@p %x -> %mine : !llvm.ptr)", "llvm.store %n, %mine : i32, !llvm.ptr")


def privatizer(init):
    return f"omp.private {{type = private}} @p : i32 init {{\n^bb0(%a: !llvm.ptr, %b: !llvm.ptr):\n{init}\n}}\n"


@pytest.mark.also_with_llvm
def test_a_privatizer_may_end_in_several_places():
    valid(function(PRIVATIZED, privatizer("omp.yield(%b : !llvm.ptr)\n^other:\nomp.yield(%b : !llvm.ptr)")))


@pytest.mark.also_with_llvm
def test_a_spare_block_argument_that_nothing_uses_does_no_harm():
    assert "%spare" not in valid(function(region("omp.master", "^bb0(%spare: i32):")))


def test_release_20_has_no_arguments_for_has_device_addr():
    assert not running.omp_ops(lower(function(region("omp.target has_device_addr(%x : !llvm.ptr)")), 20).text)


@pytest.mark.parametrize(
    ("source", "place", "words"),
    [
        (function(region("omp.workshare")), "omp.workshare", "flang's passes"),
        (function(region("omp.parallel", f"‸{CANCEL}")), "omp.cancel", "only with the construct"),
        (function(region("omp.parallel", f"{CANCEL}\n{region('omp.master', 'omp.barrier')}")), "omp.master", "skip"),
        (function("‸omp.allocate_dir (%x : !llvm.ptr)\nomp.barrier"), "omp.allocate_dir", "the whole function"),
        (function("omp.taskwait nowait"), "nowait", "`nowait` on `omp.taskwait`"),
        (
            function(region("omp.parallel allocate(%n : i32 -> %x : !llvm.ptr)")),
            "allocate(%n : i32 -> %x : !llvm.ptr)",
            "`allocate` on `omp.parallel`",
        ),
        (function("omp.master {\nllvm.return\n}"), "llvm.return", "leaves a construct"),
        (function("scf.if %c {\nomp.barrier\n}"), "omp.barrier", "inside `scf.if`"),
        (function("%0 = fir.alloca i32\nomp.barrier"), "omp.barrier", "`tco --emit-final-mlir`"),
        (f"module attributes {{omp.is_target_device = true}} {{\n{BARRIER}}}", "omp.barrier", "device code"),
        (f'module attributes {{llvm.data_layout = "e-p:32:32"}} {{\n{BARRIER}}}', "omp.barrier", "64 bits"),
        (f"llvm.func @__kmpc_barrier(i32)\n{BARRIER}", "llvm.func", "needs this name"),
        (f"llvm.func @__kmpc_barrier(!llvm.ptr, i32) -> i32\n{BARRIER}", "llvm.func", "needs this name"),
        ("omp.barrier\n", "omp.barrier", "not in a function"),
        (function("omp.terminator\n^next:"), "omp.terminator", "ends no construct"),
        (function(region("my.op")), "omp.terminator", "inside `my.op`"),
        (function(region("omp.single", region("my.op"))), "omp.terminator", "inside `my.op`"),
        (function(region("omp.master", "^bb0(%a: i32):\nllvm.store %a, %x : i32, !llvm.ptr")), "%a", "no clause"),
        (function(region("omp.target", "^bb0(%a: i32):\n%0 = llvm.add %a, %a : i32")), "%a", "no clause"),
        (function(f"{MAP}llvm.store %n, %m : i32, !llvm.ptr"), "%m", "describes a map"),
        (function(f"{MAP}omp.atomic.write %m = %n : !llvm.ptr, i32"), "%m", "describes a map"),
        (function(PRIVATIZED, privatizer(ENDLESS)), "private(@p %x -> %mine : !llvm.ptr)", "never yields"),
        (function("%0 = omp.threadprivate %x : !llvm.ptr -> !llvm.ptr"), "omp.threadprivate", "address of a global"),
        (function(region("omp.target", "‸omp.barrier")), "omp.barrier", "inside `omp.target`"),
        (function(region("omp.parallel", f"‸omp.barrier\n{CANCEL}")), "omp.barrier", "`omp.cancel`"),
        (function(region("‸omp.parallel", f"scf.if %c {{\n{CANCEL}\n}}")), "omp.cancel", "inside `scf.if`"),
    ],
)
def test_a_refusal_names_its_place_and_reason(source, place, words):
    found, message = refusal(source)
    assert found == place
    assert words in message


def test_generic_form_with_locations_gives_the_same_program(tmp_path):
    module = flang.final_mlir(PROGRAMS / "data_sharing/private_allocatables.f90")
    generic = llvm.run("fir-opt", module, "--mlir-print-op-generic", "--mlir-print-debuginfo").output
    ours, theirs = running.executable(lower(generic).text, tmp_path / "a"), running.executable(module, tmp_path / "b")
    assert running.output(ours, 4) == running.output(theirs, 4)
