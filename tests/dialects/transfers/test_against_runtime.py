"""The directions and the bytes are those that a run of LLVM's translation gives, under the runtime's reference counts."""

import random
import subprocess
from bisect import bisect
from collections import defaultdict
from pathlib import Path

import pytest

from omp_acc_lsp.dialects.transfers.loops import Loops
from support import flang, running
from support.transfers import tables

HERE = Path(__file__).parent
WITH_DEVICE = "-fopenmp-targets=x86_64-unknown-linux-gnu"
SMALLEST = 100  # each variable has at least this many bytes, and each descriptor fewer


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    compiled = tmp_path_factory.mktemp("runtime") / "runtime.o"
    subprocess.run(["cc", "-c", "-fPIC", HERE / "counting_runtime.c", "-o", compiled], check=True)
    return compiled


def copies(module, constructs, runtime, folder):
    """Returns the sizes of the copies for the line of each construct and each direction."""
    found, lines = defaultdict(list), [table.line for table in constructs]
    for line in running.output(running.executable(module, folder / "program", runtime)).splitlines():
        _, number, direction, size = line.split()
        found[lines[bisect(lines, int(number))], direction] += [int(size)] * (int(size) >= SMALLEST)
    return found


def predicted(table, direction):
    rows = (row for row in table.rows if getattr(row.transfer, f"{direction}_device"))
    return [(row.transfer.item.size.constant, row.is_certain) for row in rows]


@pytest.mark.parametrize("program", sorted(HERE.glob("programs/*.f90")), ids=lambda program: program.stem)
def test_each_construct_copies_what_is_predicted_from_hlfir_fir_and_the_llvm_dialect(program, runtime, tmp_path):
    final = flang.final_mlir(program, WITH_DEVICE)
    lowered = tables(final)
    seen = copies(final, lowered, runtime, tmp_path)
    for module in (flang.hlfir(program, WITH_DEVICE), flang.hlfir(program, WITH_DEVICE, action="-emit-fir"), final):
        for table, ran in zip(tables(module), lowered, strict=True):
            is_in_loop = bool(Loops().around(table.construct))
            for direction in ("to", "from"):
                rows = predicted(table, direction)
                assert all(is_certain for _, is_certain in rows), table.line
                if module is final and any(size is None for size, _ in rows):
                    assert program.stem == "descriptors"  # without FIR's types, an assignment may have reallocated it
                    continue
                total = sum(size for size, _ in rows) * (3 if is_in_loop else 1)
                assert total == sum(seen[ran.line, direction]), (table.line, direction)


SIZES = {"a": 104, "b": 200, "c": 1000}
MAP_TYPES = {
    "target": ["to", "from", "tofrom", "storage", "always, to", "always, tofrom"],
    "target_data": ["to", "from", "tofrom", "storage", "always, from", "ompx_hold, tofrom"],
    "target_enter_data": ["to", "storage", "always, to"],
    "target_exit_data": ["from", "from", "storage", "delete", "always, from"],
    "target_update": ["to", "from"],
}


def random_statements(choose, names, depth, *, has_branches):
    for _ in range(choose.randint(2, 5)):
        n, kind = next(names), choose.choice([*MAP_TYPES, *["branch", "loop"] * (has_branches and depth == 0)])
        if kind in ("branch", "loop"):
            inner = list(random_statements(choose, names, depth + 1, has_branches=has_branches))
            yield from (f"llvm.br ^head{n}(%yes : i1)", f"^head{n}(%go{n}: i1):")
            yield from (f"llvm.cond_br {'%c' if kind == 'branch' else f'%go{n}'}, ^body{n}, ^end{n}", f"^body{n}:")
            yield from (*inner, f"llvm.br ^end{n}" if kind == "branch" else f"llvm.br ^head{n}(%no : i1)", f"^end{n}:")
            continue
        variable, clauses = choose.choice("aabc"), choose.choice(MAP_TYPES[kind])
        pointer = f"var_ptr(%{variable}_ : !llvm.ptr, !llvm.array<{SIZES[variable]} x i8>)"
        yield f"%m{n} = omp.map.info {pointer} map_clauses({clauses}) capture(ByRef) -> !llvm.ptr"
        condition = "if(%c)" * (has_branches and kind != "target" and choose.random() < 0.2)
        yield f"omp.{kind} {condition} map_entries(%m{n} {f'-> %x{n}' * (kind == 'target')} : !llvm.ptr)" + " {" * (
            kind in ("target", "target_data")
        )
        if kind == "target_data" and depth < 2 and not condition:
            yield from random_statements(choose, names, depth + 1, has_branches=has_branches)
        yield from ("omp.terminator", "}") * (kind in ("target", "target_data"))


def random_module(seeds):
    lines = ['module attributes {omp.target_triples = ["x86_64-unknown-linux-gnu"]} {']
    for seed in seeds:
        lines += [f"llvm.func @f{seed}(%c: i1) {{", "%one = llvm.mlir.constant(1 : i64) : i64"]
        lines += ["%yes = llvm.mlir.constant(true) : i1", "%no = llvm.mlir.constant(false) : i1"]
        lines += [
            f"%{name}_ = llvm.alloca %one x !llvm.array<{size} x i8> : (i64) -> !llvm.ptr"
            for name, size in SIZES.items()
        ]
        lines += random_statements(random.Random(seed), iter(range(10**6)), 0, has_branches=seed % 2)
        lines += ["llvm.return", "}"]
    lines += ["llvm.func @forget()", "llvm.func @main() -> i32 {", "%zero = llvm.mlir.constant(0 : i32) : i32"]
    lines += ["%yes = llvm.mlir.constant(true) : i1", "%no = llvm.mlir.constant(false) : i1"]
    for seed in seeds:
        for flag in ("%yes", "%no"):
            lines += [f"llvm.call @f{seed}({flag}) : (i1) -> ()", "llvm.call @forget() : () -> ()"]
    return "\n".join([*lines, "llvm.return %zero : i32", "}", "}"])


def test_random_constructs_copy_nothing_that_is_not_predicted_and_without_branches_all_that_is(runtime, tmp_path):
    module = random_module(range(120))
    constructs = tables(module)
    seen, checked = copies(module, constructs, runtime, tmp_path), 0
    for table in constructs:
        for direction in ("to", "from"):
            sizes, ran = {size for size, _ in predicted(table, direction)}, set(seen[table.line, direction])
            assert ran <= sizes if int(table.symbol[1:]) % 2 else ran == sizes, (table.line, direction)
            checked += bool(ran)
    assert checked > 200
