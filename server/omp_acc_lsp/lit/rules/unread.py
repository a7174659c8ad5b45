"""Comments that were meant as directives, and that FileCheck passes over."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.lit.filecheck.directives import SUFFIXES
from omp_acc_lsp.lit.filecheck.near_misses import Cause, Unread, unread_directive
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.lit.rules.run_lines import run_line_never_runs
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.text.phrases import counted, did_you_mean, quoted, quoted_list
from omp_acc_lsp.text.spans import Edit, Related, Span

_PREFIX_FLAG = re.compile(r"""-check-prefix(?:es)?[= ]["']?([\w,-]+)""")
_STRAY = re.compile(rf"(?:CHECK)?-?({'|'.join(SUFFIXES)}):|-({'|'.join(SUFFIXES)})(?= )|:(?= [a-z_]+\.[a-z_])")


def _found(test: LitTest, cause: Cause) -> Iterator[tuple[Span, Unread]]:
    # Where the prefixes are not all known, what looks like a typo may be one of them.
    if not (test.readings and (test.knows_all_prefixes or cause is Cause.NO_COLON)):
        return
    comment_prefixes = tuple({one: None for run in test.runs for one in run.options.comment_prefixes})
    for start, comment in test.unread_comments:
        if (unread := unread_directive(comment, test.prefixes, comment_prefixes)) and unread.cause is cause:
            yield Span(start, start + len(unread.written)), unread


@lit_rule("misspelt-check", Severity.WARNING)
def misspelt_check(test: LitTest) -> Iterator[Fault]:
    """A directive has a typo in its prefix, its suffix or `{LITERAL}`, so FileCheck takes it for a comment.

    A typo after the colon, as in `CHECK: NEXT:`, becomes a part of the pattern. To turn a directive off on purpose, put
    `COM:` before it.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     // CHECK: module
    -// CHECK-LABLE: func.func private @f
    +// CHECK-LABEL: func.func private @f
     func.func private @f()
    ```
    """
    for span, unread in _found(test, Cause.TYPO):
        message = (
            f"{quoted(unread.written)} is not a directive, so this line checks nothing{did_you_mean(unread.meant)}"
        )
        yield Fault(span, message, change_to(unread.meant, span, Applicability.UNSAFE))
    for directive in test.directives:
        if stray := _STRAY.match(directive.pattern.text):
            span = Span(directive.span.start, directive.pattern_start + stray.end())
            kind = stray[1] or stray[2] or directive.kind
            meant = f"{directive.prefix}{'-' * bool(kind)}{kind}:" if kind != "COUNT" else None
            message = f"{quoted(stray[0])} comes after the colon, so it is a part of the pattern{did_you_mean(meant)}"
            if stray[1] or directive.pattern_start == directive.span.end:
                yield Fault(span, message, change_to(meant, span, Applicability.UNSAFE))


@lit_rule("check-without-colon", Severity.WARNING)
def check_without_colon(test: LitTest) -> Iterator[Fault]:
    """A directive lacks its colon, so FileCheck takes it for a comment.

    A sentence that starts with the word CHECK is not reported.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     // CHECK: module
    -// CHECK func.func private @f
    +// CHECK: func.func private @f
     func.func private @f()
    ```
    """
    for span, unread in _found(test, Cause.NO_COLON):
        message = f"{quoted(unread.written)} has no colon, so this line checks nothing"
        yield Fault(span, message, change_to(unread.meant, span, Applicability.UNSAFE))


