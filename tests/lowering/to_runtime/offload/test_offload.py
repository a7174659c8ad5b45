"""`omp-to-runtime` tells the offload runtime what LLVM's translation tells it. A stand-in records the calls."""

import random
import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.passes.omp_to_runtime import pass_for
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from support import flang, llvm, running
from support.generators.maps import MAPPERS, MODULE, random_maps
from support.tools import ROOT

PROGRAMS = ROOT / "tests/lowering/to_runtime/offload/programs"
WITH_DEVICE = "-fopenmp-targets=x86_64-unknown-linux-gnu"
PTR = "!llvm.ptr"


def lower(text, release=22, passes=("omp-to-runtime",)):
    result = lowered(Analysis(text, release), passes_named(passes)).text
    assert not running.omp_ops(result)
    return result


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return running.recording_runtime(tmp_path_factory.mktemp("runtime"))


@pytest.fixture
def calls(runtime, tmp_path):
    def of(module, release=22):
        return running.output(running.executable(module, tmp_path / "program", runtime, release=release)).splitlines()

    return of


def entering(body, declarations=""):
    """The stand-in calls this function with memory that holds the `i64`s 0, 3, 6, 2, 5, 1, 4."""
    return f"{MODULE}{declarations}\nllvm.func @enter(%v: {PTR}) {{\n{body}\nllvm.return\n}}\n}}\n"


def mapping(name, address="%v", type_="i64", clauses="tofrom", capture="ByRef", more=""):
    kind = f"map_clauses({clauses}) capture({capture})"
    return f"{name} = omp.map.info var_ptr({address} : {PTR}, {type_}) {kind} {more} -> {PTR}\n"


@pytest.mark.parametrize("program", sorted(PROGRAMS.glob("*.f90")), ids=lambda program: program.stem)
def test_flangs_programs_make_the_calls_that_llvms_translation_makes(program, calls):
    module = flang.final_mlir(program, WITH_DEVICE)
    theirs = calls(module)
    assert any(line.startswith("kernel on device") for line in theirs)
    assert running.first_difference(calls(lower(module)), theirs) is None


def random_construct(seed, release):
    choose = random.Random(seed)
    lines, maps = random_maps(choose, release)
    name = choose.choice(["target", "target", "target_data", "target_enter_data", "target_exit_data", "target_update"])
    # Each construct has its own rules for map types, so only `target` gets the full choice.
    allowed = {
        "target": r"to|from|tofrom|always, to|close, tofrom|present, from|implicit, tofrom|storage|ompx_hold, to",
        "target_data": r"to|from|tofrom|close, tofrom|present, from|storage|attach",
        "target_enter_data": r"to|always, to|storage",
        "target_exit_data": r"from|present, from|delete",
        "target_update": "to",
    }[name]
    other = "from" if name == "target_exit_data" else "to"
    body = re.sub(rf"map_clauses\((?!(?:{allowed})\))[^)]*\)", f"map_clauses({other})", "\n".join(lines))
    others = {"target": ["has_device_addr"] * (release > 20), "target_data": ["use_device_addr"]}.get(name, [])
    clause = choose.choice(["map_entries", "map_entries", *others])
    has_arguments = name == "target" or clause != "map_entries"
    listed = [f"{map_} -> %argument{index}" for index, map_ in enumerate(maps)] if has_arguments else maps
    region = " {\nomp.terminator\n}" if name in ("target", "target_data") else ""
    construct = f"omp.{name} {clause}({', '.join(listed)} : {', '.join([PTR] * len(maps))}){region}"
    construct += f' loc("{__file__}":{seed + 1}:1)'  # LLVM 20 names a kernel after a file that exists
    return f"llvm.func @f{seed}(%v: {PTR}) {{\n{body}\n{construct}\nllvm.return\n}}\n"


