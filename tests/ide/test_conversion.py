"""Conversion between custom and generic form."""

import re
from functools import cache
from textwrap import dedent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES
from omp_acc_lsp.ide.conversion import conversion_at, conversion_of
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.ir.printing.forms import custom_form
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import apply_edits
from support import flang, llvm
from support.dumps import all_ops
from support.fixtures import fixture_chunks
from support.marks import marked
from support.tools import ROOT

SPLIT = "--split-input-file"
GENERIC = "--mlir-print-op-generic"


def converted(source, release=22, line_break="\n"):
    text, cursor, _ = marked(source)
    cursor += text.count("\n", 0, cursor) * (len(line_break) - 1)
    text = text.replace("\n", line_break)
    conversion = conversion_at(Snapshot(text, bundled(release)), cursor)
    return conversion and apply_edits(text, conversion.edits)


def check(before, after, release=22):
    """Asserts the result with both kinds of line ending, and that LLVM sees no difference."""
    assert converted(before, release) == marked(after).text
    assert converted(before, release, "\r\n") == marked(after).text.replace("\n", "\r\n")
    llvm.assert_same_module(
        marked(before).text, marked(after).text, GENERIC, "--mlir-print-local-scope", release=release
    )


def check_both_ways(custom, generic):
    check(custom, generic)
    check(generic, custom)


def in_function(ops):
    body = "".join(f"  {line}\n" for line in dedent(ops).strip().splitlines())
    return f"func.func @f(%p: !llvm.ptr, %m: memref<4xf32>, %i: i32) {{\n{body}  return\n}}\n"


def test_clause_arguments_move_to_the_label_and_back():
    declaration = "omp.private {type = private} @own : i32\n"
    custom = """
        ‸omp.target host_eval(%i -> %n loc("é.f90":1:2) : i32) private(@own %p -> %mine : !llvm.ptr) { // why
          // CHECK: llvm.br
          llvm.br ^bb0
        ^bb0:
          omp.terminator
        } {"my key" = "é", tag} loc("é.f90":3:4) // end
    """
    generic = """
        ‸"omp.target"(%i, %p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0>, private_maps = array<i64: -1>, private_syms = [@own]}> ({ // why
        ^bb1(%n: i32 loc("é.f90":1:2), %mine: !llvm.ptr):
          // CHECK: llvm.br
          llvm.br ^bb0
        ^bb0:
          omp.terminator
        }) {"my key" = "é", tag} : (i32, !llvm.ptr) -> () loc("é.f90":3:4) // end
    """
    check_both_ways(declaration + in_function(custom), declaration + in_function(generic))


def test_what_the_custom_form_derives_is_stated():
    check_both_ways(
        in_function('%copy = acc.cop‸yin varPtr(%m : memref<4xf32>) -> memref<4xf32> {name = "m"}'),
        in_function(
            '%copy = "acc.copyin"(%m‸) <{dataClause = #acc<data_clause acc_copyin>, implicit = false, modifiers = #acc<data_clause_modifier none>, name = "m", operandSegmentSizes = array<i32: 1, 0, 0, 0>, structured = true, varType = f32}> : (memref<4xf32>) -> memref<4xf32>'
        ),
    )


def test_an_implicit_terminator_is_written_out():
    body = "  omp.atomic.read %p = %q : !llvm.ptr, !llvm.ptr, i32\n  omp.atomic.write %q = %i : !llvm.ptr, i32\n"
    other = "%q = llvm.mlir.zero : !llvm.ptr\n"
    check_both_ways(
        in_function(f"{other}omp.atomic.capture {{‸\n{body}}}"),
        in_function(f'{other}"omp.atomic.capture"() ({{\n{body}  omp.terminator\n}}‸) : () -> ()'),
    )


def test_empty_regions_come_and_go():
    check_both_ways(
        '‸omp.private {type = private} @"a b" : i32\n',
        '‸"omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = private}>, sym_name = "a b", type = i32}> ({\n}, {\n}, {\n}) : () -> ()\n',
    )


