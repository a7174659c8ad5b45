"""Every use of a `host_eval` argument, in every shape of kernel, is judged as LLVM judges it."""

import re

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


@pytest.mark.parametrize("beside", BESIDE)
def test_we_agree_with_llvm(beside):
    kernels = [kernel(shape, use, BESIDE[beside]) for shape in SHAPES for use in ("bounds", "teams", "threads")]
    text = "\n// -----\n".join(kernels)
    stderr = llvm.verify(text, "--split-input-file").stderr
    first_lines = [text.count("\n", 0, match.start()) + 1 for match in re.finditer("omp.target", text)]
    rejected = [int(line) for line in re.findall(r"<stdin>:(\d+):\d+: error", stderr)]
    assert set(rejected) <= set(first_lines), stderr
    assert rejected
    ours = [
        line
        for line, one in zip(first_lines, kernels, strict=True)
        if any(d.severity == "error" for d in findings(one))
    ]
    assert ours == rejected
