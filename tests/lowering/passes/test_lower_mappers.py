import random
import re
from itertools import pairwise, starmap

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from support import flang, llvm, running
from support.fixtures import fixture_chunks
from support.generators.maps import MAPPERS, MODULE, RECORD, random_maps
from support.marks import findings
from support.tools import ROOT

PASSES = passes_named(["omp-lower-mappers"])
FLANG_PROGRAM = ROOT / "tests/fortran/openmp/declare_mapper.f90"
PLAIN = """omp.declare_mapper @m : i32 {
^entry(%v: !llvm.ptr):
  %map = omp.map.info var_ptr(%v : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr {name = "v"}
  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
}
"""


def lower(text, release=22):
    return lowered(Analysis(text, release), PASSES)


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return running.recording_runtime(tmp_path_factory.mktemp("runtime"))


def program(mappers, prepare=""):
    """Hands each mapper to the runtime, but those with `_only_nested` in their names."""
    text = MODULE + mappers + "llvm.func @enter(%memory: !llvm.ptr) {\n" + prepare
    for symbol, type_ in re.findall(r"omp.declare_mapper @(\w+)(?<!_only_nested) : (.*) \{", mappers):
        text += f"""%{symbol} = omp.map.info var_ptr(%memory : !llvm.ptr, {type_})
              map_clauses(to) capture(ByRef) mapper(@{symbol}) -> !llvm.ptr
            omp.target_enter_data map_entries(%{symbol} : !llvm.ptr)\n"""
    return text + "llvm.return\n}\n}\n"


@pytest.fixture
def check_calls(runtime, tmp_path):
    """LLVM's translation uses a function that has the mapper's name, and else writes its own."""

    def check(text, reference=None, release=22):
        result = lower(text, release)
        assert not result.notes
        assert running.llvm_ir(result.text, release).count("omp.arraymap") == 0
        theirs, ours = (
            running.output(running.executable(module, tmp_path / "program", runtime, release=release)).splitlines()
            for module in (reference or text, result.text)
        )
        assert len(ours) > 100
        assert running.first_difference(ours, theirs) is None

    return check


def random_mapper(seed, release):
    lines, maps = random_maps(random.Random(seed), release)
    entries = f"map_entries({', '.join(maps)} : {', '.join(['!llvm.ptr'] * len(maps))})"
    body = "\n".join([*lines, f"omp.declare_mapper.info {entries}"])
    return f"omp.declare_mapper @m{seed} : {RECORD} {{\n^entry(%v: !llvm.ptr):\n{body}\n}}\n"


@pytest.mark.parametrize("release", [21, 22])
def test_random_mappers_make_the_calls_that_llvms_make(check_calls, release):
    mappers = "".join(random_mapper(seed, release) for seed in range(80))
    check_calls(program(MAPPERS + mappers), release=release)


def test_flangs_mappers_make_the_calls_that_llvms_make(check_calls):
    mappers = re.findall(r"(?ms)^  omp.declare_mapper .*?^  \}\n", flang.final_mlir(FLANG_PROGRAM))
    assert len(mappers) == 2
    check_calls(program("".join(mappers)))


