"""What is offered where, and what accepting it leaves."""

from textwrap import indent

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.completion.items import END, MAX_NAMES, Completion, Kind, Placeholder
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import Edit, apply_edits
from support.marks import CURSOR, marked

HEAD = """\
!cell = !llvm.struct<(i32)>
omp.private {type = private} @mine : i32
omp.critical.declare @lock
func.func @f(%p: !llvm.ptr, %n: i32, %ok: i1, %a: memref<f32>) {
"""
TO = "%to = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr\n"
FROM = TO.replace("to", "from")
BODY = " {\n  omp.terminator\n}"


def function(body):
    return f"{HEAD}{indent(body, '  ')}\n  return\n}}\n"


def completed(source, release=22):
    text, cursor, _ = marked(source)
    return complete(Snapshot(text, bundled(release)), cursor)


def labels(source, *kinds, release=22):
    return [
        completion.label for completion in completed(source, release).items if not kinds or completion.kind in kinds
    ]


def accepted(source, label):
    """Returns the text after accepting an item, with the defaults of its placeholders."""
    found = completed(source)
    (completion,) = (completion for completion in found.items if completion.label == label)
    return apply_edits(
        marked(source).text, [Edit(found.span, completion.plain_text(found.line_break)), *completion.other_edits]
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        # Clauses that are not used yet, in their order, and not past those that follow.
        ("omp.parallel ‸" + BODY, "allocate if num_threads proc_bind private reduction"),
        ("omp.parallel if(%ok) nu‸" + BODY, "allocate num_threads proc_bind private reduction"),
        ("omp.parallel ‸ if(%ok)" + BODY, "allocate num_threads proc_bind"),
        ("omp.parallel private(@mine %p -> %q : !llvm.ptr) ‸" + BODY, "private_barrier reduction"),
        ("omp.parallel ‸ private(@mine %p -> %q : !llvm.ptr)" + BODY, "allocate if num_threads proc_bind"),
        ("omp.taskwait ‸", "depend nowait"),
        ("omp.single nowait ‸" + BODY, "allocate private"),
        ("%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) ‸", "map_clauses"),
        # Enums.
        ("omp.parallel proc_bind(‸)" + BODY, "primary master close spread"),
        ("omp.parallel proc_bind(‸" + BODY, "primary master close spread"),
        ("omp.atomic.read %p = %p memory_order(‸)", "seq_cst acquire relaxed"),
        ("omp.atomic.write %p = %n hint(contended, ‸)", "nonspeculative speculative"),
        ("omp.parallel {\n  omp.cancel cancellation_construct_type(‸)\n}", "parallel"),
        ("omp.ordered depend_type(‸)", "dependsource dependsink"),
        ("acc.parallel async([#acc.device_type<nv‸>]) {\n}", "none star default host multicore nvidia radeon"),
        ("acc.parallel async([#acc.device_type<‸", "none star default host multicore nvidia radeon"),
        ("acc.detach accPtr(%a : memref<f32>) {dataClause = #acc<data_clause ‸>}", "acc_attach acc_detach"),
        ("acc.detach accPtr(%a : memref<f32>) {dataClause = #acc<‸>}", "data_clause"),
        ("acc.detach accPtr(%a : memref<f32>) {structured = ‸}", "true false"),
        # Values that fit.
        ("omp.parallel if(%‸)" + BODY, "%ok"),
        ("omp.parallel num_threads(‸)" + BODY, "%n %ok"),
        ("omp.flush(%‸)", "%p %a %n %ok"),
        (TO + FROM + "omp.target_update map_entries(‸)", "%from %to"),
        (TO + FROM + "omp.target_enter_data map_entries(%‸)", "%to"),
        ("%c = acc.copyin varPtr(%a : memref<f32>) -> memref<f32>\nacc.enter_data dataOperands(‸)", "%c"),
        ("omp.target host_eval(%n -> %m : i32) {\n  omp.flush(‸)\n}", "%m"),
        (
            "omp.parallel {\n  %inner = arith.constant 1 : i1\n}\nomp.task if(‸) {\n}\n%late = arith.constant true",
            "%ok",
        ),
        ("%two:2 = some.op : i32\n%own = other.op %‸", "%two#0 %two#1 %p %n %ok %a"),
        ("omp.parallel private(@mine %p -> %‸)" + BODY, ""),
        ("%‸ = arith.constant 1 : i32", ""),
        # Types, symbols and aliases.
        ("omp.flush(%p, %n : !llvm.ptr, ‸)", "i32"),
        ("omp.parallel num_threads(%n : ‸)" + BODY, "i32"),
        ('"omp.flush"(%n, %a) : (i32, ‸) -> ()', "memref<f32>"),
        ("omp.parallel private(‸)" + BODY, "@mine"),
        ("omp.critical(@‸)" + BODY, "@lock"),
        ("func.call @‸", "@f"),
        ("some.op @‸", "@mine @lock @f"),
        # Generic form.
        ('"omp.critical"() <{‸}> ({\n}) : () -> ()', "name"),
        ('"omp.critical"() <{name = @‸}> ({\n}) : () -> ()', "@lock"),
        ('"omp.single"() <{nowait, private_syms = [‸]}> ({\n}) : () -> ()', "@mine"),
        ('"omp.taskwait"() <{‸, nowait}> : () -> ()', "depend_kinds"),
        ('"omp.masked"(%‸n) ({\n}) : (i32) -> ()', "%n %ok"),
        ("omp.wsloop {\n} {‸}", "linear_var_types omp.composite"),
        # No place for anything.
        ("// omp.‸", ""),
        ('omp.barrier {name = "a %‸"}', ""),
    ],
)
def test_items(body, expected):
    assert labels(function(body)) == expected.split()


