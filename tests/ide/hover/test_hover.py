import re
from textwrap import dedent

import pytest

from omp_acc_grammar.table import load_table
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.navigation import definition, references
from support import llvm
from support.marks import marked
from support.tools import ROOT

OFFLOAD = (ROOT / "examples/valid/offload.mlir").read_text()
RANGES = """\
| Clause and range | Block arguments | Operands |
| :-- | :-- | :-- |
| `host_eval 0-2` | `%first`, `%end`, `%stride` | `%zero`, `%count`, `%one` |
| `map_entries 3-5` | `%device_data`, `%device_scale`, `%device_total` | `%data_map`, `%scale_map`, `%total_map` |
| `private 6` | `%device_index` | `%index` |"""


def hover_on(needle, text=OFFLOAD):
    found = hover(Analysis(text).snapshot, text.rindex(needle) + 1)
    return found and found.markdown


def hover_at_cursor(source):
    text, cursor, _ = marked(source)
    return hover(Analysis(text).snapshot, cursor).markdown


@pytest.mark.parametrize("needle", ["%device_data,", "%device_data["], ids=["definition", "use"])
def test_a_mapped_argument(needle):
    assert hover_on(needle) == dedent("""\
        ```mlir
        %device_data : !llvm.ptr
        ```

        Block argument 3 of `omp.target`, defined by its `map_entries` clause.

        - Clause range: `map_entries 3-5`
        - Operand: `%data_map`
        - Variable: `%data` (`data`), of type `!samples`
        - Map type: `to`
        - Capture: `ByRef`
        - Mapper: `@whole_samples`""")


def test_a_private_and_a_reduction_argument():
    assert hover_on("%my_scale").endswith(
        "- Operand: `%device_scale`\n- Privatizer: `@scale_copy` (`firstprivate`, `f32`)"
    )
    assert hover_on("%my_total").endswith("- Operand: `%team_total`\n- Reduction: `@add_f32` (`f32`)")


def test_the_generic_form_tells_the_same():
    generic = llvm.generic_form(OFFLOAD)
    label = re.search(r'"omp.target".*\n(.*)', generic)
    snapshot = Analysis(generic).snapshot
    told = [hover(snapshot, label.start(1) + name.start()).markdown for name in re.finditer("%", label[1])]
    ranges = [re.search(r"argument (\d).*Clause range: `(.*?)`", text, re.DOTALL).groups() for text in told]
    assert ranges == list(zip("0123456", ["host_eval 0-2"] * 3 + ["map_entries 3-5"] * 3 + ["private 6"], strict=True))
    assert "- Map type: `to`\n- Capture: `ByRef`\n- Mapper: `@whole_samples`" in told[3]
    assert "- Map type: `tofrom`" in told[5]
    assert "- Privatizer: `@index_copy` (`private`, `i32`)" in told[6]
    assert (
        "| 5 | `host_eval_vars` | `%0`, `%arg4`, `%1` |"
        in hover(snapshot, generic.index("operandSeg", label.start())).markdown
    )


def test_an_op_and_a_clause_keyword_show_every_range():
    told = hover_on("omp.target host")
    assert told.startswith("```mlir\nomp.target\n```\n\n```fortran\n!$omp target teams distribute parallel do map(")
    assert told.endswith(f"\n\n{describe_op(load_table(22).ops['omp.target'])}\n\n{RANGES}")
    assert (
        hover_on("host_eval(")
        == f"`host_eval` of `omp.target`\n\n{describe_clause(load_table(22).ops['omp.target'], 'host_eval')}\n\n{RANGES}"
    )


def test_a_section_has_the_arguments_of_its_parent():
    assert "defined by the enclosing `omp.sections`'s `reduction` clause" in hover_at_cursor("""
        omp.sections reduction(byref @gone %x -> %y : !llvm.ptr) {
          omp.section {
          ^entry(%‸z: !llvm.ptr):
          }
        }
    """)


def test_a_symbol():
    assert "- Kind: privatizer (firstprivate)\n- Type: `f32`\n- Regions: `copy`\n- Uses: 1" in hover_on("@scale_copy")
    assert "- Kind: reduction\n- Type: `f32`\n- Operator: `+`\n- Regions: `init`, `combiner`\n- Uses: 2" in hover_on(
        "@add_f32"
    )
    assert "- Kind: function\n- Type: `(f32) -> f32`\n" in hover_on("@weight(")


def test_other_values():
    assert hover_on("%sample)") == "```mlir\n%sample : f32\n```\n\nResult of `llvm.load`."
    assert hover_on("%right").endswith("Block argument 1 of the `combiner` region of `omp.declare_reduction`.")


def test_the_users_text_stays_text():
    told = hover_at_cursor("""
        %m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr {name = "`[a](b)`\\0A# c"}
        omp.target map_entries(%m -> ‸%d : !llvm.ptr) {
        }
    """)
    assert "(`` `[a](b)` # c ``)" in told


DATA = """
    func.func @f(%a: memref<8xf32>, %q: i32) {
      %c4 = arith.constant 4 : i32
      %in = acc.copyin varPtr(%a : memref<8xf32>) -> memref<8xf32> {dataClause = #acc<data_clause acc_copy>, name = "a"}
      acc.parallel dataOperands(%in : memref<8xf32>) async([#acc.device_type<host>]) num_workers(%q : i32, %c4 : i32 [#acc.device_type<nvidia>]) {
        acc.yield
      }
      acc.copyout accPtr(%in : memref<8xf32>) to varPtr(%a : memref<8xf32>) {dataClause = #acc<data_clause acc_copy>}
      return
    }
"""
PARALLEL = "!$acc parallel copy(a) num_workers(%q) device_type(host) async device_type(nvidia) num_workers(4)"