@pytest.mark.parametrize("release", [20, 21, 22])
def test_random_maps_make_the_calls_that_llvms_translation_makes(release, calls):
    seeds = range(150)
    functions = MAPPERS * (release > 20) + "".join(random_construct(seed, release) for seed in seeds)
    module = entering("\n".join(f"llvm.call @f{seed}(%v) : ({PTR}) -> ()" for seed in seeds), functions)
    theirs = calls(module, release)
    assert len(theirs) > 3 * len(seeds)
    ours = lower(module, release)
    running.llvm_ir(ours, release)  # but flang cannot read the constants that LLVM 20 folds these sizes to
    assert running.first_difference(calls(ours), theirs) is None


def test_the_generic_form_and_an_earlier_mapper_pass_change_no_call(calls):
    module = flang.final_mlir(PROGRAMS / "records.f90", WITH_DEVICE)
    assert calls(lower(llvm.generic_form(module))) == calls(module)

    module = entering(mapping("%m", more="mapper(@inner)", clauses="to") + ENTER_DATA, MAPPERS)
    assert calls(lower(module, passes=["omp-lower-mappers", "omp-to-runtime"])) == calls(module)


@pytest.mark.parametrize(("program", "number"), [("launches", 0), ("mappers", 0), ("globals", 0), ("deferred", 1)])
def test_one_region_is_lowered_among_others_that_llvm_translates(program, number, calls):
    module = flang.final_mlir(PROGRAMS / f"{program}.f90", WITH_DEVICE)
    offset = list(re.finditer(r"omp\.target ", module))[number].start()
    result = lowered(Analysis(module), [pass_for([offset])]).text
    assert result.count("llvm.call @__tgt_target_kernel") == 1
    assert running.first_difference(calls(result), calls(module)) is None


# ---- Where LLVM's translation is wrong, or has none

ENTER_DATA = f"omp.target_enter_data map_entries(%m : {PTR})\n"


def fortran(tmp_path, source):
    (file := tmp_path / "program.f90").write_text(source)
    return lower(flang.final_mlir(file, WITH_DEVICE))


def test_a_section_of_a_declare_target_array_starts_at_its_lower_bound(calls, tmp_path):
    module = fortran(
        tmp_path,
        """module resident
          integer :: row(4) = [1, 2, 3, 4]
          !$omp declare target enter(row)
        end module
        use resident
        !$omp target update to(row(3:3))
        end""",
    )
    assert calls(module)[-1] == " base of 0, base+8 holds 0x3 size 4 type 0x1 named"


def test_a_short_string_is_handed_over_whole(calls, tmp_path):
    module = fortran(
        tmp_path,
        """character(3), save :: word = 'abc', copy
        !$omp target map(from: copy) nowait
        copy = word
        !$omp end target
        !$omp taskwait
        print *, copy
        end""",
    )
    lines = calls(module)
    assert " base of 0, holds 0x636261 holds 0x636261 size 3 type 0x320 named" in lines
    assert lines[-1].split() == ["abc"]


def test_a_data_region_whose_if_is_false_runs_on_the_hosts_addresses(calls, tmp_path):
    module = fortran(
        tmp_path,
        """integer, save :: row(40) = 0
        do i = 1, 2
          !$omp target data use_device_addr(row) if(i == 2)
          row(i) = 5
          !$omp end target data
        end do
        print *, row(:2)
        end""",
    )
    lines = calls(module)
    assert [line.split()[0] for line in lines if "on device" in line] == ["begin", "end"]
    assert lines[-1].split() == ["5", "0"]