@pytest.mark.parametrize(
    ("body", "label", "expected"),
    [
        ("omp.parallel num_t‸ {\n}", "num_threads", "omp.parallel num_threads(%num_threads : i32) {\n}"),
        ("omp.task fi‸nal(%ok) {\n}", "if", "omp.task if(%ok) {\n}"),
        ("acc.wait ‸", "async", "acc.wait async"),
        ("acc.wait ‸", "async(…)", "acc.wait async(%async : i32)"),
        ("omp.taskwait depend(‸)", "taskdependin", "omp.taskwait depend(taskdependin -> )"),
        ("omp.flush(%‸)", "%n", "omp.flush(%n : i32)"),
        ("omp.flush(%p, ‸)", "%n", "omp.flush(%p, %n : !llvm.ptr, i32)"),
        ("omp.flush(%p, ‸ : !llvm.ptr)", "%n", "omp.flush(%p, %n : !llvm.ptr, i32)"),
        ("omp.flush(‸, %p : !llvm.ptr)", "%n", "omp.flush(%n, %p : i32, !llvm.ptr)"),
        ("omp.flush(%o‸k : i1)", "%n", "omp.flush(%n : i32)"),
        ("omp.task if(‸) {\n}", "%ok", "omp.task if(%ok) {\n}"),
        ("omp.task private(@mine ‸) {\n}", "%p", "omp.task private(@mine %p -> %private_arg : !llvm.ptr) {\n}"),
        (
            "omp.target host_eval(%n -> %m, %‸ : i32) {\n}",
            "%ok",
            "omp.target host_eval(%n -> %m, %ok -> %host_eval_arg : i32, i1) {\n}",
        ),
        ("acc.parallel num_gangs({%n : i32, ‸}) {\n}", "%n", "acc.parallel num_gangs({%n : i32, %n : i32}) {\n}"),
        ("acc.data async([#a‸]) {\n}", "#acc.device_type<host>", "acc.data async([#acc.device_type<host>]) {\n}"),
        ("acc.serial wait(‸) {\n}", "{%wait : i32}", "acc.serial wait({%wait : i32}) {\n}"),
        ("omp.wsloop ‸ {\n}", "ordered", "omp.wsloop ordered(0) {\n}"),
        ("omp.mas‸", "omp.master", "omp.master {\n  omp.terminator\n}"),
        ("omp.mas‸ked {\n}", "omp.master", "omp.master {\n}"),
        ("omp.‸", "omp.new_cli", "%new_cli = omp.new_cli"),
        ("%c = ‸", "omp.new_cli", "%c = omp.new_cli"),
        ('"omp.ba‸"() : () -> ()', '"omp.barrier"', '"omp.barrier"() : () -> ()'),
        (
            '"omp.parallel"() <{pr‸}>',
            "proc_bind_kind",
            '"omp.parallel"() <{proc_bind_kind = #omp<procbindkind primary>}>',
        ),
    ],
)
def test_accepting(body, label, expected):
    assert accepted(function(body), label) == function(expected)


