import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.navigation import definition, references
from omp_acc_lsp.ide.outline import outline
from omp_acc_lsp.ir import symbols
from support import llvm
from support.dumps import all_ops
from support.fixtures import fixture_files
from support.marks import marked
from support.tools import ROOT


def check_navigation(source):
    """The carets mark the definition, with `definition` after them, and every use."""
    found = marked(source)
    snapshot = Analysis(found.text).snapshot
    [defined] = [span for span, words in found.marks if words == "definition"]
    assert definition(snapshot, found.cursor) == defined
    assert references(snapshot, found.cursor, with_definition=True) == found.spans
    assert references(snapshot, found.cursor, with_definition=False) == [
        span for span in found.spans if span != defined
    ]


def test_a_privatizer_in_both_forms():
    check_navigation("""
        "omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = private}>, sym_name = "p", type = i32}> ({}, {}, {}) : () -> ()
        //                                                                                        ^^^ definition
        func.func @f(%x: !llvm.ptr) attributes {note = "@p"} {
          omp.parallel private(@‸p %x -> %y : !llvm.ptr) { // not @p
        //                     ^^
            "omp.task"(%y) <{private_syms = [@p], operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 1, 0>}> ({
        //                                   ^^
            ^entry(%z: !llvm.ptr):
              omp.terminator
            }) : (!llvm.ptr) -> ()
            omp.terminator
          }
          return
        }
    """)


def test_a_symbol_of_a_nested_module():
    check_navigation("""
        func.func private @g()
        module @inner {
          func.func private @g‸()
        //                  ^^ definition
          func.func @f() {
            call @g() : () -> ()
        //       ^^
            return
          }
        }
        acc.routine @r func(@inner::@g)
        //                  ^^^^^^^^^^
    """)


def test_a_clause_defined_argument_and_not_its_namesake():
    check_navigation("""
        func.func @f(%x: !llvm.ptr) {
          omp.task depend(taskdependin -> %x : !llvm.ptr) private(@p %x -> %y : !llvm.ptr) {
        //                                                                 ^^ definition
            omp.flush(%y‸ : !llvm.ptr)
        //            ^^
            omp.terminator
          }
          omp.task private(@p %x -> %y : !llvm.ptr) {
            omp.flush(%y : !llvm.ptr)
            omp.terminator
          }
          return
        }
    """)


def test_the_name_of_several_results_stands_for_all():
    check_navigation("""
        func.func @f() {
          ‸%pair:2 = "a.pair"() : () -> (i32, i32)
        //^^^^^ definition
          omp.flush(%pair#0, %pair#1 : i32, i32)
        //          ^^^^^^^  ^^^^^^^
          return
        }
    """)


def test_a_block():
    check_navigation("""
        func.func @f(%c: i1) {
            cf.cond_br %c, ^ex‸it, ^exit
        //                 ^^^^^  ^^^^^
          ^exit:
        //^^^^^ definition
            return
        }
    """)


def test_an_alias():
    check_navigation("""
          !word = i32
        //^^^^^ definition
        func.func private @f(memref<2x!wo‸rd>, !word.other) -> !word
        //                            ^^^^^                   ^^^^^
    """)


def test_in_an_op_with_a_syntax_error_and_in_one_that_we_do_not_know():
    check_navigation("""
        func.func @f(%n: index) {
          omp.parallel privat(@p %n -> %mine : index) {
        //                             ^^^^^ definition
            affine.for %i = 0 to %mi‸ne {
        //                       ^^^^^
            }
            omp.terminator
          }
        }
    """)


@pytest.mark.parametrize("form", ["custom", "generic"])
def test_every_reference_in_the_fixtures_leads_to_a_declaration_that_leads_back(form):
    kinds = set()
    for file in fixture_files():
        text = file.read_text()
        text = text if form == "custom" else llvm.printed(text, "--split-input-file", "--mlir-print-op-generic")
        snapshot = Analysis(text).snapshot
        for reference in (reference for op in all_ops(snapshot) for reference in symbols.references_of(op)):
            use = snapshot.span_of(reference.place)
            declared = definition(snapshot, use.end)
            assert text[slice(*declared)].strip('@"') == reference.path[-1]
            assert use in references(snapshot, declared.start, with_definition=False)
            kinds.add(reference.kind.noun)
    recipes = {"private recipe", "firstprivate recipe", "reduction recipe"}
    assert kinds >= {"privatizer", "mapper", "reduction", "critical section", "routine", "function", *recipes}


def test_the_outline_nests_constructs_in_declarations():
    def lines(items, depth=0):
        for item in items:
            assert item.span.start <= item.name_span.start <= item.name_span.end <= item.span.end
            yield f"{'  ' * depth}{item.name} {item.detail}".rstrip()
            yield from lines(item.children, depth + 1)

    text = f"module @m {{\n{(ROOT / 'examples/valid/tasks.mlir').read_text()}}}"
    assert list(lines(outline(Analysis(text).snapshot))) == [
        "@m module",
        "  @log_lock critical section",
        "  @scratch privatizer (private)",
        "  @log function",
        "  @share function",
        "  @pipeline function",
        "    omp.parallel num_threads",
        "      omp.single copyprivate",
        "        omp.task depend private",
        "      omp.critical",
        "      omp.atomic.update",
        "    omp.parallel private",
    ]
