"""Variables that have no value, or that FileCheck refuses to define."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from omp_acc_lsp.lit.filecheck.checks import Reading
from omp_acc_lsp.lit.filecheck.pieces import LINE, Capture, NumberFormat, Numeric, names_in
from omp_acc_lsp.lit.filecheck.variables import Scope, Site, flag_definition
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, Severity
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted
from omp_acc_lsp.text.spans import Related

_MOST_EXPLAINED = 50  # each explanation searches all the variables
_MOST_COMPARED = 200


@lit_rule("undefined-check-variable", Severity.ERROR)
def undefined_check_variable(test: LitTest) -> Iterator[Fault]:
    """A pattern uses a variable that has no value there.

    Its definition may be missing, come later, be in a `CHECK-NOT`, or have a prefix that this run does not read. Under
    `--enable-var-scope`, each `CHECK-LABEL` clears the variables whose names do not start with `$`.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     // CHECK: @f([[TYPE:.*]]) ->
    -// CHECK-SAME: [[TPYE]]
    +// CHECK-SAME: [[TYPE]]
     func.func private @f(i32) -> i32
    ```
    """
    for reading in (reading for reading in test.readings if reading.is_certain):
        scope, count = Scope(reading.options), 0
        for site, definition in scope.links(reading.directives):
            if definition is None and not _may_be_in_broken_pattern(site.name, reading):
                count += 1
                plain = Fault(site.span, f"{quoted(site.name)} is not defined")
                yield _explained(site, scope, reading, test) if count <= _MOST_EXPLAINED else plain


def _may_be_in_broken_pattern(name: str, reading: Reading) -> bool:
    return f"[{name}" in reading.broken_patterns or f"{name}:" in reading.broken_patterns


def _explained(use: Site, scope: Scope, reading: Reading, test: LitTest) -> Fault:
    name, is_numeric = quoted(use.name), use.occurrence.is_numeric
    if (use.name, not is_numeric) in scope.definitions:
        kind, spelling = ("string", f"[[{use.name}]]") if is_numeric else ("numeric", f"[[#{use.name}]]")
        return Fault(use.span, f"{name} is a {kind} variable, which is used as {quoted(spelling)}")
    in_scope = (text for text, numeric in reversed(scope.definitions) if numeric == is_numeric)
    meant = nearest(use.name, list(islice(in_scope, _MOST_COMPARED)))
    fixes = change_to(meant, use.span, Applicability.GUESS)
    sites = [
        Site(directive, one)
        for directive in test.directives
        if use.name in directive.pattern.text
        for one in directive.pattern.variables
        if one.is_definition and one.name.text == use.name
    ]
    other = next((site for site in reversed(sites) if site.span < use.span), sites[0] if sites else None)
    if other is None or other.directive is None:
        return Fault(use.span, f"{name} is not defined{did_you_mean(meant)}", fixes)
    if other.directive.prefix not in reading.options.prefixes:
        reason = f"is defined under {quoted(other.directive.prefix)}, which one of the runs of FileCheck does not read"
    elif other.span > use.span:
        reason = "is used before it is defined"
    elif other.directive.kind == "NOT":
        reason = "is defined in a negative check, which gives it no value"
    else:
        reason = "has no value here: under `--enable-var-scope` a label clears it, unless its name starts with `$`"
    return Fault(use.span, f"{name} {reason}", fixes, (Related(other.span, "it is defined here"),))


@lit_rule("conflicting-check-variable", Severity.ERROR)
def conflicting_check_variable(test: LitTest) -> Iterator[Fault]:
    """A name is both a string and a numeric variable, or a numeric variable is used in a way that FileCheck refuses.

    A numeric variable keeps the format of its first definition, and cannot be used in the directive that first defines
    it. An expression over variables of different formats needs a format of its own.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     // CHECK: @f(i[[#WIDTH:]],
    -// CHECK-SAME: [[WIDTH:.*]])
    +// CHECK-SAME: [[TYPE:.*]])
     func.func private @f(i32, f32)
    ```
    """
    for reading in test.readings:
        has_numbers = any(one.startswith("#") for one in reading.options.definitions)
        if reading.is_certain and (has_numbers or "[[#" in test.text):
            yield from _conflicts(reading)


def _conflicts(reading: Reading) -> Iterator[Fault]:
    given = [(one, text) for text in reading.options.definitions if (one := flag_definition(text))]
    strings = {one.name.text for one, _ in given if not one.is_numeric}
    # The format is None where it is not worked out.
    formats: dict[str, NumberFormat | None] = {one.name.text: None for one, _ in given if one.is_numeric}
    for directive in reading.directives:
        new: set[str] = set()
        for piece in directive.pattern.pieces if directive.pattern.variables else ():
            message = None
            if isinstance(piece, Capture):
                strings.add(piece.name.text)
                message = f"{quoted(piece.name.text)} is a numeric variable already" * (piece.name.text in formats)
            elif isinstance(piece, Numeric):
                message = _numeric_conflict(piece, strings, formats, new)
            if message:
                yield Fault(piece.span.shifted(directive.pattern_start), message)


def _numeric_conflict(
    piece: Numeric, strings: set[str], formats: dict[str, NumberFormat | None], new: set[str]
) -> str | None:
    used = [name.text for name in names_in(piece.expression)]
    if early := next((name for name in used if name in new), None):
        return f"{quoted(early)} cannot be used in the directive that defines it"
    implied = {formats.setdefault(name, NumberFormat()) if name != LINE else NumberFormat() for name in used}
    if not piece.format and len(implied - {None}) > 1:
        return "these variables have different formats, so the expression needs its own, such as `%u,`"
    if piece.name is None:
        return None
    name, own = piece.name.text, piece.format or next(iter(implied), NumberFormat(precision=piece.precision))
    if name in strings:
        return f"{quoted(name)} is a string variable already"
    new |= {name} - formats.keys()
    first = formats.setdefault(name, own)
    return f"{quoted(name)} was first defined with another format" if own and first and own != first else None