def test_a_data_op_shows_its_partner_and_its_construct():
    assert (
        f"- Clause: `copy(a)`\n- Exit: `acc.copyout`, 4 lines below\n- Construct: `{PARALLEL}` (`acc.parallel`, 1 line below)"
        in hover_on("acc.copyin", DATA)
    )
    assert (
        f"- Clause: `copy(a)`\n- Entry: `acc.copyin`, 4 lines above\n- Construct: `{PARALLEL}` (`acc.parallel`, 3 lines above)"
        in hover_on("acc.copyout", DATA)
    )
    assert "- Exit: `acc.copyout`" in hover_on("%in", DATA)


def test_a_map_shows_its_clause_and_its_construct():
    assert "- Clause: `map(tofrom: %total)`\n- Construct: `!$omp target teams" in hover_on("%total_map")


def test_clauses_with_device_types_are_a_table():
    assert hover_on("acc.parallel", DATA).endswith(
        dedent("""
        | Clause | By default | `host` | `nvidia` |
        | :-- | :-- | :-- | :-- |
        | `async` |  | yes |  |
        | `num_workers` | `%q` |  | `4` |""")
    )
    assert hover_on("num_workers", DATA).endswith(
        "| Clause | By default | `nvidia` |\n| :-- | :-- | :-- |\n| `num_workers` | `%q` | `4` |"
    )


def test_a_case_of_an_enum():
    assert hover_on("tofrom)").startswith("`tofrom` of `#omp.clause_map_flags`\n\nCopies")
    assert hover_on("nvidia", DATA).startswith("`nvidia` of `#acc.device_type`")
    named = '%m = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(to) capture(ByRef) -> !llvm.ptr {name = "from"}'
    assert hover_on("from", named) is None


RECORD = f"!fir.ref<!fir.type<_QMgridTcell{{{','.join(f'part{n}:!fir.array<8xf32>' for n in range(500))}}}>>"
SOLVE = f"""
    func.func @_QMkernelsPsolve(%arg0: {RECORD}) {{
      %0:2 = hlfir.declare %arg0 {{uniq_name = "_QMkernelsFsolveEx"}} : ({RECORD}) -> ({RECORD}, {RECORD})
      fir.call @_QPabsent(%0#1) : ({RECORD}) -> () // _QPremark
      return
    }}
"""


def test_flangs_names_are_decoded():
    assert hover_on("_QMkernelsFsolveEx", SOLVE).endswith("Variable `x` in `solve` of module `kernels`.")
    assert "\n\nProcedure `solve` of module `kernels`.\n\n" in hover_on("@_QMkernelsPsolve", SOLVE)
    assert hover_on("_QMgridTcell", SOLVE).endswith("Derived type `cell` of module `grid`.")
    assert hover_on("_QPabsent", SOLVE).endswith("Procedure `absent`.")
    assert hover_on("_QPremark", SOLVE) is None


def test_a_name_of_several_results_shows_each_and_a_use_shows_one():
    short, variable = "!fir.ref<!fir.type<cell{…}>>", "Variable `x` in `solve` of module `kernels`."
    variable += "\n\nIn Fortran: the address of a `type(cell)` scalar."
    assert (
        hover_on("%0:2", SOLVE)
        == f"```mlir\n%0#0 : {short}\n%0#1 : {short}\n```\n\n{variable}\n\nResults 0-1 of `hlfir.declare`."
    )
    assert hover_on("%0#1", SOLVE) == f"```mlir\n%0#1 : {short}\n```\n\n{variable}\n\nResult 1 of `hlfir.declare`."


def test_nothing_in_whitespace_and_comments():
    assert hover_on("// `omp-mark") is None
    assert hover_on("   omp.yield") is None


def test_every_offset_of_a_broken_file_can_be_asked_about():
    text = (ROOT / "examples/broken/common_errors.mlir").read_text() + OFFLOAD[-900:-200] + '\n"a'
    snapshot = Analysis(text).snapshot
    answered = 0
    for offset in range(len(text) + 1):
        found, defined = hover(snapshot, offset), definition(snapshot, offset)
        assert found is None or found.span.start <= offset <= found.span.end
        assert defined is None or defined in references(snapshot, offset, with_definition=True)
        answered += found is not None
    assert answered > 200


def test_a_function_says_how_it_gets_to_the_device():
    text = dedent("""
        func.func private @leaf()
        func.func private @host_only()
        func.func @middle() {
          call @leaf() : () -> ()
          call @middle() : () -> ()
          return
        }
        func.func @launch() {
          call @host_only() : () -> ()
          omp.target {
            func.call @middle() : () -> ()
            omp.terminator
          }
          return
        }
    """)
    assert "- On the device: yes, through `omp.target` in `@launch` → `@middle` → `@leaf`\n" in hover_on("@leaf", text)
    assert "- On the device: no\n" in hover_on("@host_only", text)
    assert "On the device" not in hover_on("@leaf", text.replace("omp.target", "omp.parallel"))


def test_uses_are_counted_up_to_a_hundred():
    def uses(count):
        text = "omp.critical.declare @lock\n" + '"a.b"() {c = @lock} : () -> ()\n' * count
        return hover(Analysis(text).snapshot, text.index("lock")).markdown

    assert "- Uses: 100\n" in uses(100)
    assert "- Uses: more than 100\n" in uses(101)
