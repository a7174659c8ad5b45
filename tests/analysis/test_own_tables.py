"""Hand-written rules, hover, completion and passes under tables that the user's tree has changed."""

import json
import re

import pytest

from omp_acc_grammar.registry import bundled, registry_of_tree
from omp_acc_grammar.table import TABLES
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.rendering import plain_text
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError
from omp_acc_lsp.lowering.emitter.whole_module import module_for
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered, passes_named
from support import trees
from support.fixtures import fixture_chunks
from support.tools import llvm_tool


def in_function(*lines):
    return "\n".join(["func.func @f(%n: i32, %x: f32, %p: !llvm.ptr) {", *lines, "return", "}", ""])


def found(text, registry):
    return [f"{diagnostic.severity} {diagnostic.code}" for diagnostic in Analysis(text, registry).diagnostics]


def with_op_edited(name, change):
    sections = json.loads((TABLES / "llvm-22.json").read_bytes())
    change(sections["ops"][name])
    return registry_of_tree(sections, "22.1.0")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("omp.loop_nest", "omp.terminator", "omp.map.info", "omp.private", "omp.distribute", "acc.copyin"),
        *("private_syms", "reduction_syms", "host_eval_vars", "dealloc_region", "map_vars", "dataClauseOperands"),
        *("unstructured", "exclusive_vars", "acc_copyin", "map_type", "sym_name"),
    ],
)
def test_a_valid_module_stays_valid_when_something_is_renamed(name):
    registry, uses = trees.with_renamed(name, f"{name}2"), 0
    word = re.compile(rf"(?<![\w.#%@]){re.escape(name)}(?![\w.])")
    for text in fixture_chunks(22):
        before = Analysis(text, 22)
        units = [unit for chunk in before.snapshot.chunks for module in chunk.modules for unit in module.units]
        ops = [op for unit in units for op in unit.checked_ops]
        if word.search(text) or any(op.group(name) or name in op.attributes or op.region(name) for op in ops):
            assert set(found(word.sub(f"{name}2", text), registry)) <= set(found(text, 22))
            if (uses := uses + 1) == 3:
                break
    assert uses


def test_only_the_rules_that_read_a_lost_field_are_silent():
    loop = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }"
    text = in_function(f"omp.simd safelen(2) simdlen(4) private(@missing %p -> %q : !llvm.ptr) {{ {loop} }}")
    assert found(text, 22) == ["error conflicting-clauses", "error unresolved-symbol"]
    renamed = trees.with_renamed("safelen", "distance")
    assert found(text.replace("safelen", "distance"), renamed) == ["error unresolved-symbol"]


def test_a_renamed_field_is_still_checked_against_its_type():
    text = in_function("omp.parallel num_threads(%x : f32) { omp.terminator }")
    assert found(text.replace("num_threads", "workers"), trees.with_renamed("num_threads", "workers")) == [
        "error operand-type"
    ]


def test_hover_shows_no_directive_that_would_lack_a_renamed_clause():
    text = in_function("omp.parallel if(%n) { omp.terminator }").replace("%n: i32", "%n: i1")
    before, after = (
        hover(Analysis(text, registry).snapshot, text.index("parallel")).markdown
        for registry in (22, trees.with_renamed("if_expr", "condition"))
    )
    assert "omp parallel" in before
    assert "omp parallel" not in after
    assert before.split("\n\n")[-1] in after


def test_a_summary_is_plain_text_again_for_a_client_without_markdown():
    summary = r"1. uses `a_b` <i>*c*</i> \ [d](e)"
    sections = json.loads((TABLES / "llvm-22.json").read_bytes())
    sections["ops"]["omp.fence"] = sections["ops"]["omp.barrier"] | {"summary": summary}
    shown = hover(Analysis("omp.fence\n", registry_of_tree(sections, "22.1.0")).snapshot, 5).markdown
    assert plain_text(shown) == f"omp.fence\n\n{summary}"


