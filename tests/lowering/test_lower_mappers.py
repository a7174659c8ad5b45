import random
import re
from itertools import pairwise, starmap, zip_longest

import pytest

from omp_acc_lsp.lowering.pipeline import lowered, passes_named
from omp_acc_lsp.rules.analysis import Analysis
from support import flang, llvm, running
from support.fixtures import fixture_chunks
from support.tools import ROOT

PASSES = passes_named(["omp-lower-mappers"])
FLANG_PROGRAM = ROOT / "tests/fortran/openmp/declare_mapper.f90"
MODULE = """module attributes {omp.target_triples = ["x86_64-unknown-linux-gnu"], omp.is_target_device = false,
  dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>,
    i32 = dense<32> : vector<2xi64>, i64 = dense<64> : vector<2xi64>>} {
"""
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
    source = ROOT / "tests/lowering/programs/recording_runtime.c"
    return running.c_object(source, tmp_path_factory.mktemp("runtime") / "runtime.o")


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
        # The first difference alone, since pytest would take minutes to compare the whole.
        assert [pair for pair in enumerate(zip_longest(ours, theirs)) if pair[1][0] != pair[1][1]][:1] == []

    return check


INNER = "!llvm.struct<(i32, i16, ptr)>"
RECORD = f"!llvm.struct<(i64, array<4 x array<5 x f32>>, ptr, {INNER}, i16, ptr, array<3 x {INNER}>)>"
# The position, the type, whether it is behind a pointer, and how many bounds it may have.
FIELDS = [
    ("0", "i64", False, 0),
    ("1", "!llvm.array<4 x array<5 x f32>>", False, 2),
    ("2", "f64", True, 3),
    ("3", INNER, False, 0),
    ("3, 1", "i16", False, 0),
    ("3, 2", "i32", True, 1),
    ("4", "i16", False, 0),
    ("5", "!llvm.array<6 x i16>", True, 1),
    ("6", f"!llvm.array<3 x {INNER}>", False, 1),
]
MAP_TYPES = ["to", "from", "tofrom", "tofrom", "always, to", "close, tofrom", "present, from", "implicit, tofrom"]
INNER_MAPPER = f"""omp.declare_mapper @inner : {INNER} {{
^entry(%v: !llvm.ptr):
  %map = omp.map.info var_ptr(%v : !llvm.ptr, i32) map_clauses(always, tofrom) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
}}
"""