@pytest.mark.also_with_llvm
def test_comments_among_the_clauses_go_above_the_op():
    check(
        in_function("""
            ‸omp.taskwait // first
                nowait {a = [1, // second
                             2], b = "//"}
        """),
        in_function("""
            // first
            // second
            "omp.taskwait"() <{nowait}> {a = [1, 2], b = "//"} : () -> ()
        """),
    )


@pytest.mark.also_with_llvm
def test_a_call_gets_its_dialect_where_it_needs_it():
    call = "call @f(%p, %m, %i) : (!llvm.ptr, memref<4xf32>, i32) -> ()"
    check(
        in_function(f'‸"omp.master"() ({{\n  {call}\n  omp.terminator\n}}) : () -> ()'),
        in_function(f"omp.master {{\n  func.{call}\n  omp.terminator\n}}"),
    )


@pytest.mark.also_with_llvm
def test_a_collapse_of_one_is_an_attribute_only_in_a_dictionary():
    def loop(nest):
        return in_function(f"omp.wsloop {{\n{nest}\n}}")

    head, body = "‸omp.loop_nest (%j) : i32 = (%i) to (%i) step (%i)", "{\n  omp.yield\n}"
    generic = '‸"omp.loop_nest"(%i, %i, %i) ({\n^bb0(%j: i32):\n  omp.yield\n}) : (i32, i32, i32) -> ()'
    check(loop(f"{head} collapse(1) {body}"), loop(generic))
    stated = "{collapse_num_loops = 1 : i64}"
    check_both_ways(loop(f"{head} {body} {stated}"), loop(generic.replace(" ({", f" <{stated}> ({{")))


SIZES = "operandSegmentSizes = array<i32: 0, 0, 0, 0, 1, 0>"
NVIDIA = "[#acc.device_type<nvidia>]"
NOT_OFFERED = {
    "a host op": "%c = arith.const‸ant 1 : i32",
    "inside a region": "omp.master {\n  omp.terminator\n‸\n}",
    "a syntax error": "‸omp.parallel num_threads(%i) {\n  omp.terminator\n}",
    "too few arguments": f'‸"omp.parallel"(%p) <{{{SIZES}, private_syms = [@a]}}> ({{\n  omp.terminator\n}}) : (!llvm.ptr) -> ()',
    "a spare argument": f'‸"omp.parallel"(%p) <{{{SIZES}, private_syms = [@a]}}> ({{\n^bb0(%a: !llvm.ptr, %b: i32):\n  omp.terminator\n}}) : (!llvm.ptr) -> ()',
    "an argument of another type": f'‸"omp.parallel"(%p) <{{{SIZES}, private_syms = [@a]}}> ({{\n^bb0(%a: i32):\n  omp.terminator\n}}) : (!llvm.ptr) -> ()',
    "no privatizer": f'‸"omp.parallel"(%p) <{{{SIZES}}}> ({{\n^bb0(%a: !llvm.ptr):\n  omp.terminator\n}}) : (!llvm.ptr) -> ()',
    "a property that LLVM drops": '‸"omp.taskwait"() <{nowiat}> : () -> ()',
    "a list that LLVM cannot read": f'‸"acc.serial"() <{{asyncOnly = {NVIDIA}}}> ({{\n  acc.yield\n}}) : () -> ()',
    "a list that LLVM forgets": f"‸acc.serial async({NVIDIA}, %i : i32) {{\n  acc.yield\n}}",
    "an unknown varType": "%a = ‸acc.copyin varPtr(%p : !llvm.ptr) -> !llvm.ptr",
}


@pytest.mark.parametrize("op", NOT_OFFERED.values(), ids=NOT_OFFERED)
def test_nothing_is_offered_for(op):
    assert converted(in_function(op)) is None