def test_completion_leaves_out_a_construct_with_a_renamed_clause():
    text = in_function("omp")
    before, after = (
        {item.label for item in complete(Analysis(text, registry).snapshot, text.index("omp") + 3).items}
        for registry in (22, trees.with_renamed("num_threads", "workers"))
    )
    assert "omp parallel" in before - after
    assert {"omp.parallel", "omp parallel do"} <= after


def test_a_pass_refuses_what_it_would_misread_and_goes_on_elsewhere():
    text = "llvm.func @f(%c: i1) {\n  omp.parallel if(%c) {\n    omp.terminator\n  }\n  llvm.return\n}\n"
    passes = passes_named(["omp-to-runtime"])
    with pytest.raises(RefusedError, match=r"cannot handle `omp\.parallel`"):
        lowered(Analysis(text, trees.with_renamed("if_expr", "condition")), passes)
    elsewhere = trees.with_renamed("dataClauseOperands", "data")
    assert lowered(Analysis(text, elsewhere), passes) == lowered(Analysis(text, 22), passes)


def test_a_pass_does_not_drop_a_new_clause():
    registry = with_op_edited("acc.serial", lambda row: row["attributes"].append({"name": "urgent", "kind": "unit"}))
    text, passes = in_function("acc.serial { acc.yield } attributes {urgent}"), passes_named(["acc-legalize-serial"])
    with pytest.raises(RefusedError, match=r"cannot handle `acc\.serial`"):
        lowered(Analysis(text, registry), passes)
    assert "acc.parallel" in lowered(Analysis(text.replace(" attributes {urgent}", ""), registry), passes).text


@pytest.mark.parametrize("name", ["acc.parallel", "numGangs", "num_gangs"])
def test_a_pass_writes_only_what_the_tree_reads(name):
    registry, passes = trees.with_renamed(name, f"{name}2"), passes_named(["acc-legalize-serial"])
    analysis = Analysis(in_function("acc.serial { acc.yield }"), registry)
    if name == "num_gangs":  # the printer follows the tables
        assert "acc.parallel num_gangs2(" in lowered(analysis, passes).text
    else:
        with pytest.raises(RefusedError, match="your LLVM"):
            lowered(analysis, passes)


def test_no_fix_writes_a_name_that_is_gone():
    text = in_function("omp.parallel {", "  omp.barrier", "}")
    before, after = (
        [len(diagnostic.fixes) for diagnostic in Analysis(text, registry).diagnostics]
        for registry in (22, trees.with_renamed("omp.terminator", "omp.end"))
    )
    assert (before, after) == ([1], [0])


@pytest.mark.parametrize("name", ["acc.copyin", "dataClauseOperands"])
def test_the_emitter_refuses_to_write_what_has_changed(name):
    with pytest.raises(DirectiveError, match="your LLVM"):
        module_for("data copyin(a)", trees.with_renamed(name, f"{name}2"))
    assert module_for("wait", trees.with_renamed(name, f"{name}2")) == module_for("wait", bundled(22))


@pytest.mark.parametrize("version", ["99.0.0git", "22.0.0git"])
def test_in_an_unseen_version_only_what_the_tables_decide_is_an_error(version):
    registry = trees.extracted(llvm_tool("llvm-tblgen").parent, version)
    expected = {
        "omp.nothing": "error unknown-op",
        "omp.parallel num_threads(%x : f32) { omp.terminator }": "error operand-type",
        "omp.parallel no_such_clause(%n) { omp.terminator }": "error syntax-error",
        "omp.parallel num_threads(%n) { omp.terminator }": "error syntax-error",
        "omp.parallel proc_bind(later_kind) { omp.terminator }": "info syntax-error",
        "omp.wsloop { omp.barrier }": "info wrapper-contents",
    }
    assert {op: found(in_function(op), registry) for op in expected} == {op: [code] for op, code in expected.items()}