LOOP = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {\n‸\n}"
READ = "omp.atomic.read %p = %p : !llvm.ptr, !llvm.ptr, i32"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("omp.wsloop {\n  ‸\n}", "omp.loop_nest omp.simd"),
        ("omp.distribute { omp.‸ }", "omp.loop_nest omp.simd"),
        ("omp.parallel {\n  omp.distribute {\n    om‸\n  }\n}", "omp.loop_nest omp.simd omp.wsloop"),
        ("omp.wsloop {\n  omp.simd {\n  }\n  ‸\n}", ""),
        ("omp.sections {\n  om‸\n  omp.terminator\n}", "omp.section"),
        ("omp.sections {\n  ‸\n  omp.terminator\n}", "omp.section"),
        ("omp.atomic.capture {\n  " + READ + "\n  ‸\n}", "omp.terminator omp.atomic.update omp.atomic.write"),
        ("omp.atomic.capture {\n  ‸\n  " + READ + "\n}", "omp.atomic.update"),
        ("omp.parallel {\n  omp.terminator\n  ‸\n}", ""),
    ],
)
def test_regions_that_hold_few_ops(body, expected):
    assert labels(function(body), Kind.OP) == expected.split()


@pytest.mark.parametrize(
    ("source", "wanted", "unwanted"),
    [
        ("‸", "omp.private acc.routine func.func module", "omp.parallel omp.terminator arith.addi"),
        ("module {\n  omp.critical.declare @a\n  o‸\n}", "omp.private", "omp.parallel"),
        (function("‸"), "omp.parallel omp.teams arith.addi", "omp.private omp.section omp.loop_nest return fir.load"),
        (function("fi‸"), "fir.load", "fir.global"),
        (function("%x = ‸"), "omp.map.info arith.addi", "omp.parallel memref.store"),
        ("func.func @f() {\n  re‸\n}", "return cf.br", "omp.terminator scf.yield"),
        (function("omp.parallel {\n  ‸\n}"), "omp.terminator omp.cancel", "omp.yield omp.teams omp.scan"),
        (function("omp.target {\n  ‸\n}"), "omp.teams", "omp.workdistribute omp.cancel"),
        (function("omp.wsloop ordered(0) {\n" + LOOP + "\n}"), "omp.yield omp.ordered.region", "omp.ordered"),
        (function("acc.parallel {\n  ‸\n}"), "acc.yield acc.loop", "acc.init acc.terminator"),
        ("func.func @f() {\n  omp.parallel {\n    ‸", "omp.terminator", "return"),
    ],
)
def test_ops_for_their_parent(source, wanted, unwanted):
    assert set(labels(source, Kind.OP)) & {*wanted.split(), *unwanted.split()} == set(wanted.split())


def test_the_release_decides():
    assert "omp.declare_mapper" not in labels("‸", release=20)
    assert labels("omp.private {type = private} @p : i32 ‸", release=20) == ["alloc"]
    assert labels("omp.private {type = private} @p : i32 ‸") == ["init", "copy", "dealloc"]


def test_a_clause_on_a_line_of_its_own():
    assert labels(function("omp.taskwait nowait\n    ‸"), Kind.CLAUSE) == ["depend"]
    assert labels(function("omp.taskwait nowait\n‸"), Kind.CLAUSE) == []


