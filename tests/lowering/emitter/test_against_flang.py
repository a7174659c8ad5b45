"""The same directive, compiled by flang and expanded by us among flang's own declarations."""

import re
import subprocess
from collections import Counter

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.dialects.host.constants import number_of
from omp_acc_lsp.ide.directives import directive_of
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.lowering.emitter.whole_module import module_for
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.dumps import all_ops
from support.marks import findings
from support.tools import llvm_tool

DECLARATIONS = """
type pair
  real :: f(10)
  integer :: k
end type
integer :: n, q, i, j, bits, counts(3, 4)
real :: a(100), b(n, 5), c(:), e(-2:7), x, y
real, pointer :: p(:)
real, allocatable :: d(:)
integer, pointer :: r
logical :: l
type(pair) :: t, ts(4)
"""
# Each is spelled as the directive view spells it.
DIRECTIVES = [
    "parallel copy(a(2:n)) copyin(readonly: b(:,2)) copyout(zero: c(2:)) create(zero: t%f(1:3)) present(d(1:n)) async(q)",
    "parallel num_gangs(1, 2, 3) num_workers(4) vector_length(8) wait if(l) self default(present)",
    "parallel private(y) firstprivate(n) reduction(+: x) async(1) device_type(nvidia) async(2) num_gangs(2)",
    "parallel create(x) async device_type(*) wait(devnum: 1: 2, 3)",
    "serial reduction(max: x) reduction(.and.: l) reduction(ior: bits) reduction(+: counts) firstprivate(a)",
    "kernels no_create(a) deviceptr(b) attach(p) copyin(x) create(n) copyout(q) self(l) default(none)",
    "parallel loop copy(a(1:50)) reduction(+: x) private(y) firstprivate(q) gang(num: 2, static: *) tile(*, 2) async",
    "parallel loop copy(x) reduction(+: x) gang worker vector",
    "parallel loop collapse(2) device_type(nvidia, radeon) vector(32) vector_length(32) device_type(host) seq",
    "kernels loop gang(dim: 2) worker(4) reduction(*: x)",
    "kernels loop independent",
    "serial loop",
    "serial loop gang",
    "loop seq private(y)",
    "data copy(e(0:3), counts(2:3,4), ts(2)%f(:5)) copyin(t%k) wait(1, 2) async(q) if(l)",
    "host_data use_device(a) if(l) if_present",
    "enter data copyin(a(5)) create(zero: x) attach(p) async wait",
    "exit data copyout(a) delete(x) detach(p) async(1) wait(devnum: 1: 2) finalize",
    "update host(a(:9)) self(x) device(n) if_present async(1)",
    "update device(a) device_type(nvidia) async(2) wait",
    "init device_type(nvidia, *) device_num(1) if(l)",
    "shutdown device_type(host)",
    "set device_type(host) default_async(1) device_num(2)",
    "wait(1, q) async",
]
# What the two frontends may choose apart: the types, the names of recipes, and how many loops there are.
IGNORED = {"varType", "recipe", "inclusiveUpperbound", "operandSegmentSizes", "lowerbound", "upperbound", "step"}


def subroutine(number, directive):
    name = directive.split()[0]
    if "loop" in directive.split():
        inner = "do j = 1, n\nend do\n" * ("tile" in directive or "collapse" in directive)
        directive += f"\ndo i = 1, n\n{inner}end do"
    elif name in ("parallel", "serial", "kernels", "data", "host_data"):
        directive += f"\n!$acc end {name}"
    return f"subroutine s{number}(a, b, c, n){DECLARATIONS}!$acc {directive}\nend\n"