ODD_OPS = """
def LevelAttr : OpenMP_Attr<"Level", "level"> {
  let parameters = (ins "uint32_t":$value);
  let assemblyFormat = "`at` $value";
}
def ClimbOp : OpenMP_Op<"climb"> {
  let arguments = (ins Optional<I32>:$speed, LevelAttr:$level);
  let assemblyFormat = "(`speed` `(` $speed^ `)`)? $level attr-dict";
}
def CastOp : OpenMP_Op<"cast"> {
  let arguments = (ins I32:$source, IndexAttr:$axis);
  let results = (outs I64:$result);
  let assemblyFormat = "$source `axis` $axis attr-dict `:` functional-type(operands, results)";
}
"""


def test_new_syntax_is_completed_up_to_its_opaque_part(tmp_path):
    trees.edit(trees.copied_tree(tmp_path) / trees.OMP_OPS, "#endif // OPENMP_OPS", ODD_OPS + "#endif")
    registry = trees.extracted(tmp_path, "22.1.0")

    def offered(line):
        text = in_function(line)
        items = complete(Analysis(text, registry).snapshot, text.index(line) + len(line)).items
        return {item.label: item.plain_text() for item in items}

    assert found(in_function("omp.climb speed(%n) at 3"), registry) == []
    assert "speed" in offered("omp.climb ")
    assert offered("omp.ca")["omp.cast"] == "%cast = omp.cast %source axis 1 : (i32) -> (i64)"
    assert found(in_function("%cast = omp.cast %n axis 1 : (i32) -> i64"), registry) == []


NEW_CLAUSES = """
def ScratchClause : OpenMP_Clause<0, 0, 0, 0, 0> {
  let arguments = (ins Variadic<AnyType>:$scratch_vars);
  let description = "Memory for each thread.";
}
def StripeClause : OpenMP_Clause<0, 0, 0, 0, 0> {
  let arguments = (ins Variadic<AnyType>:$stripes);
  let optAssemblyFormat = "`stripe` `(` custom<Stripe>($stripes, type($stripes)) `)`";
}
def ParallelOp """


def test_a_clause_with_an_unknown_directive_makes_only_itself_opaque(tmp_path):
    ops = trees.copied_tree(tmp_path) / trees.OMP_OPS
    head, _, tail = ops.read_text(encoding="utf-8").partition("def ParallelOp ")
    tail = tail.replace("OpenMP_AllocateClause,", "OpenMP_AllocateClause, ScratchClause, StripeClause,", 1)
    tail = tail.replace(
        "custom<PrivateReductionRegion>($region,",
        "custom<ScratchRegion>($region, $scratch_vars, type($scratch_vars),",
        1,
    )
    ops.write_text(head + NEW_CLAUSES + tail, encoding="utf-8")
    registry = trees.extracted(tmp_path, "22.1.0")

    def told(clauses):
        return found(in_function(f"omp.parallel {clauses} {{ omp.terminator }}"), registry)

    assert told("stripe(odd -> %n : i32) num_threads(%n : i32)") == told("scratch(%p -> %s : !llvm.ptr)") == []
    assert told("num_threads(%x : f32)") == told("stripe(%n) num_threads(%x : f32)") == ["error operand-type"]
    assert "error unresolved-symbol" in told("reduction(@none %p -> %r : !llvm.ptr)")
    text = in_function("omp.parallel scratch(%p -> %s : !llvm.ptr) { omp.terminator }", "omp.par")
    snapshot = Analysis(text, registry).snapshot
    assert "Memory for each thread" in hover(snapshot, text.index("scratch")).markdown
    items = complete(snapshot, text.index("omp.par\n") + len("omp.par")).items
    assert "omp.terminator" in next(item for item in items if item.label == "omp.parallel").plain_text()
    # The first argument is that of `scratch`, so it is not compared with the reduction's variable.
    generic = in_function(
        '"omp.parallel"(%n, %p) <{operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 1>, reduction_syms = [@r]}> ({',
        "^bb0(%s: i32, %r: !llvm.ptr):",
        "omp.terminator }) : (i32, !llvm.ptr) -> ()",
    )
    assert found(generic, registry) == []
