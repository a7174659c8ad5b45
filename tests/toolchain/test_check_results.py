"""What a run says of each CHECK line, and how patterns are matched, with the real FileCheck as the authority."""

import random
import subprocess

from omp_acc_lsp.lit.filecheck.matching import Matcher
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.check_results import located, results_of
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.lit_runner import Checks, run_test
from support.tools import llvm_tool

TEST = """\
// RUN: split-file %s %t && FileCheck %t/checks --input-file %t/output
//--- checks
CHECK-LABEL: first
CHECK: é %[[A:[a-z"]+]] = x [[#N:]]
CHECK-NOT: absent
CHECK-COUNT-2: y %[[A]]
CHECK-LABEL: second
CHECK: omp.wsloop schedule(static = %[[A]]) {{.*}} [[#N+1]]
CHECK: unreached
CHECK-LABEL: third
CHECK: two
CHECK: one
//--- output
first
\té   %a" = x 12
y %a"
y %a"
second
omp.parallel
omp.wsloop schedule(dynamic = %a") z 13
third
one
two
"""


async def test_each_directive_has_its_match_its_variables_or_its_nearest_miss():
    buffer, checks = Buffer(TEST), Checks()
    outcome = await run_test(Toolchain(llvm_tool("FileCheck").parent), buffer, "a.mlir", checks=checks)
    results = await results_of(checks.steps, buffer)
    _, defining, absent, counted, _, failed, unreached, _, _, late = results
    assert (defining.lines, defining.variables) == ([(1, 'é %a" = x 12')], {"A": 'a"', "N": "12"})
    assert (absent.lines, absent.error) == ([], "")
    assert ([line.number for line in counted.lines], counted.variables) == ([2, 3], {"A": 'a"'})
    assert failed.message.splitlines() == [
        "CHECK: expected string not found in input",
        'The nearest miss is line 7 of the output: omp.wsloop schedule(dynamic = %a") z 13',
        'A = a", N+1 = 13',
    ]
    assert (buffer.line_of(failed.span.start), unreached.traced) == (7, None)
    assert "It matches line 9 of the output, which is out of order: one" in late.message
    report, line = located(outcome.output, failed)
    assert Buffer(report).line(line).startswith("omp.wsloop schedule(dynamic")


def test_generated_patterns_match_what_filecheck_matches(tmp_path):
    pieces = ["a", "b", "1", " ", "(", ".", "{{.*}}", "{{[ab]+}}", "{{a|ab}}", r"{{\(|\d}}", "{{[[:digit:]]?}}"]
    pieces += ["[[X:[^ ]+]]", "{{[^]a]}}", "{{$}}"]
    choose = random.Random(1).choices
    cases = [(f"x{''.join(choose(pieces, k=3))}".strip(), f"x{''.join(choose('ab1d (.', k=4))}") for _ in range(400)]
    cases = [(pattern, " ".join(line.split())) for pattern, line in cases]
    (tmp_path / "checks").write_text("".join(f"CHECK-LABEL: <{i}>\nCHECK: {case[0]}\n" for i, case in enumerate(cases)))
    output = "".join(f"<{index}>\n{line}\n" for index, (_, line) in enumerate(cases))
    command = [llvm_tool("FileCheck"), "checks", "--dump-input=never"]
    errors = subprocess.run(command, input=output, cwd=tmp_path, capture_output=True, encoding="utf-8").stderr
    theirs = [f"checks:{2 * index + 2}:8: error" not in errors for index in range(len(cases))]
    ours = [bool(Matcher(line).search(parse_pattern(pattern), Span(0, len(line)), {})) for pattern, line in cases]
    assert [case for case, one, other in zip(cases, ours, theirs, strict=True) if one != other] == []
    assert sum(theirs) > 20


def test_a_pattern_with_many_wildcards_does_not_backtrack_for_ever():
    line = "a, " * 80
    assert Matcher(line).search(parse_pattern("{{.*}}, " * 40 + "{{b}}"), Span(0, len(line)), {}) is None