def test_map_types_are_not_repeated():
    found = labels(function("%m = omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(always, ‸, close)"))
    assert {"tofrom", "always", "close"} & set(found) == {"tofrom"}


def test_attribute_bodies():
    assert labels("omp.private {type = ‸} @p : i32") == ["private", "firstprivate"]
    declared = "func.func private @f() attributes {omp.declare_target = #omp.declaretarget<device_type = (‸"
    assert labels(declared + ")>}") == ["any", "host", "nohost"]
    assert labels(declared.replace("‸", "any), ‸>}")) == ["capture_clause", "automap"]


BRANCHES = """
    func.func @f(%c: i1) {
      cf.cond_br %c, ^left, ^right
    ^left:
      %l = arith.constant 1 : i32
      cf.br ^join
    ^right:
      %r = arith.constant 2 : i32
      cf.br ^join
    ^join:
      HERE
    }
"""


def test_values_dominate_and_blocks_are_of_the_region():
    assert labels(BRANCHES.replace("HERE", "omp.flush(‸)")) == ["%c"]
    assert labels(BRANCHES.replace("HERE", "cf.br ^‸")) == ["^left", "^right", "^join"]


def test_values_and_locations_of_the_module():
    assert labels("%n = arith.constant 1 : i32\nomp.flush(‸)\n%late = arith.constant 2 : i32") == ["%n"]
    assert labels('#here = loc("a.f90":1:1)\nomp.barrier loc(#‸)') == ["#here"]


def test_a_long_list_is_narrowed_by_what_is_typed():
    many = "%needle = arith.constant 1 : i32\n" + "".join(f"%v{i} = arith.constant 1 : i32\n" for i in range(300))
    found = completed(function(many + "omp.flush(%‸)"))
    assert (len(found.items), found.is_incomplete) == (MAX_NAMES + 1, True)
    assert labels(function(many + "omp.flush(%ndl‸)")) == ["%needle"]


def test_a_construct_takes_no_name_that_is_in_use():
    text = accepted(function("%map = arith.constant 1 : i32\n‸"), "omp target")
    assert "omp.target map_entries(%map_1 -> %device_x : !llvm.ptr)" in text


def test_snippets():
    placeholders = (
        Placeholder("a}$", name="a"),
        " %x$0 ",
        Placeholder("a}$", name="a"),
        Placeholder("b", ("b", "c,d")),
        END,
    )
    assert Completion("", Kind.OP, placeholders).snippet() == r"${1:a\}\$} %x\$0 ${1:a\}\$}${2|b,c\,d|}$0"


def test_crlf_and_other_scripts():
    source = 'omp.critical.declare @"名 é"\r\nfunc.func @f() {\r\n  omp.critical(@‸) {\r\n  }\r\n  omp.mas\r\n}\r\n'
    assert labels(source) == ['@"名 é"']
    text = source.replace(CURSOR, "")
    assert complete(Snapshot(text, bundled(22)), text.index("omp.mas") + 7).line_break == "\r\n  "


@pytest.mark.parametrize(("typed", "has_host_ops"), [("om", True), ("arith.", True), ("omp.", False)])
def test_host_ops_are_left_out_once_the_dialect_is_ours(typed, has_host_ops):
    before = f"func.func @f() {{\n  {typed}"
    found = complete(Snapshot(f"{before}\n  return\n}}\n", bundled(22)), len(before))
    labels = {completion.label for completion in found.items}
    assert ("omp.barrier" in labels, "arith.addi" in labels) == (True, has_host_ops)


def test_likely_types_and_aliases_come_before_the_names_of_types():
    found = labels(function("%m = omp.map.info var_ptr(%p : !llvm.ptr, !c‸)"))
    assert found[:4] == ["!llvm.ptr", "!acc.data_bounds_ty", "!cell", "!llvm.array"]
    assert len(found) == len(set(found))