def compiled(source):
    command = [llvm_tool("flang"), "-fc1", "-emit-hlfir", "-fopenacc", "-ffree-form", "-x", "f95", "-", "-o", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def functions(text):
    return [op for op in all_ops(Snapshot(text, bundled(22))) if op.name == "func.func"]


@pytest.fixture(scope="module")
def by_flang():
    found = functions(compiled("".join(subroutine(*pair) for pair in enumerate(DIRECTIVES))))
    return dict(zip(DIRECTIVES, found, strict=True))


@pytest.fixture(scope="module")
def declarations():
    """Returns flang's function for `DECLARATIONS`, without the globals that describe the derived type."""
    [function] = functions(compiled(f"subroutine s(a, b, c, n){DECLARATIONS}end\n"))
    lines = function.whole_place.text.splitlines()
    return "\n".join(line for line in lines if "_QFsE." not in line) + "\n"


def expanded(declarations, directive):
    text = declarations.replace("    return", f"    // !$acc {directive}\n    return")
    expansion = expansion_at(Snapshot(text, bundled(22)), Buffer(text), text.index("// !$acc"))
    assert expansion.edits, expansion.reason
    return apply_edits(text, expansion.edits)


def constant(value):
    """Flang leaves some differences of constants to be folded later."""
    if value.op is None or value.op.name != "arith.subi":
        return number_of(value)
    left, right = map(constant, value.op.operands)
    return None if None in (left, right) else left - right


def summary(function, *, with_bounds):
    """Counts the acc ops by attributes and constant operands, except those that privatize a loop's own variables."""

    def is_loop_variable(op):
        return op is not None and op.name == "acc.private" and op.attributes["name"].text in ("i", "j")

    def described(op):
        ignored = {"strideInBytes"} if op.name == "acc.bounds" else IGNORED
        attributes = {
            name: (a.text.replace("2_8", "2"), [item.text for item in a.items]) for name, a in op.attributes.items()
        }
        operands = {
            name: [constant(use.value) for use in op.group(name) if not is_loop_variable(use.defining_op)]
            for name in op.definition.operands
            if with_bounds or op.name != "acc.bounds"
        }
        return str((op.name, sorted(item for item in (attributes | {f"{k} ": v for k, v in operands.items()}).items() if item[0].strip() not in ignored)))  # fmt: skip

    return Counter(described(op) for op in function.walk() if op.dialect == "acc" and not is_loop_variable(op))


def check_same(ours, flangs, *, with_bounds):
    ours, flangs = (summary(function, with_bounds=with_bounds) for function in (ours, flangs))
    assert ours == flangs, "\n".join(["only ours:", *(ours - flangs), "only flang's:", *(flangs - ours)])


@pytest.mark.parametrize("directive", DIRECTIVES)
def test_a_module_has_flangs_ops(directive, by_flang):
    [ours] = functions(module_for(f"!$acc {directive}", bundled(22)))
    check_same(ours, by_flang[directive], with_bounds=False)


@pytest.mark.parametrize("directive", DIRECTIVES)
def test_an_expansion_has_flangs_ops_and_bounds(directive, by_flang, declarations):
    [ours] = functions(expanded(declarations, directive))
    check_same(ours, by_flang[directive], with_bounds=True)


def test_expansions_in_fir_are_sound(declarations):
    more = ["data copy(p(2:), d(:n), b(2:n,:)) async(r) wait(counts(i,2), ts(i)%k, t%k + 1) if(l .and. n > 0)", "parallel private(t, ts, b, p) firstprivate(c, d) num_gangs(size(b), size(d, 1))", "serial reduction(+: b, d) reduction(min: c)"]  # fmt: skip
    text = "// -----\n".join(expanded(declarations, directive) for directive in [*DIRECTIVES, *more])
    llvm.printed(text, "--split-input-file")
    assert [found.message for found in findings(text)] == []


def parts(text):
    """Counts the words and clauses, each with the device types that it follows."""
    found, devices = Counter(), ""
    for part in re.findall(r"\w+(?:\((?:[^()]|\([^()]*\))*\))?", text):
        is_tag = part.startswith("device_type") and text.split()[1] not in ("init", "shutdown", "set")
        devices = part if is_tag else devices
        found[devices, part.replace(" ", "")] += 1
    return found


# The ops of `serial loop gang` are those of `serial loop gang auto`, so it may be read as either.
@pytest.mark.parametrize("directive", [directive for directive in DIRECTIVES if directive != "serial loop gang"])
def test_the_directive_view_reads_the_same_directive(directive, declarations):
    snapshot = Snapshot(expanded(declarations, directive), bundled(22))
    [function] = [op for op in all_ops(snapshot) if op.name == "func.func"]
    read = next(filter(None, (directive_of(op, snapshot) for op in function.walk() if op.dialect == "acc")))
    assert parts(read.text) == parts(f"!$acc {directive}")
