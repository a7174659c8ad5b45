"""Patterns that FileCheck accepts, but reads otherwise than they were meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from omp_acc_lsp.lit.filecheck.directives import Directive
from omp_acc_lsp.lit.filecheck.mentions import mentions_in
from omp_acc_lsp.lit.filecheck.numeric import NAME
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Capture, Regex, Text
from omp_acc_lsp.lit.filecheck.variables import flag_definition
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.text.phrases import did_you_mean, quoted
from omp_acc_lsp.text.spans import Edit, Span

# This is a regular expression that no IR is spelt like.
_REGEX = r"(?:\.[*+]|\[\^?[-\w ,]+\][*+]|\\[dwsS][*+])+"
_TYPO = re.compile(
    rf"\[(?P<capture>{NAME}:{_REGEX})\]\]?"
    rf"|(?P<sigil>[%@^])?\[(?P<use>#?{NAME})\]"
    rf"|(?:\{{ ?)?\{{(?P<braced>{_REGEX})\}}(?:\}}(?![^{{]*\{{))?"
    r"|(?<![.\\])(?P<bare>\.[*+]|(?<=[%^a-z])\[0-9\][*+])"
    rf"|(?<=[%@])\{{(?P<in_braces>{NAME})\}}|(?<=[%@])\[(?P<bracketed>\.[*+])\]"
    r"|(?<=\.)[{(](?P<choice>\w+(?:\|\w+)+)[})]|(?P<escaped>(?:omp|acc)(?:\\\.\w*)+)|^\^(?=omp\.|acc\.)|(?<=[a-z{)])\$$"
)
_MISPLACED_VARIABLE = re.compile(rf"({NAME})(:{_REGEX})?")
_VARIABLE_IN_REGEX = re.compile(rf"(?<!\\)\[\[({NAME})\]\]")
_PERL_CLASS = re.compile(r"(?:\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\[^dws]|[^\\\[])*+\\([dws])")
_POSIX_CLASSES = {"d": "[0-9]", "w": "[[:alnum:]_]", "s": "[[:space:]]"}

_Typo = tuple[Span, str, str, str]  # where, what is wrong, the correction, and the variable that must exist for that


@lit_rule("pattern-is-plain-text", Severity.WARNING)
def pattern_is_plain_text(test: LitTest) -> Iterator[Fault]:
    """A variable or a regular expression lacks its double brackets, so FileCheck looks for it as text.

    Such a `CHECK-NOT` can never fail, and any other directive never passes. The same goes for a variable in a
    `{LITERAL}` directive or between `{{` and `}}`, and for `\\d`, `\\w` and `\\s`, which match only a letter.

    A comment or another directive after the pattern of a `CHECK-NOT` is a part of that pattern, with the same effect.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     // CHECK: @f([[TYPE:.*]])
    -// CHECK-NOT: @g([TYPE])
    +// CHECK-NOT: @g([[TYPE]])
     func.func private @f(i32)
    ```
    """
    found = [(one, typos) for one in test.directives if (typos := _typos(one.pattern.text, one.is_literal))]
    defined = _defined_names(test) if found else set()
    for directive, typos in found:
        for span, problem, meant, variable in typos:
            if not variable or variable in defined:
                where = span.shifted(directive.pattern_start)
                effect = ", so this check cannot fail" * (directive.kind == "NOT")
                message = f"{quoted(test.text[slice(*where)])} {problem}{effect}{did_you_mean(meant)}"
                fixes = change_to(meant, where, Applicability.UNSAFE) or _without_modifier(directive, test.text)
                yield Fault(where, message, fixes)
    yield from _remarks_in_exclusions(test)


def _remarks_in_exclusions(test: LitTest) -> Iterator[Fault]:
    mark = "!" if test.is_fortran else "//"
    directive = rf"(?:{'|'.join(map(re.escape, test.prefixes))})(?:-[A-Z]+)?: "
    # The output may have comments too, so only a sentence after an op counts.
    remark = re.compile(rf"(?<=\S)[ \t]+((?:{mark} ?)?(?={directive})|{mark} (?=[A-Za-z]+(?: [A-Za-z]+)+\.?$))")
    for one in (one for one in test.directives if one.kind == "NOT"):
        found = remark.search(one.pattern.text)
        if found and mentions_in(one.pattern.text[: found.start()], one.is_literal):
            span = Span(one.pattern_start + found.start(1), one.pattern_span.end)
            yield Fault(span, f"{quoted(test.text[slice(*span)])} is a part of the pattern, so this check cannot fail")


def _defined_names(test: LitTest) -> set[str]:
    given = (flag_definition(text) for run in test.runs for text in run.options.definitions)
    written = (one for directive in test.directives for one in directive.pattern.variables if one.is_definition)
    return {one.name.text for one in (*filter(None, given), *written)}


def _without_modifier(directive: Directive, text: str) -> tuple[QuickFix, ...]:
    if not directive.is_literal:
        return ()
    modifier = Span(text.index("{", directive.span.start), directive.span.end - 1)
    return (QuickFix("Remove `{LITERAL}`", (Edit(modifier, ""),)),)


@lru_cache(100_000)
def _typos(text: str, is_literal: bool) -> tuple[_Typo, ...]:
    pattern = parse_pattern(text)
    if is_literal:
        problem = "is plain text under `{LITERAL}`"
        names = ((one.name.span, one.name.text) for one in pattern.variables if not one.is_definition)
        wildcards = (
            one.span for one in pattern.pieces if isinstance(one, Regex | Capture) and re.fullmatch(_REGEX, one.regex)
        )
        return (*((span, problem, "", name) for span, name in names), *((span, problem, "", "") for span in wildcards))
    found: list[_Typo] = []
    for piece in () if pattern.error else pattern.pieces:
        if isinstance(piece, Text):
            found += map(_in_text, _TYPO.finditer(text, *piece.span))
        elif isinstance(piece, Regex) and (variable := _MISPLACED_VARIABLE.fullmatch(piece.regex)):
            if variable[1].isupper():
                needed = "" if variable[2] else variable[1]
                found.append((piece.span, "is a regular expression, not a variable", f"[[{piece.regex}]]", needed))
        elif isinstance(piece, Regex) and (inside := _VARIABLE_IN_REGEX.search(piece.regex)):
            meant = inside[0] if inside[0] == piece.regex else ""
            found.append((piece.span, "is a regular expression, in which a variable is not replaced", meant, inside[1]))
        elif isinstance(piece, Regex | Capture) and (perl := _PERL_CLASS.match(piece.regex)):
            end = piece.span.end - 2 - len(piece.regex) + perl.end()
            found.append((Span(end - 2, end), f"matches only the letter {perl[1]}", _POSIX_CLASSES[perl[1]], ""))
    return tuple(found)


def _in_text(match: re.Match[str]) -> _Typo:
    span = Span(match.start() + bool(match["sigil"]), match.end())
    if name := match["use"]:
        # After a sigil it cannot be a subscript or a list.
        needed = "" if match["sigil"] and name.isupper() else name.lstrip("#")
        # The `]` that follows may be meant as the second one, unless it closes a `[` of the text.
        before, after = match.string[: match.start()], match.string[match.end() :]
        has_second = after.startswith("]") and before.count("[") <= before.count("]")
        return Span(span.start, span.end + has_second), "is plain text", f"[[{name}]]", needed
    if variable := match["capture"] or match["in_braces"]:
        return span, "is plain text", f"[[{variable}]]", match["in_braces"] or ""
    regex = match["braced"] or match["bracketed"] or match["choice"] or match[0]
    return span, "is plain text", match["escaped"].replace("\\", "") if match["escaped"] else f"{{{{{regex}}}}}", ""


@lit_rule("empty-check-capture", Severity.WARNING)
def empty_check_capture(test: LitTest) -> Iterator[Fault]:
    """`[[NAME:]]` has no regular expression, so the variable is always empty and its uses match anything.

    `[[#NAME:]]` is different: it captures a number.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK: @f([[TYPE:]]
    +// CHECK: @f([[TYPE:.*]])
     func.func private @f(i32)
    ```
    """
    for directive in (one for one in test.directives if ":]]" in one.pattern.text):
        for piece in directive.pattern.pieces:
            if isinstance(piece, Capture) and not piece.regex:
                span, name = piece.span.shifted(directive.pattern_start), piece.name.text
                message = f"{quoted(name)} has no regular expression, so it captures nothing and its uses check nothing"
                yield Fault(span, message, change_to(f"[[{name}:.*]]", span, Applicability.UNSAFE))