def test_a_new_op_is_printed_from_plain_data():
    op = OpData(
        "acc.parallel",
        operands={"numGangs": [Typed("%a", "i32"), Typed("%b", "i64")], "ifCond": [Typed("%c", "i1")]},
        attributes={"numGangsSegments": "array<i32: 2>", "numGangsDeviceType": NVIDIA, "selfAttr": ""},
        regions={"region": []},
    )
    printed = custom_form(op, ChunkContext(bundled(22), {}))
    assert printed.text({"region": "{ acc.yield }"}) == (
        f"acc.parallel num_gangs({{%a : i32, %b : i64}} {NVIDIA}) if(%c) {{ acc.yield }} attributes {{selfAttr}}"
    )


# ---- Against LLVM


def all_converted(text, release=22):
    """Returns the converted text, and the first line of each op that was refused.

    A terminator that is converted with its parent is skipped.
    """
    snapshot = Snapshot(text, bundled(release))
    edits, refused = [], []
    for op in all_ops(snapshot):
        is_implicit = op.parent and op.parent.definition and op.parent.definition.implicit_terminator == op.name
        if op.dialect in ("omp", "acc") and not (is_implicit and not op.operands):
            conversion = conversion_of(snapshot, op)
            edits += conversion.edits if conversion else []
            refused += [] if conversion else [op.whole_place.text.partition("\n")[0]]
    return apply_edits(text, edits), refused


@cache
def fixtures(release, *flags):
    text = "\n// -----\n".join(fixture_chunks(release))
    return llvm.printed(text, SPLIT, *flags, release=release) if flags else text


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("flags", [(), (GENERIC,)], ids=["to-generic", "to-custom"])
def test_every_op_and_clause_stays_the_same(release, flags):
    text, refused = all_converted(fixtures(release, *flags), release)
    assert llvm.printed(text, SPLIT, GENERIC, release=release) == fixtures(release, GENERIC)
    assert [line for line in refused if not re.search(r"(async|worker)\(\[.*?\], %", line)] == []


def test_a_dependence_without_the_empty_list_of_iterated_kinds_has_a_custom_form():
    kinds = "depend_kinds = [#omp<clause_task_depend(taskdependin)>], operandSegmentSizes = array<i32: 1, 0>"
    text, refused = all_converted(f'"omp.taskwait"(%x) <{{{kinds}}}> : (!llvm.ptr) -> ()\n', 23)
    assert (text, refused) == ("omp.taskwait depend(taskdependin -> %x : !llvm.ptr)\n", [])


def test_ops_are_spaced_as_llvm_spaces_them():
    def lines(text):
        own = (line for line in text.splitlines() if re.match(r" *(%\S+ = )?(omp|acc)\.", line))
        return {re.sub(r"%[\w#:-]*\w", "%", " ".join(line.split())) for line in own}

    ours = lines(all_converted(fixtures(22, GENERIC))[0])
    # These differ in their words.
    others = re.compile(r"\{, num|schedule\(runtime, simd|hint\(none|\.terminator")
    assert [line for line in ours - lines(llvm.printed(fixtures(22), SPLIT)) if not others.search(line)] == []


@pytest.mark.parametrize("program", ["openmp/target_teams", "openmp/reductions", "openacc/data_regions"])
def test_flang_output_stays_the_same(program):
    program = ROOT / f"tests/fortran/{program}.f90"
    for text in (flang.hlfir(program), flang.generic(program)):
        text, refused = all_converted(text)
        assert (llvm.generic_form(text), refused) == (flang.generic(program), [])


def test_a_truncated_file_raises_nothing():
    for text in (fixtures(22), fixtures(22, GENERIC)):
        for end in range(700, len(text), len(text) // 60):
            snapshot = Snapshot(text[end - 700 : end], bundled(22))
            for offset in range(0, 701, 50):
                if conversion := conversion_at(snapshot, offset):
                    apply_edits(snapshot.text, conversion.edits)


def test_empty_braces_that_stand_for_a_block_are_not_converted():
    assert converted("func.func @f() {\n  ‸acc.kernel_environment {\n  }\n  return\n}\n") is None
