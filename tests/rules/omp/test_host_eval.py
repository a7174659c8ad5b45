"""Every use of a `host_eval` argument, in every shape of kernel, is judged as LLVM judges it."""

import re
from itertools import product

import pytest

from support import llvm
from support.marks import findings

SHAPES = [
    "teams",
    "parallel",
    "teams parallel",
    "teams distribute",
    "teams distribute+simd",
    "teams loop",
    "teams parallel+distribute+wsloop",
    "teams parallel+distribute+wsloop+simd",
    "teams parallel wsloop",
    "parallel wsloop",
    "parallel wsloop+simd",
    "parallel loop",
    "parallel parallel wsloop",
    "wsloop",
    "simd",
    "teams taskloop",
]
WRAPPERS = ("distribute", "wsloop", "simd", "loop", "taskloop")
BESIDE = {
    "nothing": "",
    "a constant": "%k = llvm.mlir.constant(1 : i32) : i32",
    "a store": "%p = llvm.mlir.zero : !llvm.ptr\nllvm.store %p, %p : !llvm.ptr, !llvm.ptr",
    "an alloca": "%c = llvm.mlir.constant(1 : i32) : i32\n%p = llvm.alloca %c x i32 : (i32) -> !llvm.ptr",
    "a flush": "omp.flush",
    "a branch": "llvm.br ^next\n^next:",
    "an early exit": "%c = llvm.mlir.constant(true) : i1\nllvm.cond_br %c, ^out, ^next\n^out:\nomp.terminator\n^next:",
}
CASES = list(product(SHAPES, ("bounds", "teams", "threads")))
INVALID = [
    *product(("teams parallel wsloop", "parallel loop", "parallel parallel wsloop"), ("bounds", "threads")),
    *product(("parallel wsloop", "parallel wsloop+simd", "wsloop", "simd", "teams taskloop"), ["bounds"]),
    *product(("parallel", "teams parallel"), ["threads"]),
]
INVALID_UNLESS_TIGHTLY_NESTED = [
    *product(("teams parallel+distribute+wsloop", "teams parallel+distribute+wsloop+simd"), ("bounds", "threads")),
    *product(("teams distribute", "teams distribute+simd", "teams loop"), ["bounds"]),
    *product(("parallel wsloop", "parallel wsloop+simd"), ["threads"]),
]


def kernel(shape, use, beside):
    bound = "%host" if use == "bounds" else "%local"
    text = f"omp.loop_nest (%i) : i32 = ({bound}) to ({bound}) step ({bound}) {{\nomp.yield\n}}"
    text = text if shape.endswith(WRAPPERS) else ""
    clauses = {("teams", "teams"): "num_teams(to %host : i32)", ("parallel", "threads"): "num_threads(%host : i32)"}
    for group in reversed(shape.split()):
        for name in reversed(group.split("+")):
            end = "" if name in WRAPPERS else "omp.terminator"
            text = f"omp.{name} {clauses.get((name, use), '')} {{\n{text}\n{end}\n}}" + " {omp.composite}" * (
                "+" in group
            )
    local = "%local = llvm.mlir.constant(1 : i32) : i32"
    return f"func.func @f(%n: i32) {{\nomp.target host_eval(%n -> %host : i32) {{\n{local}\n{beside}\n{text}\nomp.terminator\n}}\nreturn\n}}"


def invalid_cases(beside):
    invalid = INVALID + INVALID_UNLESS_TIGHTLY_NESTED * (beside in ("a flush", "an early exit"))
    return [case for case in CASES if case in invalid]


@pytest.mark.parametrize("beside", BESIDE)
def test_we_report_the_invalid_uses(beside):
    found = [case for case in CASES if any(d.severity == "error" for d in findings(kernel(*case, BESIDE[beside])))]
    assert found == invalid_cases(beside)


@pytest.mark.parametrize("beside", BESIDE)
def test_llvm_agrees(beside):
    text = "\n// -----\n".join(kernel(*case, BESIDE[beside]) for case in CASES)
    stderr = llvm.verify(text, "--split-input-file").stderr
    first_lines = [text.count("\n", 0, match.start()) + 1 for match in re.finditer("omp.target", text)]
    case_at = dict(zip(first_lines, CASES, strict=True))
    rejected = [case_at.get(int(line)) for line in re.findall(r"<stdin>:(\d+):\d+: error", stderr)]
    assert rejected == invalid_cases(beside), stderr
