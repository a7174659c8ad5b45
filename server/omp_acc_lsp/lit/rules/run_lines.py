"""`RUN` lines that lit passes over or refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.lit.directives import DIRECTIVE, RUN, RunLine
from omp_acc_lsp.lit.filecheck.comments import is_prose, meant_word
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.text.lines import line_start
from omp_acc_lsp.text.phrases import did_you_mean, quoted
from omp_acc_lsp.text.spans import Edit, Span

_COMMAND = r"(?:not +)?(?:%\w+|[\w-]+-(?:opt|translate)|bbc|tco|flang|FileCheck|split-file)(?:-[0-9]+)?(?: |$)"
_ALMOST_RUN = re.compile(
    rf"(([A-Za-z]{{2,4}})(?:[ \t]*[-:;.,=\uff1a])?)[ \t]*(?<!\w)(?={_COMMAND}|\||--?[a-z]|[\w./-]+ .*%[st]\b)"
)
_CONTINUATION = re.compile(
    rf"(?:\||&&|2>&1)[ \t]*(?:\||{_COMMAND})|FileCheck\S* +(?:%s|-)|--?[a-z][\w-]+(?:[= ]|$)|%s "
)
_WHOLE_COMMAND = re.compile(rf"{_COMMAND}.*\| *FileCheck")
_MISSPELT_FILECHECK = re.compile(r"\| *(?!FileCheck)((?i:file-?check))(?= )")
_END = re.compile(r"END\.[ \t]*(?:[\r\n]|$)")
_MISSING_PIPE = re.compile(r"(?:(?<=[^|\s;&(!{])(?<!RUN:)(?<!\bnot)(?<!--crash)( +)|( *(?:\|\||>) *))(?=FileCheck\S* )")


@lit_rule("run-line-never-runs", Severity.WARNING)
def run_line_never_runs(test: LitTest) -> Iterator[Fault]:
    """A command, or a part of one, is a plain comment to lit.

    `RUN:` is misspelt or lacks its colon, a wrapped line does not start with `RUN:`, or the line comes after `END.`.
    FileCheck also never runs if the `|` before it is missing, or is `||` or `>`.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// RUN mlir-opt %s --canonicalize | FileCheck %s
    +// RUN: mlir-opt %s --canonicalize | FileCheck %s
     // CHECK: func.func private @f
     func.func private @f()
    ```
    """
    text = test.text
    ends = {_next_line(text, end): end for end in _ends_of_run_lines(test)}
    for start, comment in test.unread_comments:
        if "%" not in comment and "|" not in comment and "-" not in comment:
            continue
        almost = _ALMOST_RUN.match(comment)
        if almost and meant_word(almost[2], ["RUN"]) and not DIRECTIVE.search(comment) and _is_command(almost, comment):
            span = Span(start, start + almost.end(1))
            message = f"lit does not read {quoted(almost[1])}, so this command never runs{did_you_mean(RUN)}"
            yield Fault(span, message, change_to(RUN, span, Applicability.UNSAFE))
        elif _CONTINUATION.match(comment) and (end := ends.get(line_start(text, start))) and not is_prose(comment):
            edits = (Edit(Span(end, end), "" if text[end - 1] == "\\" else " \\"), Edit(Span(start, start), f"{RUN} "))
            fix = QuickFix("Continue the `RUN` line", edits, Applicability.UNSAFE)
            message = "this continues a command, but lit reads only the lines that have `RUN:`"
            yield Fault(Span(start, start + len(comment.rstrip())), message, (fix,))
        elif _WHOLE_COMMAND.match(comment) and line_start(text, start) in ends and not is_prose(comment):
            fix = QuickFix("Add `RUN:`", (Edit(Span(start, start), f"{RUN} "),))
            yield Fault(
                Span(start, start + len(comment.rstrip())), "this command has no `RUN:`, so it never runs", (fix,)
            )
    if end_mark := _END.search(text):
        for late in re.compile(rf"(?://|!)[ \t]*+({RUN})").finditer(text, end_mark.end()):
            if not any(line.span.start == late.start(1) for line in test.run_lines):
                yield Fault(Span(*late.span(1)), "lit stops reading at `END.`, so this command never runs")
    for line in test.run_lines:
        yield from _missing_pipe(test, line)


def _is_command(almost: re.Match[str], comment: str) -> bool:
    """A sentence may start with `Run mlir-opt`. With a letter added, `RUN` was more likely turned off on purpose."""
    is_turned_off = len(almost[2]) > len("RUN") and "X" in almost[2].upper()
    is_keyword = almost[2].isupper() or almost[1].endswith(":")
    return (
        is_keyword
        and not is_turned_off
        and ("%" in comment or "|" in comment)
        and not is_prose(comment[almost.end() :])
    )


def _ends_of_run_lines(test: LitTest) -> Iterator[int]:
    """Yields the end of each line of text that has a `RUN:`, without trailing blanks."""
    for run_line in test.run_lines:
        for match in DIRECTIVE.finditer(test.text, *test.whole(run_line)):
            yield match.start() + len(match[0].rstrip())


def _next_line(text: str, offset: int) -> int:
    match = re.compile(r"[ \t]*(?:\r\n?|\n)").match(text, offset)
    return match.end() if match else -1


def _missing_pipe(test: LitTest, line: RunLine) -> Iterator[Fault]:
    if (gap := _MISSING_PIPE.search(line.command)) and not re.search(
        r"""["']|\b(?:env|echo)\b|\w=\S* +FileCheck""", line.command
    ):
        written = _MISSING_PIPE.search(test.text, *test.whole(line))
        span = test.written("FileCheck", line) or line.span
        fixes = (QuickFix("Pipe the output to FileCheck", (Edit(Span(*written.span()), " | "),)),) if written else ()
        found = f", not {quoted(gap[2].strip())}" if gap[2] else ""
        yield Fault(span, f"FileCheck does not check this output: expected `|` before it{found}", fixes)


@lit_rule("invalid-run-line", Severity.ERROR)
def invalid_run_line(test: LitTest) -> Iterator[Fault]:
    """A command is cut in two: the `\\` that continues a `RUN` line is missing, or no `RUN` line follows it.

    FileCheck then has nothing to read. A misspelling of its name is reported here too.

    ```diff
    -// RUN: mlir-opt %s
    +// RUN: mlir-opt %s \\
     // RUN:   | FileCheck %s
     // CHECK: func.func private @f
     func.func private @f()
    ```
    """
    for previous, line in zip((None, *test.run_lines), test.run_lines, strict=False):
        if line.command.endswith("\\"):
            end = _end_of(line, test)
            yield Fault(Span(end - 1, end), "this `\\` continues the command, but no `RUN` line follows")
        elif previous and (line.command.startswith(("|", "&&", "-")) or previous.command.endswith(("|", "&&"))):
            end = _end_of(previous, test)
            fix = QuickFix("Add `\\` to the line before", (Edit(Span(end, end), " \\"),), Applicability.SAFE)
            yield Fault(line.span, "this continues a command, but the `RUN` line before does not end with `\\`", (fix,))
        elif line is test.run_lines[-1] and line.command.endswith(("|", "&&")):
            yield Fault(line.span, "this command ends with an operator, and nothing follows it")
        if misspelt := _MISSPELT_FILECHECK.search(line.command):
            span = test.written(misspelt[1], line)
            message = f"there is no program {quoted(misspelt[1])}{did_you_mean('FileCheck')}"
            yield Fault(span or line.span, message, change_to("FileCheck", span, Applicability.UNSAFE))
    for run in test.runs:
        has_input = run.upstream or re.search(r"<|\|\||-input-file|-allow-empty", run.run_line.command)
        if run.is_understood and not (has_input or run.may_fail or run.options.unknown_flags):
            span = test.written("FileCheck", run.run_line) or run.run_line.span
            yield Fault(span, "FileCheck has no input here; it needs a `|` before it, or `--input-file`")


def _end_of(line: RunLine, test: LitTest) -> int:
    start, end = test.whole(line)
    return start + len(test.text[start:end].rstrip())