@lit_rule("inactive-check-prefix", Severity.WARNING)
def inactive_check_prefix(test: LitTest) -> Iterator[Fault]:
    """Directives have a prefix that no `RUN` line gives to FileCheck, or a suffix that it does not know.

    `--check-prefix` replaces `CHECK`; `--check-prefixes=CHECK,OTHER` keeps it. Each prefix is reported once. One that
    has a word such as `TODO`, `FIXME` or `DISABLED` is taken to be off on purpose.

    ```diff
    -// RUN: mlir-opt %s | FileCheck %s --check-prefix=HOST
    +// RUN: mlir-opt %s | FileCheck %s --check-prefixes=HOST,CHECK
     // HOST: module
     // CHECK: func.func private @f
     func.func private @f()
    ```
    """
    by_prefix: dict[str, list[tuple[Span, Unread]]] = {}
    for span, unread in _found(test, Cause.OTHER_PREFIX):
        by_prefix.setdefault(unread.prefix, []).append((span, unread))
    # A `RUN` line that was turned off, or that never runs, may name a prefix.
    named = {one for flag in _PREFIX_FLAG.findall(test.text if by_prefix else "") for one in flag.split(",")}
    for prefix, lines in by_prefix.items():
        first = next((span for span, unread in lines if unread.is_surely_check), None)
        if first and prefix not in named:
            amount = "this line checks" if len(lines) == 1 else f"its {counted(len(lines), 'line')} check"
            known = quoted_list(test.prefixes[:5], "and")
            message = f"no `RUN` line enables {quoted(prefix)}, so {amount} nothing; FileCheck reads {known}"
            others = tuple(Related(span, "this line has it too") for span, _ in lines[:20] if span != first)
            yield Fault(first, message, tuple(_enabling(prefix, test)), others)


def _enabling(prefix: str, test: LitTest) -> Iterator[QuickFix]:
    """Offers to add the prefix to each of the first few runs."""
    for number, run in enumerate(test.runs[:3], 1):
        start, end = test.whole(run.run_line)
        given = run.options.given_prefixes
        flags = list(
            re.finditer(r"(-check-prefix)(?:es)?([= ][\w,-]+)" if given else r"FileCheck\S*", test.text[start:end])
        )
        if len(flags) == 1:
            flag = flags[0]
            text = f"{flag[1]}es{flag[2]},{prefix}" if given else f"{flag[0]} --check-prefixes=CHECK,{prefix}"
            where = f" in run {number} of FileCheck" * (len(test.runs) > 1)
            yield QuickFix(f"Enable {quoted(prefix)}{where}", (Edit(Span(*flag.span()).shifted(start), text),))


@lit_rule("checks-never-read", Severity.WARNING)
def checks_never_read(test: LitTest) -> Iterator[Fault]:
    """A test has directives, but none of its `RUN` lines starts FileCheck.

    ```diff
    -// RUN: mlir-opt %s
    +// RUN: mlir-opt %s | FileCheck %s
     // CHECK: func.func private @f
     func.func private @f()
    ```
    """
    if test.runs or not test.run_lines or not test.knows_all_prefixes:
        return
    checks = (
        Span(start, start + len(unread.written))
        for start, comment in test.unread_comments
        if (unread := unread_directive(comment, (), ())) and unread.is_surely_check
    )
    if (first := next(checks, None)) and not any(run_line_never_runs(test)):
        last = test.run_lines[-1]
        end = test.whole(last).start + len(test.text[slice(*test.whole(last))].rstrip())
        fix = QuickFix("Pipe the output to FileCheck", (Edit(Span(end, end), " | FileCheck %s"),))
        message = "no `RUN` line starts FileCheck, so the directives of this test check nothing"
        yield Fault(test.run_lines[0].span, message, (fix,), (Related(first, "the first directive is here"),))


@lit_rule("check-outside-comment", Severity.WARNING)
def check_outside_comment(test: LitTest) -> Iterator[Fault]:
    """A directive follows the comment mark of another language, so the compiler reads it as code.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -! CHECK: func.func private @f
    +// CHECK: func.func private @f
     func.func private @f()
    ```
    """
    if any("split-file" in line.command for line in test.run_lines) or not _reads_source(test):
        return
    own, others = ("!", r"//+|;+") if test.is_fortran else ("//", r"!+|;+|#+|/")
    starts = {directive.span.start for directive in test.directives}
    for mark in re.finditer(rf"\n[ \t]*+({others})[ \t]*+(?=\w)", test.text):
        if mark.end() in starts:
            span = Span(*mark.span(1))
            message = f"a comment starts with {quoted(own)} in this file, not with {quoted(mark[1])}"
            yield Fault(span, message, change_to(own, span, Applicability.UNSAFE))


def _reads_source(test: LitTest) -> bool:
    """Returns whether a compiler reads the text as it is, and not what a preprocessor or a filter leaves of it."""
    is_filtered = any(re.search(r"\b(?:sed|grep|awk|not)\b| -E\b", line.command) for line in test.run_lines)
    return not is_filtered and not (test.is_fortran and re.search(r"#\s*if|/\*", test.text))
