"""How `RUN` lines are read."""

import pytest

from omp_acc_lsp.lit.directives import read_directives
from omp_acc_lsp.lit.shell import ShellError, pipelines_of


def commands(text):
    return [run_line.command for run_line in read_directives(text).run_lines]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_continued_lines_are_one(line_break):
    text = "\ufeff// RUN: a \\\n// between\n  // RUN:  | b\\\n//RUN:c\n//RUN:d %(line)\n// RUN:"
    text = text.replace("\n", line_break)
    found = [(text[slice(*span)], lines, command) for span, lines, command in read_directives(text).run_lines]
    assert found == [("RUN:", range(4), "a   | bc"), ("RUN:", range(4, 5), "d 5")]


def test_a_string_does_not_make_a_program_a_test():
    program = '"a.print"() {text = "http://a RUN: b"} : () -> ()\n'
    assert commands(program) == []
    assert commands(f"// RUN: a\n{program}") == ["a", 'b"} : () -> ()']


def test_definitions_do_not_grow_without_bound():
    definitions = "".join(f"// DEFINE: %{{a{n + 1}}} = %{{a{n}}} %{{a{n}}}\n" for n in range(60))
    [command] = commands(f"{definitions}// RUN: %{{a60}}")
    assert len(command) < 200_000


def test_quoting():
    [pipeline] = pipelines_of(r"""a -p='x(y{z=1 w})' "b \"|\" \c" d\ e '' a2>f""")
    assert pipeline.commands[0].words == ["a", "-p=x(y{z=1 w})", r'b "|" \c', "d e", "", "a2"]


def test_a_line_that_is_cut_anywhere_is_read_or_refused():
    line = r"""not a -p="x \" y" 'z' %s 2>&1 >> %t | b < %t && c \ d || e; f"""
    for end in range(len(line)):
        try:
            assert pipelines_of(line[:end])
        except ShellError:
            continue
