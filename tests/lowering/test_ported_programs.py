"""Each pass makes of a program in LLVM 23 what it makes of the same program in 22, and 23's verifier accepts that.

No translation of 23 can be run. But what the passes make of 22 is compared with LLVM's translation in the other tests.
"""

import random
import re
from collections import Counter
from functools import cache

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.fixing import fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from support import flang, llvm
from support.fixtures import chunks, fixture_chunks, required_corpus
from support.generators.maps import MAPPERS, MODULE, random_maps
from support.marks import findings
from support.newer_llvm import generic_form
from support.tools import ROOT

RUNTIME, PRIVATIZERS, MAPPERS_PASS = "omp-to-runtime", "omp-materialize-privatizers", "omp-lower-mappers"
PROGRAMS = ROOT / "tests/lowering/to_runtime"
# Between them, these have each op and clause that the porting changes and that is lowered.
COMPILED = ["descriptors", "launches", "mappers", "parallel_clauses", "simd_loops", "teams_league"]


@cache
def ported(text):
    fixed = fix_all(Analysis(text, 23), Settings())
    return fixed.analysis.buffer.text if fixed else text


def result_of(text, name, release):
    """Returns the pass's result, or None if it refuses the text."""
    try:
        return lowered(Analysis(text, release), passes_named([name])).text
    except RefusedError:
        return None


def changed_by(names, old):
    """Compares the passes on a text of 22 and on its port, and returns the names of those that change it."""
    new, changed = ported(old), set()
    # Porting may move a kernel's loop bounds into `host_eval`. That is another program, with more code to lower.
    has_new_arguments = new.count("->") > old.count("->")
    for name in names:
        before, after = result_of(old, name, 22), result_of(new, name, 23)
        assert (before is None, before == old) == (after is None, after == new), f"{name}\n{new}"
        if after not in (None, new):
            is_equal = generic_form(after) == generic_form(ported(before))
            assert is_equal or (name == RUNTIME and has_new_arguments), f"{name}\n{new}"
            changed.add(name)
    return changed


def passes_for(text):
    return [name for name in all_passes() if ("omp." if name.startswith("omp-") else "acc.") in text]


def in_llvm_functions(text):
    return re.sub(r"(?m)^( *)return", r"\1llvm.return", text).replace("func.func", "llvm.func")


def changes_in(texts):
    """Compares the passes on each text that needs porting and can be ported. Others are read alike by both releases."""
    candidates = [text for text in texts if passes_for(text) and not llvm.uses_fir(text) and ported(text) != text]
    valid = [text for text in candidates if all(found.severity != "error" for found in findings(text))]
    usable = [text for text in valid if llvm.verify(ported(text), release=23).outcome == "accepts"]
    return Counter(name for text in usable for name in changed_by(passes_for(text), text))


def test_the_fixtures():
    assert changes_in(map(in_llvm_functions, fixture_chunks()))[RUNTIME] > 5


def test_random_maps():
    functions = []
    for seed in range(20):
        lines, maps = random_maps(random.Random(seed), 22)
        body = "\n".join(lines).replace("(delete)", "(to)")
        entries = f"map_entries({', '.join(maps)} : {', '.join(['!llvm.ptr'] * len(maps))})"
        functions.append(
            f"llvm.func @f{seed}(%v: !llvm.ptr) {{\n{body}\nomp.target_data {entries} {{\nomp.terminator\n}}\nllvm.return\n}}\n"
        )
    names = {RUNTIME, MAPPERS_PASS}
    assert changed_by(names, f"{MODULE}{MAPPERS}{''.join(functions)}}}\n") == names


@pytest.mark.slow
@pytest.mark.parametrize("name", COMPILED)
def test_compiled_programs(name):
    [program] = PROGRAMS.rglob(f"{name}.f90")
    flags = ["-fopenmp-targets=x86_64-unknown-linux-gnu"] * ("offload" in program.parts[-3:])
    old = flang.final_mlir(program, *flags)
    assert RUNTIME in changed_by([RUNTIME, PRIVATIZERS, MAPPERS_PASS], old)
    assert '"omp.' not in generic_form(result_of(generic_form(ported(old)), RUNTIME, 23))


@pytest.mark.slow
def test_a_corpus():
    changes = changes_in(chunk for file in required_corpus() for chunk in chunks(file.read_text(encoding="utf-8")))
    assert changes[RUNTIME]
