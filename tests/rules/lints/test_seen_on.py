"""A warning says what a later stage does only of the releases whose tools really do that."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pytest

from omp_acc_grammar.behaviours import Translates
from omp_acc_grammar.registry import bundled, registry_of
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.rules.seen_on import seen_on
from rules.lints.helpers import SUM, function, loop, map_of, region
from support import llvm
from support.generators.maps import MODULE
from support.marks import findings

RECORD = "!llvm.struct<(i32, i32)>"
HOST_ONLY = "{omp.declare_target = #omp.declaretarget<device_type = (host), capture_clause = (to)>}"
READS_ORIGINAL = "%v = llvm.load %original : !llvm.ptr -> i32\nomp.yield(%original : !llvm.ptr)\n}\n"
PRIVATIZER = f"omp.private {{type = private}} @word : i32 init {{\n^entry(%original: !llvm.ptr, %own: !llvm.ptr):\n{READS_ORIGINAL}"
PRIVATIZER_OF_20 = (
    f"omp.private {{type = private}} @word : !llvm.ptr alloc {{\n^entry(%original: !llvm.ptr):\n{READS_ORIGINAL}"
)


def on_host(*parts):
    return f"{MODULE}{''.join(parts)}}}\n"


def on_device(*parts):
    return f"module attributes {{omp.is_target_device = true}} {{\n{''.join(parts)}}}\n"


def target(clauses="", body=""):
    # LLVM 20 names a kernel after a file that exists.
    return f'omp.target {clauses} {region(body)} loc("{__file__}":1:1)'


def mapper(body):
    return f"omp.declare_mapper @whole : {RECORD} {{\n{body}omp.declare_mapper.info map_entries(%map : !llvm.ptr)\n}}\n"


def mapping_record(clauses):
    record = f"%r = omp.map.info var_ptr(%x : !llvm.ptr, {RECORD}) map_clauses(to) capture(ByRef) {clauses}\n"
    entries = "map_entries(%r, %a, %b : !llvm.ptr, !llvm.ptr, !llvm.ptr)"
    return function(f"{map_of('%a')}{map_of('%b', '%y')}{record}omp.target_data {entries} {region()}")


def members(clause):
    return f"members({clause}) -> !llvm.ptr {{partial_map = true}}"


def parallel(argument, body, operands=""):
    reduction = "reduction_syms = [@sum], reduction_byref = array<i1: false>, " * bool(operands)
    properties = f"<{{{reduction}operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, {int(bool(operands))}>}}>"
    inside = region(f"^entry({argument}):\n{body}")
    return f'"omp.parallel"({operands}) {properties} ({inside}) : ({"!llvm.ptr" * bool(operands)}) -> ()'


def crashes(result):
    return result.outcome == "crashes"


def stops(result):
    return result.outcome != "accepts"


def says(words):
    return lambda result: result.outcome == "rejects" and words in result.stderr


def writes(pattern):
    return lambda result: re.search(pattern, result.output) is not None


class Case(NamedTuple):
    text: str
    is_seen: Callable  # takes the tool's result
    command: tuple = ("mlir-translate", "--mlir-to-llvmir")


WITH_MAPPER = mapping_record("mapper(@whole) -> !llvm.ptr")
CASES = {
    Translates.STOPS_AT_MISSING_SYMBOL: Case(
        function(f"omp.single private(@gone %x -> %mine : !llvm.ptr) {region()}"), stops
    ),
    Translates.FAILS_ON_BYREF_VALUES: Case(
        SUM + function(f"omp.parallel reduction(byref @sum %x -> %mine : !llvm.ptr) {region()}"),
        says("not of the same type"),
    ),
    Translates.CRASHES_ON_MAPPER_WITHOUT_ARGUMENT: Case(
        on_host(mapper(f"%x = llvm.mlir.zero : !llvm.ptr\n{map_of('%map')}"), WITH_MAPPER), crashes
    ),
    Translates.CRASHES_ON_MAPPER_ENTRY: Case(
        on_host(mapper("^entry(%x: !llvm.ptr):\n%map = llvm.mlir.zero : !llvm.ptr\n"), WITH_MAPPER), crashes
    ),
    Translates.CRASHES_ON_LOOP_RESULT: Case(
        function(f"omp.wsloop {loop().replace('omp.yield', 'omp.yield(%n : i32)')}"), crashes
    ),
    Translates.FAILS_ON_STRAY_TERMINATOR: Case(f"llvm.func @f() {region()}", says("does not have terminator")),
    Translates.STOPS_AT_SURPLUS_ARGUMENT: Case(
        function(parallel("%a: !llvm.ptr", "llvm.store %n, %a : i32, !llvm.ptr")), stops
    ),
    Translates.IGNORES_ARGUMENT_TYPES: Case(
        SUM + function(parallel("%a: i32", "%b = llvm.add %a, %n : i32", "%x")), says("not of the same type")
    ),
    Translates.CRASHES_ON_MAP_INDEX: Case(
        PRIVATIZER
        + function(
            map_of("%map")
            + target("map_entries(%map -> %d : !llvm.ptr) private(@word %x -> %mine [map_idx=7] : !llvm.ptr)")
        ),
        crashes,
    ),
    # The range then starts at `%y`, the second parameter.
    Translates.ORDERS_MEMBERS_BY_PATH: Case(
        on_host(mapping_record(members("%a, %b : [9], [1] : !llvm.ptr, !llvm.ptr"))), writes(r"ptrto\w+ ptr %1 ")
    ),
    Translates.DROPS_MAPPER_OF_PARTIAL_MAP: Case(
        on_host(
            mapper(f"^entry(%x: !llvm.ptr):\n{map_of('%map')}"),
            mapping_record(f"mapper(@whole) {members('%a : [0] : !llvm.ptr')}"),
        ),
        lambda result: result.outcome == "accepts" and "store ptr @.omp_mapper" not in result.output,
    ),
    Translates.DROPS_HOST_FUNCTIONS: Case(
        on_device(
            f"llvm.func @log() attributes {HOST_ONLY} {{\nllvm.return\n}}\n",
            function(target(body="llvm.call @log() : () -> ()")),
        ),
        lambda result: "define void @log" not in result.output,
    ),
    Translates.TEAM_SIZES_ON_HOST: Case(
        on_host(
            function(
                target(body=f"%k = llvm.mlir.constant(7 : i32) : i32\nomp.teams num_teams(to %k : i32) {region()}")
            )
        ),
        writes(r"call i32 @__tgt_target_kernel\(ptr @\d+, i64 -1, i32 0,"),
    ),
    Translates.HOST_EVAL_IS_KERNEL_PARAMETER: Case(
        on_device(function(target("host_eval(%n -> %h : i32)", f"omp.teams num_teams(to %h : i32) {region()}"))),
        writes(r"define .* @__omp_offloading_\w+\(ptr %0, i64 %1\)"),
    ),
    Translates.FIR_CONVERSION_NEEDS_SYMBOLS: Case(
        "func.func @f() {\nfir.call @gone() : () -> ()\nreturn\n}", says("llvm.call"), ("fir-opt", "--fir-to-llvm-ir")
    ),
    Translates.IMPLICIT_ROUTINE_NEEDS_FUNCTION: Case(
        "acc.routine @routine func(@gone)", crashes, ("mlir-opt", "--acc-implicit-routine")
    ),
    Translates.TILING_NEEDS_CONTROL: Case(
        "func.func @f(%n: index) {\n%size = arith.constant 2 : index\n"
        "acc.loop tile({%size : index, %size : index}) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {\n"
        "acc.yield\n} attributes {independent = [#acc.device_type<none>]}\nreturn\n}",
        crashes,
        ("mlir-opt", "--acc-loop-tiling"),
    ),
    Translates.HOST_FALLBACK_NEEDS_BLOCK: Case(
        "func.func @f() {\nacc.parallel {\n}\nreturn\n}",
        crashes,
        ("mlir-opt", "--acc-specialize-for-host=enable-host-fallback=true"),
    ),
}


def text_for(behaviour, release):
    text = CASES[behaviour].text
    if release == 20:
        return text.replace(PRIVATIZER, PRIVATIZER_OF_20)
    return text.replace("omp.target ", "omp.target kernel_type(generic) ") if release >= 23 else text


def test_the_releases_are_listed_after_the_tool():
    assert seen_on(Translates.TRIP_COUNT_ON_HOST) == "`mlir-translate` of LLVM 21 and 22"
    assert seen_on(Translates.FIR_CONVERSION_NEEDS_SYMBOLS, "--a-pass") == "`--a-pass` of LLVM 22"


@pytest.mark.parametrize("llvm_in_force", [22, 23, "main", "a fork"])
@pytest.mark.parametrize("behaviour", CASES)
def test_it_is_reported_for_any_llvm_and_names_the_releases(behaviour, llvm_in_force):
    text = text_for(behaviour, 22 if llvm_in_force in (22, "a fork") else 23)
    choice = registry_of(bundled(22).table, "a fork") if llvm_in_force == "a fork" else llvm_in_force
    tool = CASES[behaviour].command[0]
    subject = seen_on(behaviour, tool if tool == "mlir-translate" else CASES[behaviour].command[1].partition("=")[0])
    messages = [found.message for found in findings(text, choice) if found.code != "untranslatable"]
    assert [message for message in messages if f"{subject} " in message.replace(", translating", " ")], messages
    assert not any("a fork" in message for message in messages)


@pytest.mark.parametrize("behaviour", CASES)
def test_the_tools_do_it_in_just_those_releases(behaviour):
    _, is_seen, (tool, flag) = CASES[behaviour]
    # LLVM 23 takes seconds to start again after a crash, so its rows are left to the slow test below.
    releases = [22] if tool == "fir-opt" else llvm.FULL_RELEASES
    seen = [one for one in releases if is_seen(llvm.run(tool, text_for(behaviour, one), flag, release=one))]
    assert seen == [release for release in behaviour.seen_in if release in llvm.FULL_RELEASES]


@pytest.mark.slow
@pytest.mark.parametrize("release", [release for release in RELEASES if release not in llvm.FULL_RELEASES])
def test_a_release_without_a_translator_is_named_only_for_its_passes(release):
    for behaviour in (behaviour for behaviour in Translates if release in behaviour.seen_in):
        _, is_seen, (tool, flag) = CASES[behaviour]
        assert is_seen(llvm.run(tool, text_for(behaviour, release), flag, release=release)), behaviour


@pytest.mark.parametrize("release", llvm.FULL_RELEASES)
def test_a_device_module_keeps_a_function_that_is_not_for_the_host_only(release):
    text, is_dropped, _ = CASES[Translates.DROPS_HOST_FUNCTIONS]
    assert not is_dropped(llvm.translation(text.replace("(host)", "(any)"), release))
