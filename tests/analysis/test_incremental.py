"""After any series of edits, the analysis equals a fresh one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.analysis import check_results, module_updates
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.syntax.formats import shapes
from omp_acc_lsp.syntax.parser import scanner
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span
from support.dumps import everything
from support.tools import ROOT

EXAMPLES = [file.read_text() for file in sorted((ROOT / "examples").rglob("*.mlir"))]
NESTED = """\
#place = loc("a.f90":1:1)
!word = i32
module @outer {
  omp.critical.declare @lock
  omp.critical.declare @other
  %top = arith.constant 1 : !word
  acc.wait(%top : i32)
  "builtin.module"() ({
    func.func private @lock()
  }) : () -> ()
  func.func @f(%n: !word) {
    omp.critical(@lock) {
      omp.flush(%n : i32) loc(#place)
      omp.terminator
    }
    return
  }
}
// -----
func.func private @f()
{-# dialect_resources: {} #-}
"""
SNIPPETS = [
    *'{}()<>[]":,=%@^#! x1\n\r',
    *["\r\n", "// ", "\n// -----\n", "module {\n", "\n}\n", "^bb1:\n", "%top", "%one", "@lock", "i64", "é😀"],
    *["\n%top = arith.constant 2 : i32\n", "\n!word = i64\n", "\nomp.private {type = private} @counter : i32\n"],
    *["omp.terminator\n", "\nomp.parallel {\n", "{-#", "#-}", " attributes {a}", " loc(unknown)", "\n  private\n"],
]


@st.composite
def edits(draw, text):
    # Hypothesis prefers small numbers, and a generator that it seeds spreads the edits over the text.
    random = draw(st.randoms(use_true_random=True))
    buffer = Buffer(text)

    def place():
        line = buffer.line_span(random.randrange(buffer.line_count))
        return random.choice([line.start, line.end, random.randint(*line)])

    start = place()
    end = random.choice([start, start, min(start + 1, len(text)), min(start + 12, len(text)), max(start, place())])
    copied = text[slice(*sorted((place(), place())))][:400]
    return Edit(Span(start, end), random.choice(["", random.choice(SNIPPETS), random.choice(SNIPPETS), copied]))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.sampled_from([*EXAMPLES, NESTED, NESTED, "\n// -----\n".join(EXAMPLES[:2])]), st.data())
def test_edits_give_what_a_fresh_analysis_gives(text, data):
    analysis = Analysis(text)
    for _ in range(8):
        everything(analysis)
        before = analysis.buffer.text
        edit = data.draw(edits(before))
        analysis.edit(edit)
        incremental = everything(analysis)
        fresh = Analysis(analysis.buffer.text)
        with pytest.MonkeyPatch.context() as patch:  # so that the fresh one takes none of the short cuts
            shapes.shapes_of(bundled(22)).plain_lines.clear()
            patch.setattr(shapes, "is_surely_plain", lambda _: False)
            assert incremental == everything(fresh)
        lines = range(fresh.buffer.line_count + 1)
        assert [*map(analysis.buffer.line_span, lines)] == [*map(fresh.buffer.line_span, lines)]
        if data.draw(st.booleans()):
            analysis.edit(Edit(Span(edit.span.start, edit.span.start + len(edit.text)), before[slice(*edit.span)]))


def test_an_edit_costs_the_op_that_it_touched_and_the_users_of_its_symbol(monkeypatch):
    user = "func.func @f{0}() {{\n  omp.critical(@lock{1}) {{\n    omp.terminator\n  }}\n  return\n}}\n"
    locks = "".join(f"omp.critical.declare @lock{n}\nfunc.func private @gap{n}()\n" for n in range(2))
    analysis = Analysis(locks + "".join(user.format(n, (n % 25 == 0 and 1) or 0) for n in range(50)))
    assert analysis.diagnostics == []
    parsed, verified = [], []
    parse, verify = scanner.Scanner.outermost_op, check_results.verify
    monkeypatch.setattr(scanner.Scanner, "outermost_op", lambda *args: parsed.append(parse(*args)) or parsed[-1])
    monkeypatch.setattr(module_updates, "verify", lambda unit, cache: verified.append(unit) or verify(unit, cache))

    def cost(old, new):
        parsed.clear()
        verified.clear()
        start = analysis.buffer.text.index(old)
        analysis.edit(Edit(Span(start, start + len(old)), new))
        assert analysis.diagnostics == []
        return [node.tokens[-1 if len(node.tokens) < 3 else 1] for node in parsed], len(verified)

    assert cost("  return", "  omp.barrier\n  return") == (["@f0"], 1)
    # The op before an edited line is read again too, since that line might continue it.
    assert cost("declare @lock1", "declare @lock1 hint(none)") == (["private", "@lock1"], 2)
