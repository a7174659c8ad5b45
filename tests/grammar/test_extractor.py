"""The extractor on a user's own tree: where it finds the ODS files, and what it does with new things in them."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import pytest

from omp_acc_grammar import elements as el
from omp_acc_grammar.extract.sections import sections_of
from omp_acc_grammar.extract.tree import TreeNotFoundError, find_tree, version_in
from omp_acc_grammar.table import TABLES, load_table, read_sections, table_of
from support.tools import llvm_tool

OMP_OPS = "mlir/Dialect/OpenMP/OpenMPOps.td"
OMP_CLAUSES = "mlir/Dialect/OpenMP/OpenMPClauses.td"
ACC_OPS = "mlir/Dialect/OpenACC/OpenACCOps.td"
USERS_ONLY = ("summary", "clause_summaries", "cpp_clauses")
GENERATED = ("OmpCommon.td", "AccCommon.td")


def installed(release=22):
    return find_tree(llvm_tool("llvm-tblgen", release).parent)


@cache
def extracted(tree, release=22):
    """Extracts the tables as the server does, including the round trip through JSON."""
    dumps = [(dialect, subprocess.check_output(command)) for dialect, command in tree.commands()]
    return json.loads(json.dumps(sections_of(dumps, release, for_user=True)))


def without_summaries(sections):
    return {
        key: {name: {k: v for k, v in row.items() if k not in USERS_ONLY} for name, row in rows.items()}
        for key, rows in sections.items()
    }


def build_folder(root):
    """Lays the ODS files of 22 out as a checkout and its build folder have them."""
    tree = installed()
    for file in tree.files():
        name = file.relative_to(tree.include_folders[0])
        copy = root / ("my build/tools/mlir/include" if file.name in GENERATED else "src/mlir/include") / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    build = root / "my build"
    (build / "bin").mkdir()
    (build / "bin/llvm-tblgen").symlink_to(tree.tblgen)
    (build / "CMakeCache.txt").write_text(f"//Source directory\r\nCMAKE_HOME_DIRECTORY:INTERNAL={root}/src/llvm\r\n")
    return build


@pytest.mark.parametrize("release", [20, 21, 22])
def test_an_install_gives_the_bundled_table_and_summaries(release):
    tree = installed(release)
    assert version_in(subprocess.check_output(tree.version_command(), text=True)).startswith(f"{release}.1.")
    sections = extracted(tree, release)
    assert without_summaries(sections) == read_sections(TABLES / f"llvm-{release}.json")
    parallel = table_of(sections, release).ops["omp.parallel"]
    assert "parallel" in parallel.summary
    assert "threads" in parallel.clause_summaries["num_threads"]


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_a_bundled_table_has_no_opaque_part_and_no_text_of_llvm(release):
    table = load_table(release)
    assert table.opaque_parts() == []
    assert [name for name, op in table.ops.items() if op.summary or op.clause_summaries] == []


def test_a_build_folder_gives_the_same_table(tmp_path):
    tree = find_tree(build_folder(tmp_path))
    assert extracted(tree) == extracted(installed())
    assert tree.files() == sorted(file.resolve() for file in tmp_path.rglob("*.td"))


def test_a_build_of_mlir_alone_uses_the_tblgen_of_its_llvm(tmp_path):
    build = build_folder(tmp_path)
    (tmp_path / "llvm").mkdir()
    (build / "bin").rename(tmp_path / "llvm/bin")
    (build / "tools/mlir/include").rename(build / "include")
    entries = f"CMAKE_HOME_DIRECTORY:INTERNAL={tmp_path}/src/mlir\nLLVM_DIR:PATH={tmp_path}/llvm/lib/cmake/llvm\n"
    (build / "CMakeCache.txt").write_text(entries)
    assert find_tree(build) == (tmp_path / "llvm/bin/llvm-tblgen", (tmp_path / "src/mlir/include", build / "include"))


@pytest.mark.parametrize("lacking", ["llvm-tblgen", "OpenACCOps.td"])
def test_a_folder_that_lacks_something_says_what(tmp_path, lacking):
    build = build_folder(tmp_path)
    next(tmp_path.rglob(lacking)).unlink()
    with pytest.raises(TreeNotFoundError, match=f"there is no .*{lacking} in"):
        find_tree(build)


# ---- A tree that an engineer has changed

NEW_OMP = """
def Color : I32EnumAttr<"Color", "", [I32EnumAttrCase<"red", 0>, I32EnumAttrCase<"blue", 1>]>;
def ColorAttr : EnumAttr<OpenMP_Dialect, Color, "color"> { let assemblyFormat = "`(` $value `)`"; }
def SecretAttr : OpenMP_Attr<"Secret", "secret"> {
  let parameters = (ins "std::map<int, int>":$entries);
  let hasCustomAssemblyFormat = 1;
}
def PaintOp : OpenMP_Op<"paint"> {
  let summary = "paints a value";
  let arguments = (ins Arg<I32, "what is painted">:$canvas, ColorAttr:$color, OptionalAttr<DenseI64ArrayAttr>:$rows);
  let assemblyFormat = "`on` `(` $canvas `)` `color` $color (`rows` `(` $rows^ `)`)? prop-dict attr-dict";
}
def MixOp : OpenMP_Op<"mix", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<AnyType>:$parts, Optional<I1>:$when, OptionalAttr<SecretAttr>:$secret);
  let assemblyFormat = [{
    oilist(`parts` `(` `all` custom<Parts>($parts, type($parts)) `)` | `if` `(` $when `)` | `secret` $secret) attr-dict
  }];
}
def HandmadeOp : OpenMP_Op<"handmade"> {
  let arguments = (ins AnyTensor:$data, I64Prop:$size);
  let assemblyFormat = ?;
  let hasCustomAssemblyFormat = 1;
}
def FutureOp : OpenMP_Op<"future"> { let assemblyFormat = "teleport(`here`) attr-dict"; }
"""
NEW_CLAUSE = """
def OpenMP_UrgentClause : OpenMP_Clause<false, false, false, false, false> {
  let arguments = (ins Optional<AnyInteger>:$urgency);
  let optAssemblyFormat = "`urgent` `(` $urgency `:` type($urgency) `)`";
  let description = "Says how soon\\n  the work starts.\\n\\nMore follows.";
}
"""
EDITS = [
    (OMP_OPS, "#endif // OPENMP_OPS", NEW_OMP + "#endif"),
    (OMP_CLAUSES, "#endif // OPENMP_CLAUSES", NEW_CLAUSE + "#endif"),
    (OMP_OPS, "OpenMP_NumThreadsClause,", "OpenMP_UrgentClause,"),
    (OMP_OPS, '<"taskyield"', '<"task_yield"'),
    (OMP_OPS, "custom<TaskReductionRegion>", "custom<ReducedRegion>"),
    (OMP_CLAUSES, "`filter` `(`", "`only` `(`"),
    (OMP_CLAUSES, "$collapse_num_loops", "$collapse_depth"),
    (OMP_CLAUSES, "OptionalAttr<ProcBindKindAttr>", "OptionalAttr<I32Attr>"),
    (ACC_OPS, 'def OpenACC_WaitOp : OpenACC_Op<"wait"', 'class OpenACC_WaitOp : OpenACC_Op<"wait"'),
]


def edited_table(root, edits, release):
    tree = find_tree(build_folder(root))
    for name, old, new in edits:
        text, count = re.subn(old, lambda _, new=new: new, tree.find(name).read_text(encoding="utf-8"))
        assert count, old
        tree.find(name).write_text(text, encoding="utf-8")
    return table_of(extracted(tree, release), release)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    return edited_table(
        tmp_path_factory.mktemp("changed"), [(name, re.escape(old), new) for name, old, new in EDITS], 22
    )


def test_ops_are_added_removed_and_renamed(changed):
    bundled = load_table(22).omp_acc_ops
    assert changed.omp_acc_ops - bundled == {"omp.paint", "omp.mix", "omp.handmade", "omp.future", "omp.task_yield"}
    assert bundled - changed.omp_acc_ops == {"acc.wait", "omp.taskyield"}
    paint = changed.ops["omp.paint"]
    assert (paint.summary, paint.clause_summaries) == ("paints a value", {"on": "what is painted"})
    assert changed.attributes[paint.attributes["color"].detail].cases == ("red", "blue")


def test_clauses_are_added_removed_and_renamed(changed):
    parallel = changed.ops["omp.parallel"]
    assert parallel.clauses ^ load_table(22).ops["omp.parallel"].clauses == {"urgent", "num_threads"}
    assert parallel.operands["urgency"].constraint == "integer"
    assert parallel.clause_summaries["urgent"] == "Says how soon the work starts."
    assert changed.ops["omp.masked"].clauses == {"only"}


def test_the_table_lists_what_is_opaque(changed):
    assert changed.opaque_parts() == [
        ("omp.future", "its assembly format, at: teleport(`here`) attr-dict"),
        ("omp.handmade", "the constraint on `data`"),
        ("omp.handmade", "the constraint on `size`"),
        ("omp.handmade", "its parser in C++"),
        ("omp.loop_nest", "its parser in C++, whose fields have changed"),
        ("omp.mix", "the constraint on `secret`"),
        ("omp.mix", "`custom<Parts>`"),
        ("omp.mix", "the syntax of `secret`"),
        ("omp.parallel", "`custom<ClauseAttr>`, whose parameters have changed"),
        ("omp.taskgroup", "`custom<ReducedRegion>`"),
        ("#omp.secret", "the type of `entries`"),
    ]


def test_only_the_unknown_part_is_opaque(changed):
    parts, condition, secret = changed.ops["omp.mix"].syntax[0].alternatives
    assert parts == (el.Literal("parts"), el.Literal("("), el.Opaque(("parts",), is_enclosed=True), el.Literal(")"))
    assert el.Operands("when", required=False, many=False) in condition
    assert secret == (el.Literal("secret"), el.Opaque(("secret",), is_enclosed=False))
    assert changed.ops["omp.parallel"].argument_groups == ("private_vars", "reduction_vars")
    # Its generic form can still be read.
    handmade = changed.ops["omp.handmade"]
    assert (handmade.syntax, handmade.operands["data"].constraint, handmade.attributes["size"].kind) == (
        None,
        "",
        "any",
    )


def test_all_other_ops_stay_as_they_are(changed):
    bundled = load_table(22)
    common = bundled.omp_acc_ops & changed.omp_acc_ops
    differing = {name for name in common if changed.ops[name].syntax != bundled.ops[name].syntax}
    assert differing == {"omp.parallel", "omp.masked", "omp.loop_nest", "omp.taskgroup"}


# ---- Parts of later releases, written as ODS

LATER_OMP = """
def IteratedType : OpenMP_Type<"Iterated", "iterated"> { let parameters = (ins "Type":$element); }
def IteratorOp : OpenMP_Op<"iterator", [AttrSizedOperandSegments, SingleBlock], clauses = [OpenMP_LoopRelatedClause]> {
  let regions = (region SizedRegion<1>:$region);
  let results = (outs IteratedType:$iterated);
  let assemblyFormat = [{ `(` custom<IteratorHeader>($region, $loop_lower_bounds, $loop_upper_bounds, $loop_steps,
    type($loop_lower_bounds), type($loop_upper_bounds), type($loop_steps)) `->` qualified(type($iterated)) attr-dict }];
}
"""
LATER_ACC = """
def ParDimAttr : OpenACC_Attr<"ParDim", "par_dim"> {
  let parameters = (ins "::mlir::IntegerAttr":$value);
  let hasCustomAssemblyFormat = 1;
}
def ParDimsAttr : OpenACC_Attr<"ParDims", "par_dims"> {
  let parameters = (ins ArrayRefParameter<"ParDimAttr">:$array);
  let hasCustomAssemblyFormat = 1;
}
def AccumulateOp : OpenACC_Op<"reduction_accumulate"> {
  let arguments = (ins AnyTypeOf<[AnyInteger, AnyFloat, AnyComplex]>:$value, OpenACC_PointerLikeType:$memref,
    OpenACC_ReductionOperatorAttr:$reductionOperator, ParDimsAttr:$par_dims);
  let assemblyFormat = "$value `to` $memref $reductionOperator `:` type($value) `->` type($memref) attr-dict";
}
"""
LATER_EDITS = [
    (OMP_OPS, "#endif // OPENMP_OPS", LATER_OMP + "#endif"),
    (ACC_OPS, "#endif // OPENACC_OPS", LATER_ACC + "#endif"),
    (OMP_CLAUSES, r"Variadic<I32>:\$linear_step_vars", "Variadic<AnyInteger>:$linear_step_vars"),
    (OMP_CLAUSES, r":\$linear_var_types", ":$linear_var_types, OptionalAttr<ArrayAttr>:$linear_modifiers"),
    (OMP_CLAUSES, r"\$linear_step_vars\) `", "$linear_step_vars, type($linear_step_vars), $linear_modifiers) `"),
    (
        OMP_OPS,
        r"custom<TargetOpRegion>\([^}]*\$in_reduction_syms,",
        "(`in_reduction` `(` custom<InReductionClause>($in_reduction_vars, $in_reduction_byref, $in_reduction_syms)^ `)`)?"
        " custom<TargetOpRegion>($region, $has_device_addr_vars, $host_eval_vars,",
    ),
]


def test_the_ods_of_a_later_release_gives_what_the_list_of_changes_does(tmp_path):
    made, derived = edited_table(tmp_path, LATER_EDITS, 23), load_table(23)
    assert made.opaque_parts() == []
    for name in ("omp.wsloop", "omp.simd", "omp.iterator", "acc.reduction_accumulate"):
        assert vars(replace(made.ops[name], summary="", clause_summaries={}, cpp_clauses=())) == vars(
            replace(derived.ops[name])
        )
    for name in ("acc.par_dim", "acc.par_dims"):
        assert vars(replace(made.attributes[name])) == vars(replace(derived.attributes[name]))
    assert "in_reduction_vars" not in made.ops["omp.target"].argument_groups
