"""Navigation, renaming, completion, hover and colours in FileCheck's directives."""

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.filecheck.colours import fortran_roles
from omp_acc_lsp.ide.filecheck.completion import complete
from omp_acc_lsp.ide.filecheck.hover import hover
from omp_acc_lsp.ide.filecheck.labels import function_at
from omp_acc_lsp.ide.filecheck.variables import rename, variable_at
from omp_acc_lsp.ide.rename import RenameError
from omp_acc_lsp.ide.semantic_tokens.lexical import pieces_of
from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Edit, apply_edits
from support.marks import marked

RUN = "// RUN: mlir-opt %s | FileCheck %s"


def at_cursor(source):
    text, cursor, _ = marked(source)
    return Checks(text, is_fortran=text.startswith("!")), cursor


@pytest.mark.parametrize(
    "source",
    [
        f"""
        {RUN}
        // CHECK: [[A:.*]] [[A]]
        // CHECK: [[A:.*]] [[A]]
        //          ^        ^
        // CHECK-NOT: [[‸A]]
        //              ^
        // CHECK-LABEL: [[#A]]
        """,
        f"""
        {RUN} -D#%x,‸N=1 -DM=N
        //                                       ^
        // CHECK: [[#add(N, 1) + N]] [[M]]
        //               ^       ^
        """,
        f"""
        {RUN} --check-prefixes=ALL,X
        {RUN} --check-prefixes=ALL,Y
        // X: [[A‸:.*]]
        //      ^
        // Y: [[A:.*]]
        //      ^
        // ALL: [[A]]
        //        ^
        """,
    ],
)
def test_a_variable_is_a_definition_with_its_uses(source):
    checks, cursor = at_cursor(source)
    assert list(variable_at(checks, cursor).places) == marked(source).spans


def renamed(lines, name, flags=""):
    checks, cursor = at_cursor("\n// CHECK".join([f"{RUN} {flags}", *lines]))
    text = apply_edits(checks.text, rename(checks, variable_at(checks, cursor), name))
    return text.split("\n// CHECK")[1:]


def test_a_rename_changes_one_variable_of_those_with_its_name():
    lines = [": [[A:.*]] [[B:.*]]", ": [[A‸:.*]]", ": [[A]] A [[AA:.*]]"]
    assert renamed(lines, "[[B]]") == [": [[A:.*]] [[B:.*]]", ": [[B:.*]]", ": [[B]] A [[AA:.*]]"]


@pytest.mark.parametrize(
    ("lines", "name", "flags"),
    [
        ([": [[‸A:.*]]"], "1st", ""),
        ([": [[‸A:.*]]"], "DRY_RUN", ""),
        ([": [[‸A:.*]]"], "DEVICE", f"\n{RUN} --check-prefix=DEVICE"),
        ([": [[B:.*]]", ": [[‸A:.*]]", ": [[B]]"], "B", ""),
        ([": [[‸A:.*]]", ": [[B:.*]]", ": [[A]]"], "B", ""),
        ([": [[‸A:.*]]", ": [[B]]"], "B", "-DB=1"),
        ([": [[‸A:.*]]", ": [[#B:]]"], "B", ""),
        ([": [[$‸A:.*]]", "-LABEL: f", ": [[$A]]"], "A", "--enable-var-scope"),
        ([": [[‸A]]"], "B", "-DA=1 --implicit-check-not=[[A]]"),
        ([": [[‸A]]"], "B", ""),
    ],
)
def test_a_rename_that_would_change_the_test_is_refused(lines, name, flags):
    with pytest.raises(RenameError):
        renamed(lines, name, flags)


MLIR = "func.func private @ship_all()\nfunc.func private @ship()\n"
FORTRAN = """\
module first
contains
  pure integer(kind=4) function Ship(n) ! first
  end function ship
end module
module second
contains
  subroutine ship ! second
  end subroutine ship
end module
program main ! not subroutine other
end
"""


@pytest.mark.parametrize(
    ("check", "wanted"),
    [
        ("// ‸CHECK-LABEL: func.func private @ship(", "@ship()"),
        ("// CHECK-LABEL: define ‸void @ship_a", "@ship_all()"),
        ("// CHECK-LABEL: ‸ship", "@ship()"),
        ("// CHECK: call @‸ship_all(", "@ship_all()"),
        ("// CHECK: ‸call @ship_all(", None),
        ("// CHECK-LABEL: ‸@sail(", None),
        ("! CHECK-LABEL: ‸func.func @_QMfirstPship(", "! first"),
        ("! CHECK-LABEL: ‸func.func @_QMsecondPship(", "! second"),
        ("! CHECK-LABEL: ‸define void @ship_(", "! first"),
        ("! CHECK-LABEL: ‸func @_QQmain()", "program main"),
        ("! CHECK-LABEL: ‸func @_QPother()", None),
    ],
)
def test_a_label_leads_to_its_function(check, wanted):
    is_fortran = check.startswith("!")
    checks, cursor = at_cursor(f"{check[:2]}{RUN[2:]}\n{check}\n{FORTRAN if is_fortran else MLIR}")
    span = function_at(checks, Analysis(checks.text, is_fortran=is_fortran).snapshot, cursor)
    assert wanted in checks.text[slice(*line_around(checks.text, span.start))] if wanted else span is None


