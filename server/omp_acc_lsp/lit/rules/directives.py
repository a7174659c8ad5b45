"""Directives that FileCheck refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.lit.filecheck.directives import BAD_COUNT, JOINED_NOT, REFUSED_KINDS, UNDERSCORE, Directive
from omp_acc_lsp.lit.filecheck.pieces import Capture, Numeric, Use
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Span

_RELATIVE = ("NEXT", "SAME", "EMPTY")
# MLIR prints nested lists like this.
_NESTED_LIST = re.compile(r"\[\[[-0-9\"\]]")


def _certain(test: LitTest) -> Iterator[Directive]:
    return (directive for reading in test.readings if reading.is_certain for directive in reading.directives)


@lit_rule("invalid-check", Severity.ERROR)
def invalid_check(test: LitTest) -> Iterator[Fault]:
    """FileCheck refuses a directive, because of its suffix or because it lacks a pattern.

    `-NOT` cannot be joined to another suffix, `-COUNT-` needs a positive number, and a suffix follows `-` and not `_`.
    `CHECK-EMPTY` takes no pattern, and every other directive needs one.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK-DAG-NOT: omp.barrier
    +// CHECK-NOT: omp.barrier
     func.func private @f()
    ```
    """
    for directive in _certain(test):
        if directive.kind in REFUSED_KINDS or (directive.kind == "EMPTY") == bool(directive.pattern.text):
            yield _refusal(directive, test.text[slice(*directive.span)])


def _refusal(directive: Directive, written: str) -> Fault:
    span, prefix, kind = directive.span, directive.prefix, directive.kind
    if kind == JOINED_NOT:
        fixes = change_to(f"{prefix}-NOT:", span, Applicability.UNSAFE)
        return Fault(span, "`-NOT` cannot be joined to another suffix", fixes)
    if kind == BAD_COUNT:
        return Fault(span, f"expected a positive number and a colon, as in {quoted(f'{prefix}-COUNT-2:')}")
    if kind == UNDERSCORE:
        fixes = change_to(f"{prefix}-{written[len(prefix) + 1 :]}", span, Applicability.SAFE)
        return Fault(span, "a suffix follows `-`, not `_`", fixes)
    if kind == "EMPTY":
        fixes = change_to(f"{prefix}-NEXT:", span, Applicability.GUESS)
        return Fault(directive.pattern_span, f"{quoted(written)} matches an empty line, and takes no pattern", fixes)
    fixes = change_to(f"{prefix}-EMPTY:" if kind == "NEXT" else None, span, Applicability.GUESS)
    return Fault(span, f"{quoted(written)} needs a pattern", fixes)


@lit_rule("invalid-check-pattern", Severity.ERROR)
def invalid_check_pattern(test: LitTest) -> Iterator[Fault]:
    """FileCheck cannot parse a pattern: a `{{regular expression}}`, a `[[VARIABLE]]` or a `[[#number]]` is malformed.

    Regular expressions have POSIX's extended syntax, without lazy repetitions or `(?:...)`. To match `[[` or `{{` as
    text, add `{LITERAL}` to the directive.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK: func.func private @{{*}}()
    +// CHECK: func.func private @{{.*}}()
     func.func private @f()
    ```
    """
    for directive in _certain(test):
        if (error := directive.pattern.error) and directive.kind not in REFUSED_KINDS:
            span = error.span.shifted(directive.pattern_start)
            yield Fault(span, error.message, tuple(_pattern_fixes(directive, span, test.text[slice(*span)])))


def _pattern_fixes(directive: Directive, span: Span, written: str) -> Iterator[QuickFix]:
    if _NESTED_LIST.match(written) and "{{" not in directive.pattern.text and not directive.pattern.variables:
        colon = directive.span.end - 1
        yield QuickFix("Match the pattern as text", (Edit(Span(colon, colon), "{LITERAL}"),), Applicability.UNSAFE)
    elif _NESTED_LIST.match(written):
        brackets = Span(span.start, span.start + 2)
        yield from change_to(r"{{\[\[}}", brackets, Applicability.GUESS)
    elif star := re.fullmatch(r"(\{\{|\[\[\w+:)([*+](?:\}\}|\]\]))", written):
        yield from change_to(f"{star[1]}.{star[2]}", span, Applicability.UNSAFE)
    elif capture := re.fullmatch(r"(\[\[\w+)(\.[*+]\]\])", written):
        yield from change_to(f"{capture[1]}:{capture[2]}", span, Applicability.UNSAFE)
    elif re.fullmatch(r"\[\[\w+(?::\.[*+])?\]", written):
        yield from change_to(f"{written}]", span, Applicability.UNSAFE)


@lit_rule("check-without-previous", Severity.ERROR)
def check_without_previous(test: LitTest) -> Iterator[Fault]:
    """A `CHECK-NEXT`, `CHECK-SAME` or `CHECK-EMPTY` has no earlier match to follow.

    `CHECK-DAG` and `CHECK-NOT` do not count as one, and neither does a directive whose prefix this run does not read.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK-NEXT: func.func private @f
    +// CHECK: func.func private @f
     func.func private @f()
    ```
    """
    for reading in (reading for reading in test.readings if reading.is_certain):
        first = next((one for one in reading.directives if one.kind not in ("DAG", "NOT")), None)
        if first and first.kind in _RELATIVE:
            name = f"{first.prefix}-{first.kind}"
            span = Span(first.span.start, first.span.start + len(name))
            fixes = change_to(first.prefix if first.kind != "EMPTY" else None, span, Applicability.GUESS)
            yield Fault(first.span, f"{quoted(name)} follows a match, but no directive before it gives one", fixes)


@lit_rule("variable-in-label", Severity.ERROR)
def variable_in_label(test: LitTest) -> Iterator[Fault]:
    """A `CHECK-LABEL` defines or uses a variable.

    FileCheck matches labels before the directives between them. Move the variable to a `CHECK-SAME`.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK-LABEL: func.func private @f([[TYPE:.*]])
    +// CHECK-LABEL: func.func private @f(
    +// CHECK-SAME: [[TYPE:.*]])
     func.func private @f(i32)
    ```
    """
    for directive in (directive for directive in _certain(test) if directive.kind == "LABEL"):
        for piece in directive.pattern.pieces:
            if isinstance(piece, Capture | Use) or (isinstance(piece, Numeric) and piece.expression is not None):
                span = piece.span.shifted(directive.pattern_start)
                yield Fault(span, "a label cannot define or use a variable", _split(directive, span.start, test.text))
                break


def _split(label: Directive, variable: int, text: str) -> tuple[QuickFix, ...]:
    kept = text[label.pattern_start : variable].rstrip("%@^ \t")
    leader = line_before(text, label.span.start)
    if not kept or leader.strip("/!Cc* \t"):
        return ()
    end = label.pattern_start + len(kept)
    blanks = len(text[end:variable]) - len(text[end:variable].lstrip())
    edit = Edit(Span(end, end + blanks), f"\n{leader}{label.prefix}-SAME: ")
    return (QuickFix(f"Move the rest to a {quoted(f'{label.prefix}-SAME')}", (edit,), Applicability.UNSAFE),)