def random_mapper(seed, release):
    """Of some fields of a record: alone or as its members, whole or as sections, with a mapper or without."""
    choose = random.Random(seed)
    map_types = MAP_TYPES + ["storage", "delete", "ompx_hold, to", "attach", "ref_ptr, to"] * (release >= 22)
    lines = [f"%n{number} = llvm.mlir.constant({number} : i64) : i64" for number in range(4)]
    lines += ["%loaded = llvm.load %v : !llvm.ptr -> i64", "%n4 = llvm.add %loaded, %n2 : i64"]

    def map_info(name, address, type_, more):
        clauses = f"map_clauses({choose.choice(map_types)}) capture(ByRef)"
        return f"{name} = omp.map.info var_ptr({address} : !llvm.ptr, {type_}) {clauses} {more}"

    fields = choose.sample(FIELDS, choose.randint(1, 4))
    # Of two members inside a third, LLVM 22 takes one for a neighbour, and finds a gap of negative size.
    if sum(field[0].startswith("3") for field in fields) == 3:
        fields.remove(FIELDS[4])
    # Beside a member at position 0, it overlooks a deeper one when it looks for gaps.
    if FIELDS[0] in fields and FIELDS[3] not in fields:
        fields = [field for field in fields if "," not in field[0]]
    for index, (position, type_, is_pointer, rank) in enumerate(fields):
        lines.append(f"%field{index} = llvm.getelementptr %v[0, {position}] : (!llvm.ptr) -> !llvm.ptr, {RECORD}")
        bounds = [f"%bounds{index}_{dimension}" for dimension in range(choose.randint(0, rank))]
        for name in bounds:
            lower_, upper, extent = choose.randrange(3), choose.randint(2, 4), choose.randint(2, 4)
            # LLVM 21 finds the start of a section with the extents of the wrong dimensions.
            extent = extent if release >= 22 else 3
            limits = f"lower_bound(%n{lower_} : i64) upper_bound(%n{upper} : i64) extent(%n{extent} : i64)"
            lines.append(f"{name} = omp.map.bounds {limits}")
        more = f"var_ptr_ptr(%field{index} : !llvm.ptr) " * is_pointer
        more += "mapper(@inner) " * (INNER in type_ and choose.random() < 0.7)
        more += f"bounds({', '.join(bounds)})" * bool(bounds)
        lines.append(map_info(f"%map{index}", f"%field{index}", type_, f"{more} -> !llvm.ptr"))
    maps = [f"%map{index}" for index in range(len(fields))]
    if choose.random() < 0.8:
        positions = ", ".join(f"[{field[0]}]" for field in fields)
        more = f"members({', '.join(maps)} : {positions} : {', '.join(['!llvm.ptr'] * len(maps))}) -> !llvm.ptr"
        # LLVM measures a partial record from member to member, which says nothing if one lies behind a pointer.
        is_partial = choose.random() < 0.7 and (len(fields) == 1 or not any(field[2] for field in fields))
        more = "mapper(@whole) " * (not is_partial and choose.random() < 0.2) + more
        lines.append(map_info("%record", "%v", RECORD, more + " {partial_map = true}" * is_partial))
        maps.insert(choose.randint(0, len(maps)), "%record")
    if choose.random() < 0.4:
        lines.append(map_info("%first", "%v", "i64", "-> !llvm.ptr"))
        maps.insert(0, "%first")
    lines.append(f"omp.declare_mapper.info map_entries({', '.join(maps)} : {', '.join(['!llvm.ptr'] * len(maps))})")
    return f"omp.declare_mapper @m{seed} : {RECORD} {{\n^entry(%v: !llvm.ptr):\n" + "\n".join(lines) + "\n}\n"


@pytest.mark.parametrize("release", [21, 22])
def test_random_mappers_make_the_calls_that_llvms_make(check_calls, release):
    whole = INNER_MAPPER.replace("@inner", "@whole").replace(INNER, RECORD)
    mappers = "".join(random_mapper(seed, release) for seed in range(80))
    check_calls(program(INNER_MAPPER + whole + mappers), release=release)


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
@pytest.mark.parametrize("form", ["custom", "generic"])
def test_llvm_accepts_the_lowered_fixtures(release, form):
    for text in (chunk for chunk in fixture_chunks(release) if "omp.declare_mapper" in chunk):
        text = llvm.generic_form(text, release) if form == "generic" else text
        result = lower(text, release)
        assert result.text != text
        assert not result.notes
        llvm.printed(result.text, release=release)
        assert lower(result.text, release) == (result.text, [])


def test_what_was_written_stays_and_constants_are_explained():
    result = lower(PLAIN.replace("\n", "\r\n")).text
    assert result.startswith(PLAIN.replace("\n", "\r\n"))
    assert result.count("\n") == result.count("\r\n")
    assert 'llvm.func internal @".omp_mapper.m"(%handle: !llvm.ptr, %base: !llvm.ptr, %begin: !llvm.ptr,' in result
    assert "%map.implicit = llvm.mlir.constant(0x200 : i64)" in result
    assert "// v: to" in result


def test_names_that_the_module_has_are_respected():
    text = """%handle = llvm.mlir.zero : !llvm.ptr
        llvm.func @__tgt_mapper_num_components(!llvm.ptr) -> i64
        llvm.func @omp_map_name.0()\n"""
    llvm.printed(lower(text + PLAIN.replace('"v"', r'"é\22\n%x"').replace("@m", '@"a b"')).text)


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


@pytest.mark.parametrize(("text", "applies"), [(PLAIN, True), (PLAIN.replace("ByRef", "ByCopy"), False)])
def test_it_is_offered_only_where_it_changes_something(text, applies):
    snapshot = Analysis(text).snapshot
    op = snapshot.op_at(text.index("omp.map.info"))
    assert PASSES[0].applies_at(op, snapshot.home_of(op).module) is applies