def test_a_recursive_mapper_follows_a_list_to_its_end(check_calls):
    """LLVM's translation overflows its stack on it, and so is given a chain of mappers as long as the list."""
    node = "!llvm.struct<(i64, ptr)>"

    def mapper(name, following):
        return f"""omp.declare_mapper @{name} : {node} {{
        ^entry(%node: !llvm.ptr):
          %link = llvm.getelementptr %node[0, 1] : (!llvm.ptr) -> !llvm.ptr, {node}
          %rest = omp.map.info var_ptr(%link : !llvm.ptr, {node}) map_clauses(tofrom) capture(ByRef)
              var_ptr_ptr(%link : !llvm.ptr) {following and f"mapper(@{following})"} -> !llvm.ptr
          %map = omp.map.info var_ptr(%node : !llvm.ptr, {node}) map_clauses(tofrom) capture(ByRef)
              members(%rest : [1] : !llvm.ptr) -> !llvm.ptr
          omp.declare_mapper.info map_entries(%map, %rest : !llvm.ptr, !llvm.ptr)
        }}\n"""

    chain = pairwise(["list", *(f"list{depth}_only_nested" for depth in range(3)), ""])
    links = "%node3 = llvm.mlir.zero : !llvm.ptr\n"
    for number in (2, 1, 0):
        links += f"""%node{number} = llvm.getelementptr %memory[{number}] : (!llvm.ptr) -> !llvm.ptr, {node}
            %link{number} = llvm.getelementptr %node{number}[0, 1] : (!llvm.ptr) -> !llvm.ptr, {node}
            llvm.store %node{number + 1}, %link{number} : !llvm.ptr, !llvm.ptr\n"""
    check_calls(program(mapper("list", "list"), links), program("".join(starmap(mapper, chain)), links))


@pytest.mark.parametrize("release", [21, 22])
@pytest.mark.also_with_llvm
def test_the_lowered_fixtures_are_valid(release):
    chunks = [chunk for chunk in fixture_chunks(release) if "omp.declare_mapper" in chunk]
    for text in (form for chunk in chunks for form in llvm.both_forms(chunk, release)):
        result = lower(text, release)
        assert result.text != text
        assert not result.notes
        llvm.assert_verifier("accepts", result.text, release=release)
        assert lower(result.text, release) == (result.text, [])


def test_what_was_written_stays_and_constants_are_explained():
    result = lower(PLAIN.replace("\n", "\r\n")).text
    assert result.startswith(PLAIN.replace("\n", "\r\n"))
    assert result.count("\n") == result.count("\r\n")
    assert 'llvm.func internal @".omp_mapper.m"(%handle: !llvm.ptr, %base: !llvm.ptr, %begin: !llvm.ptr,' in result
    assert "%map.implicit = llvm.mlir.constant(0x200 : i64)" in result
    assert "// v: to" in result


@pytest.mark.also_with_llvm
def test_names_that_the_module_has_are_respected():
    text = """%handle = llvm.mlir.zero : !llvm.ptr
        llvm.func @__tgt_mapper_num_components(!llvm.ptr) -> i64
        llvm.func @omp_map_name.0()\n"""
    result = lower(text + PLAIN.replace('"v"', r'"é\22\n%x"').replace("@m", '@"a b"')).text
    assert [found.message for found in findings(result) if found.severity == "error"] == []
    llvm.assert_verifier("accepts", result)


def test_fir_is_told_what_is_needed():
    text = flang.hlfir(FLANG_PROGRAM)
    result = lower(text)
    assert result.text == text
    assert ["tco --emit-final-mlir" in note.message for note in result.notes] == [True, True]


def test_a_mapper_that_needs_one_without_a_function_gets_none():
    user = PLAIN.replace("@m", "@user").replace("(ByRef)", "(ByRef) mapper(@m)")
    text = PLAIN.replace("ByRef", "ByCopy") + user
    result = lower(text)
    assert result.text == text
    assert [(note.line, note.message) for note in result.notes] == [
        (1, "`@m` gets no function: `%map` is not captured `ByRef`, so it has no address to hand over"),
        (6, "`@user` gets no function: it needs that of `@m`, which gets none"),
    ]


def test_it_is_not_offered_for_a_mapper_that_is_still_empty():
    snapshot = Analysis("omp.declare_mapper @m : i32 {\n^entry(%v: !llvm.ptr):\n}\n").snapshot
    op = snapshot.op_at(0)
    assert not PASSES[0].applies_at(op, snapshot)


@pytest.mark.parametrize(("text", "applies"), [(PLAIN, True), (PLAIN.replace("ByRef", "ByCopy"), False)])
def test_it_is_offered_only_where_it_changes_something(text, applies):
    snapshot = Analysis(text).snapshot
    op = snapshot.op_at(text.index("omp.map.info"))
    assert PASSES[0].applies_at(op, snapshot) is applies