def test_a_deferred_region_sees_the_scalars_of_its_creation_and_transfers_wait_their_turn(calls, tmp_path):
    module = fortran(
        tmp_path,
        """use omp_lib
        integer, save :: row(3) = 0, gate = 0
        real(8) :: start
        !$omp parallel num_threads(2)
        !$omp single
        !$omp task depend(out: gate)
        start = omp_get_wtime()
        do while (omp_get_wtime() < start + 0.05)
        end do
        gate = 9
        !$omp end task
        do i = 1, 3
          !$omp target map(tofrom: row) depend(inout: gate) nowait if(i /= 2)
          row(i) = 10 * i
          !$omp end target
        end do
        !$omp target update to(gate) depend(inout: gate) nowait
        !$omp target exit data map(from: row(3:3)) depend(in: gate)
        !$omp end single
        !$omp end parallel
        print *, row
        end""",
    )
    lines = calls(module)
    assert [line.split()[0] for line in lines if "on device" in line] == ["kernel", "kernel", "update_nowait", "end"]
    assert [re.search(r"holds (\w+)", line)[1] for line in (lines[-4], lines[-2])] == ["0x9", "0x1e"]
    assert lines[-1].split() == ["10", "20", "30"]


# ---- The text

TARGET = f"omp.target map_entries(%m -> %there : {PTR}) {{\nomp.terminator\n}}\n"


def test_without_offload_targets_the_offload_runtime_is_not_needed():
    body = mapping("%m", clauses="to", more="mapper(@inner)") + ENTER_DATA + TARGET
    result = lower(entering(body, MAPPERS).replace('"x86_64-unknown-linux-gnu"', ""))
    assert "__tgt" not in running.llvm_ir(result)
    assert "llvm.call @enter.target()" in result


def test_comments_decode_the_map_types():
    result = lower(flang.final_mlir(PROGRAMS / "mappers.f90", WITH_DEVICE))
    assert "// component 1, wave: to | from | target_param (0x23), through @" in result
    assert "its data: to | ptr_and_obj, member of component 2 (0x2000000000011), through @" in result


@pytest.mark.parametrize(
    ("body", "place", "message"),
    [
        (mapping("%m", capture="This") + TARGET, "%m", "`%m` is captured as `This`, which is not lowered"),
        (
            mapping("%m", type_="!llvm.array<3 x i32>", capture="ByCopy") + TARGET,
            "%m",
            "`%m` is captured `ByCopy`, but `!llvm.array<3 x i32>` may not fit in a pointer",
        ),
        (
            "%n = llvm.mlir.constant(1 : i32) : i32\n%b = omp.map.bounds upper_bound(%n : i32)\n"
            + mapping("%m", clauses="to", more="bounds(%b)")
            + ENTER_DATA,
            "%m",
            "the bounds of `%m` must be of type `i64`",
        ),
        (
            f"omp.target allocate(%v : {PTR} -> %v : {PTR}) {{\nomp.terminator\n}}",
            f"allocate(%v : {PTR} -> %v : {PTR})",
            "`allocate` on `omp.target` is not lowered",
        ),
        (
            "omp.target ompx_bare {\nomp.teams {\nomp.terminator\n}\nomp.terminator\n}",
            "ompx_bare",
            "`ompx_bare` on `omp.target` is not lowered",
        ),
    ],
)
@pytest.mark.also_with_llvm
def test_what_is_not_handled_is_refused_by_name_and_place(body, place, message):
    text = entering(body)
    llvm.assert_verifier("accepts", text)
    with pytest.raises(RefusedError) as refusal:
        lower(text)
    [diagnostic] = refusal.value.diagnostics
    assert text[slice(*diagnostic.span)] == place
    assert diagnostic.message.startswith(message)


def test_a_private_link_variable_is_refused_since_its_pointer_cannot_be_named():
    mark = "omp.declare_target = #omp.declaretarget<device_type = (any), capture_clause = (link)>"
    variable = f'llvm.mlir.global internal @g(0 : i64) {{sym_visibility = "private", {mark}}} : i64'
    body = f"%g = llvm.mlir.addressof @g : {PTR}\n" + mapping("%m", "%g") + TARGET
    with pytest.raises(RefusedError) as refusal:
        lower(entering(body, variable))
    assert refusal.value.diagnostics[0].message.startswith("it is private, so `g_decl_tgt_ref_ptr` would need")
