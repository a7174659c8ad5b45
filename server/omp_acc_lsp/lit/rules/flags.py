"""Command lines that FileCheck refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.lit.filecheck.comments import meant_word
from omp_acc_lsp.lit.filecheck.options import FLAGS, FileCheckRun
from omp_acc_lsp.lit.filecheck.variables import flag_definition
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.syntax.parser.chunks import CHUNK_MARK
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted
from omp_acc_lsp.text.spans import Edit, Span

_PREFIX = re.compile(r"[A-Za-z0-9_-]+")
# A flag that is further from all known ones may be from a later FileCheck.
_NEAR = 0.8


@lit_rule("invalid-filecheck-flag", Severity.ERROR)
def invalid_filecheck_flag(test: LitTest) -> Iterator[Fault]:
    """FileCheck refuses its command line.

    A flag is misspelt, a prefix is malformed or given twice, a `-D` is not `NAME=value`, or there is not exactly one
    file of directives.

    ```diff
    -// RUN: mlir-opt %s | FileCheck %s --check-prefx=HOST
    +// RUN: mlir-opt %s | FileCheck %s --check-prefix=HOST
     // HOST: @f
     func.func private @f()
    ```
    """
    for run in test.runs:
        if run.is_understood and not run.may_fail:
            for word, message, meant in _refusals(run):
                span = test.written(word, run.run_line)
                yield Fault(span or run.run_line.span, message, change_to(meant, span, Applicability.UNSAFE))


def _refusals(run: FileCheckRun) -> Iterator[tuple[str, str, str | None]]:
    """Yields each word that is refused, with the reason and any correction."""
    options = run.options
    for flag in (flag.partition("=")[0] for flag in options.unknown_flags):
        if meant := nearest(flag.lstrip("-").lower(), FLAGS, cutoff=_NEAR):
            yield flag, f"FileCheck has no flag {quoted(flag)}{did_you_mean(f'--{meant}')}", f"--{meant}"
    if not options.unknown_flags and not run.files:
        yield "FileCheck", "FileCheck needs the file that has the directives, which is usually `%s`", "FileCheck %s"
    elif not options.unknown_flags and len(run.files) > 1:
        extra = next((file for file in run.files if file != "%s"), "%s")
        yield extra, f"FileCheck takes one file, and {quoted(extra)} would be another", None
    seen = {*options.comment_prefixes, *(() if options.given_prefixes else options.prefixes)}
    for prefix in options.given_prefixes:
        if not _PREFIX.fullmatch(prefix):
            yield prefix, "a prefix must consist of letters, digits, `-` and `_`, and cannot be empty", None
        elif prefix in seen:
            yield prefix, f"{quoted(prefix)} is a prefix of directives or of comments already", None
        seen.add(prefix)
    for definition in options.definitions:
        if not flag_definition(definition) and not re.match(r"[^=]*(?<!#)[%$]", definition):
            yield f"-D{definition}", "expected `-DNAME=text` or `-D#NAME=number`, without spaces", None


@lit_rule("unused-check-prefix", Severity.ERROR)
def unused_check_prefix(test: LitTest) -> Iterator[Fault]:
    """FileCheck is given a prefix that no directive has.

    `--allow-unused-prefixes` permits that, as long as some other prefix has a directive. It is only a warning in a file
    that looks like the first part of a longer test: its `RUN` line splits the input, but it has no `// -----`.

    ```diff
    -// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK,DEVICE
    +// RUN: mlir-opt %s | FileCheck %s --check-prefixes=CHECK
     // CHECK: @f
     func.func private @f()
    ```
    """
    if not _has_no_checks(test):
        yield from (_unused(prefix, run, test) for prefix, run in _unused_prefixes(test))


@lit_rule("no-checks", Severity.WARNING)
def no_checks(test: LitTest) -> Iterator[Fault]:
    """A test runs FileCheck, but has no directive at all.

    FileCheck refuses that. It is only a warning, since the file is more likely a new test or an excerpt of one.
    `omp-acc-lsp update-checks` writes the directives.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    +// CHECK: @f
     func.func private @f()
    ```
    """
    for _, run in _unused_prefixes(test) if _has_no_checks(test) else ():
        message = "this test has no checks yet, so FileCheck will fail; `update-checks` writes them"
        yield Fault(test.written("FileCheck", run.run_line) or run.run_line.span, message)


def _has_no_checks(test: LitTest) -> bool:
    """Whether only the `RUN` lines mention a prefix, so that not even a mistyped directive has one."""
    prefixes = {"CHECK", *(prefix for reading in test.readings for prefix in reading.options.prefixes)}
    return not test.directives and not any(
        prefix in line for line in test.text.split("\n") if "RUN:" not in line for prefix in prefixes
    )


def _unused_prefixes(test: LitTest) -> Iterator[tuple[str, FileCheckRun]]:
    for reading in (reading for reading in test.readings if reading.is_certain):
        options, used = reading.options, {directive.prefix for directive in reading.directives}
        if (used and "allow-unused-prefixes" in options.switches) or (
            options.implicit_nots and not options.given_prefixes
        ):
            continue
        for run in (run for run in reading.runs if not run.may_fail):
            yield from ((one, run) for one in options.prefixes if one not in used and _PREFIX.fullmatch(one))


def _unused(prefix: str, run: FileCheckRun, test: LitTest) -> Fault:
    span = test.written(prefix, run.run_line)
    written = set(re.findall(r"(?://|!)[ \t]*+([A-Z][\w-]*?)(?:-(?:LABEL|NEXT|SAME|NOT|DAG))?:", test.text))
    meant = meant_word(prefix, sorted(written - {prefix, *run.options.prefixes, *run.options.comment_prefixes}))
    meant = meant if run.options.given_prefixes else None
    fixes = change_to(meant, span, Applicability.GUESS)
    if span and len(run.options.prefixes) > 1 and "," in test.text[span.start - 1] + test.text[span.end : span.end + 1]:
        is_last = test.text[span.start - 1] == ","
        with_comma = Span(span.start - is_last, span.end + (not is_last))
        fixes += (QuickFix(f"Remove {quoted(prefix)}", (Edit(with_comma, ""),)),)
    message = f"no directive has the prefix {quoted(prefix)}{did_you_mean(meant)}"
    fault = Fault(span or test.written("FileCheck", run.run_line) or run.run_line.span, message, fixes)
    is_excerpt = "-split-input-file" in run.run_line.command and CHUNK_MARK not in test.text
    return fault._replace(severity=Severity.WARNING) if is_excerpt else fault
