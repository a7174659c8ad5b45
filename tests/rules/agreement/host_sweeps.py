"""Compares our errors in the host dialects with the real verifier's. For a long run, from `tests/`:

python -m rules.agreement.host_sweeps COUNT [SEED]
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

from support import differential, flang, llvm
from support.fixtures import chunks
from support.generators.mutants import Mutator
from support.generators.retyping import Retyper, samples
from support.tools import ROOT

KINDS = ("hlfir", "fir", "llvm", "standard")
_DIALECTS = "fir|hlfir|llvm|func|arith|math|cf|scf|memref"
_LONGEST_MUTATED = 20_000


@cache
def modules(kind):
    """Returns valid modules: flang's output at one of three stages, or the upstream dialects as people write them."""
    if kind == "standard":
        return chunks((ROOT / "tests/rules/host/standard.mlir").read_text())
    if kind == "llvm":
        return [llvm.final_mlir(module) for module in modules("hlfir")]
    with tempfile.TemporaryDirectory() as folder:
        parts = (ROOT / "tests/fortran/language.f90").read_text().split("! -----\n")
        programs = [Path(folder, f"part{number}.f90") for number in range(len(parts))]
        for program, part in zip(programs, parts, strict=True):
            program.write_text(part)
        return [flang.hlfir(program, action=f"-emit-{kind}") for program in programs]


def small_modules(kind):
    return [module for module in modules(kind) if len(module) < _LONGEST_MUTATED]


def in_generic_form(texts):
    return chunks(llvm.printed("\n// -----\n".join(texts), "--split-input-file", "--mlir-print-op-generic"))


def on_mutants(kind, count, seed, release=22):
    mutants = Mutator(small_modules(kind), seed, _DIALECTS).mutants(count)
    return differential.compare(mutants, release, every_dialect=True)


def on_retyped_ops(count, seed):
    generic = in_generic_form([module for kind in KINDS for module in small_modules(kind)])
    retyper = Retyper((sample for module in generic for sample in samples(module)), seed)
    return differential.compare(retyper.mutants(count), 22, every_dialect=True)


if __name__ == "__main__":
    count, seed = (*map(int, sys.argv[1:]), 0)[:2]
    for kind in KINDS:
        differential.report(kind, on_mutants(kind, count, seed))
    differential.report("retyped ops", on_retyped_ops(count, seed))
