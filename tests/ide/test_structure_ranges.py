"""Folding and selection ranges."""

from textwrap import dedent

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.folding import folds
from omp_acc_lsp.ide.selection import selection_spans
from support.marks import marked


def folded_lines(text):
    analysis = Analysis(text)
    found = [(kind, *map(analysis.buffer.line_of, span)) for span, kind in folds(analysis.snapshot)]
    return [(kind, first, last) for kind, first, last in found if first < last]


def selections(source):
    text, cursor, _ = marked(source)
    return [" ".join(text[slice(*span)].split()) for span in selection_spans(Analysis(text).snapshot, cursor)]


def test_folds():
    text = dedent("""\
        // one
        // two
        #a = 1
        #b = loc("x":1:1)
        module {
          func.func @f() { // not a run
            // with this
            cf.br ^end
          ^end:
            return
          }
        }
        // last
        // -----
        // first
        omp.barrier
        """)
    expected = [("chunk", 0, 12), ("comments", 0, 1), ("aliases", 2, 3), ("braces", 4, 11), ("braces", 5, 10)]
    expected += [("block", 8, 9), ("chunk", 13, 15)]
    assert set(folded_lines(text)) == set(folded_lines(text.replace("\n", "\r\n"))) == set(expected)


def test_a_region_that_is_never_closed_folds_to_its_last_op():
    assert folded_lines("func.func @f() {\n  omp.barrier\n  return\n") == [("block", 0, 2)]


def test_a_selection_grows_from_a_name_to_the_file():
    clause = "private(@p %x -> %a, @p %y -> %b : i32, i32)"
    op = f"omp.parallel {clause} {{ omp.terminator }}"
    block = f"^b: {op} return"
    function = f"func.func @f() {{ cf.br ^b {block} }}"
    assert selections("""
        // head
        func.func @f() {
          cf.br ^b
        ^b:
          omp.parallel private(@p %x -> ‸%a, @p %y -> %b : i32, i32) {
            omp.terminator
          }
          return
        }
    """) == [
        *("%a", "@p %x -> %a", clause[8:-1], clause[7:], clause, op, block),
        *(function[15:], function, f"// head {function}"),
    ]


def test_a_selection_grows_inside_a_type():
    assert selections("%0 = fir.alloca !fir.box<!fir.heap<i3‸2>>") == [
        *("i32", "<i32>", "!fir.heap<i32>", "<!fir.heap<i32>>", "!fir.box<!fir.heap<i32>>"),
        "%0 = fir.alloca !fir.box<!fir.heap<i32>>",
    ]


def test_selections_in_an_alias_a_comment_and_nothing():
    assert selections("#a = [1, ‸2]\n#b = 3") == ["2", "1, 2", "[1, 2]", "#a = [1, 2]", "#a = [1, 2] #b = 3"]
    assert selections("// a‸b\nomp.barrier") == ["// ab", "// ab omp.barrier"]
    assert selections("‸") == [""]