def completed(line):
    """Returns what the line becomes with each item."""
    above = "// CHECK: [[$G:.*]] [[OLD:.*]]\n// CHECK-LABEL: f\n// CHECK: [[A:.*]] [[#N:]]\n// DEVICE-NEXT: a"
    checks, cursor = at_cursor(f"{RUN} --enable-var-scope\n{above}\n{line}\n// CHECK: [[LATER:.*]]")
    found = complete(checks, bundled(22), cursor)
    texts = (apply_edits(checks.text, [Edit(found.span, item.plain_text())]) for item in (found.items if found else ()))
    return [text.splitlines()[-2] for text in texts]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("// CHECK: f(%[[‸", ["// CHECK: f(%[[A]]", "// CHECK: f(%[[$G]]"]),
        ("// CHECK: [[B:.*]] [[‸]]", [f"// CHECK: [[B:.*]] [[{name}]]" for name in ("B", "A", "$G")]),
        ("// CHECK: [[#1 + ‸]]", ["// CHECK: [[#1 + N]]", "// CHECK: [[#1 + @LINE]]"]),
        ("// CHECK: %‸", ["// CHECK: %[[#N]]", "// CHECK: %[[A]]", "// CHECK: %[[$G]]"]),
        ("// CHECK: omp.critical.declare @a ‸", ["// CHECK: omp.critical.declare @a hint"]),
        (f"{RUN} --check-prefixes=CHECK,‸", [f"{RUN} --check-prefixes=CHECK,DEVICE"]),
        ("// CHECK: {{a ‸", []),
        ("// CHECK: omp.parallel if(‸", []),
        ("// some ‸", []),
    ],
)
def test_all_completions(line, wanted):
    assert completed(line) == wanted


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("// CH‸", "// CHECK-NEXT: "),
        ("// CHECK-‸NEXT: a", "// CHECK-SAME: a"),
        ("omp.barrier // ‸", "omp.barrier // CHECK-COUNT-2: "),
        ("// CHECK: %[[B:.*]] = acc.co‸py", "// CHECK: %[[B:.*]] = acc.copyin"),
        ("// CHECK: omp.parallel if({{.*}}) num‸", "// CHECK: omp.parallel if({{.*}}) num_threads"),
        (f"{RUN} --imp‸", f"{RUN} --implicit-check-not"),
    ],
)
def test_one_completion(line, wanted):
    assert wanted in completed(line)


def test_hover_describes_an_op_or_a_clause():
    checks, cursor = at_cursor(f"{RUN}\n// CHECK: omp.parallel ‸num_threads(%[[N:.*]])")
    clause, op, nothing = (hover(checks, bundled(22), cursor + step) for step in (0, -3, 16))
    assert clause.markdown.startswith("`num_threads` of `omp.parallel`\n\n")
    assert (checks.text[slice(*op.span)], "team" in op.markdown, nothing) == ("omp.parallel", True, None)


def test_a_clause_in_a_check_same_has_hover_and_completion():
    checks, cursor = at_cursor(f"{RUN}\n// CHECK: omp.parallel\n// CHECK-SAME: ‸num_threads(")
    assert hover(checks, bundled(22), cursor).markdown.startswith("`num_threads` of `omp.parallel`")
    assert "proc_bind" in [item.label for item in complete(checks, bundled(22), cursor).items]


def test_colours_are_the_same_in_mlir_and_in_fortran():
    line = "CHECK: %[[A:.*]] = omp.map.info {{.*}} [[#N+1]]"
    wanted = [
        *(("CHECK:", Role.DIRECTIVE), ("[[", Role.STRING), ("A", Role.VALUE + DECLARED), (":.*]]", Role.STRING)),
        *(("omp.map.info", Role.OP), ("{{.*}}", Role.STRING), ("[[#", Role.NUMBER), ("N", Role.VALUE)),
        ("+1]]", Role.NUMBER),
    ]
    text = f"// {line}"
    assert "".join(text[start:end] for start, end, _ in pieces_of(text)) == text
    assert [(text[start:end], role) for start, end, role in pieces_of(text) if role != Role.COMMENT] == wanted
    text = f"!{RUN[2:]}\nx = 1 ! {line}\n"
    numbers = fortran_roles(Checks(text, is_fortran=True))
    parts = zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True)
    assert [(text[start:end], role) for start, end, role in parts] == [("RUN:", Role.DIRECTIVE), *wanted]
