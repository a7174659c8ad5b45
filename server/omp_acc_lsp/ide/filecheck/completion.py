"""Completes directives, prefixes and FileCheck's flags, and in a pattern variables, ops and clauses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ide.completion.items import (
    MAX_DETAIL_LENGTH,
    MAX_NAMES,
    Completion,
    Completions,
    Kind,
    Placeholder,
    shortlist,
)
from omp_acc_lsp.ide.descriptions import describe_clause, describe_op
from omp_acc_lsp.lit.filecheck.checks import Checks, Reading
from omp_acc_lsp.lit.filecheck.directives import Directive
from omp_acc_lsp.lit.filecheck.mentions import mentions_in
from omp_acc_lsp.lit.filecheck.near_misses import unread_directive
from omp_acc_lsp.lit.filecheck.options import DEFAULT_PREFIX, FLAGS
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import LINE
from omp_acc_lsp.lit.filecheck.variables import Scope, Site
from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.phrases import shortened
from omp_acc_lsp.text.spans import Span

_ENDINGS = {
    "": "Matches after the previous match.",
    "-NEXT": "Matches on the line after the previous match.",
    "-SAME": "Matches on the line of the previous match.",
    "-LABEL": "Cuts the output into blocks that are checked separately. It cannot have variables.",
    "-NOT": "Must not match between the previous match and the next.",
    "-DAG": "Matches in any order with the `-DAG` directives beside it.",
    "-EMPTY": "The line after the previous match is empty.",
    "-COUNT-": "Matches that many times in a row.",
    "{LITERAL}": "Matches `[[` and `{{` as text.",
}
_LONGEST_LINE = 2000  # only this much before the cursor is looked at
_HEAD = re.compile(r"(?:.*?//[/! \t]*+)([\w-]*)")
_FORTRAN_HEAD = re.compile(r"(?:[^!'\"]*+!|[Cc*][ \t])[! \t]*+([\w-]*)")
_PREFIX_FLAG = re.compile(r"""-check-prefix(?:es)?[= ]["']?((?:[\w-]+,)*)([\w-]*)$""")
_FLAG = re.compile(r"FileCheck[^|]* (-[\w-]*)$")
_VARIABLE = re.compile(r"\[\[(#[^\[\]]*?)?([$@]?\w*)$")
_WORD = re.compile(r"(?<![\w.#!@%^$-])(?:[a-z][\w.]*)?$")
_REST_OF_WORD = re.compile(r"[\w.]*")
_REST_OF_HEAD = re.compile(r"[\w-]*(?:\{LITERAL\})?: ?|")


def complete(checks: Checks, registry: Registry, offset: int) -> Completions | None:
    before = line_before(checks.text, offset)[-_LONGEST_LINE:]
    found = [(reading, one) for reading, one in checks.readings_at(offset) if one.span.end <= offset]
    if found:
        return _in_pattern(checks.text, found, registry, offset)
    if "RUN:" in before or "DEFINE:" in before:
        return _in_command(checks, before, offset)
    head = (_FORTRAN_HEAD if checks.is_fortran else _HEAD).fullmatch(before)
    if head is None or head[1].islower():
        return None
    return Completions(Span(offset - len(head[1]), _end(_REST_OF_HEAD, checks.text, offset)), list(_directives(checks)))


def _end(rest: re.Pattern[str], text: str, offset: int) -> int:
    return match.end() if (match := rest.match(text, offset)) else offset


def _directives(checks: Checks) -> Iterator[Completion]:
    for prefix in checks.prefixes or (DEFAULT_PREFIX,):
        for ending, meaning in _ENDINGS.items():
            count = (Placeholder("2"),) * (ending == "-COUNT-")
            template = (prefix + ending, *count, ":" if ending == "-EMPTY" else ": ")
            yield Completion(f"{prefix}{ending}{'N' * len(count)}:", Kind.KEYWORD, template, documentation=meaning)
    yield Completion("COM:", Kind.KEYWORD, ("COM: ",), documentation="FileCheck passes over the rest of the line.")
    yield Completion("RUN:", Kind.KEYWORD, ("RUN: ",), documentation="A command that lit runs.")


def _in_command(checks: Checks, before: str, offset: int) -> Completions | None:
    if flag := _PREFIX_FLAG.search(before):
        unread = (unread_directive(comment, (), ()) for _, comment in checks.unread_comments)
        prefixes = [
            *(one.prefix for one in unread if one and one.is_surely_check),
            *(one.prefix for one in checks.directives),
        ]
        items = [Completion(one, Kind.SYMBOL) for one in dict.fromkeys(prefixes) if one not in flag[1].split(",")]
        return Completions(Span(offset - len(flag[2]), offset), items)
    if flag := _FLAG.search(before):
        return Completions(Span(offset - len(flag[1]), offset), [Completion(f"--{one}", Kind.KEYWORD) for one in FLAGS])
    return None


def _in_pattern(text: str, found: list[tuple[Reading, Directive]], registry: Registry, offset: int) -> Completions:
    reading, directive = found[0]
    typed = text[max(directive.span.end, offset - _LONGEST_LINE) : offset]
    end = _end(_REST_OF_WORD, text, offset)
    takes_variables = not directive.is_literal and directive.kind != "LABEL"
    if takes_variables and (variable := _VARIABLE.search(typed)):
        is_numeric = variable[1] is not None
        closer = "" if is_numeric or text.startswith(("]]", ":"), end) else "]" if text.startswith("]", end) else "]]"
        sites = [site for site in _in_scope(found, offset) if site.occurrence.is_numeric == is_numeric]
        items = [_variable(site, "", closer) for _, site in shortlist(((one.name, one) for one in sites), variable[2])]
        items += [Completion(LINE, Kind.VALUE, detail="the number of this line")] * is_numeric
        return Completions(Span(offset - len(variable[2]), end), items, is_incomplete=len(sites) > MAX_NAMES)
    if takes_variables and typed.endswith("%"):
        sites = _in_scope(found, offset)[:MAX_NAMES]
        return Completions(
            Span(offset, offset), [_variable(one, "[[" + "#" * one.occurrence.is_numeric, "]]") for one in sites]
        )
    word = _WORD.search(typed)
    if word is None or parse_pattern(typed, is_literal=directive.is_literal).error:
        return Completions(Span(offset, offset), [])
    # With a letter in the place of the word, the pattern shows whether a clause can stand there.
    continued_op = reading.continued_ops.get(directive.span, "")
    mentions = mentions_in(f"{typed[: word.start()]}x", directive.is_literal, continued_op)
    span = Span(offset - len(word[0]), end)
    if mentions and mentions[-1].is_argument and mentions[-1].span.start == word.start():
        return Completions(span, [])
    if mentions and mentions[-1].span.start == word.start() and (op := registry.table.ops.get(mentions[-1].op)):
        clauses = sorted(op.clauses - {one.text for one in mentions})
        return Completions(
            span, [Completion(one, Kind.CLAUSE, documentation=describe_clause(op, one)) for one in clauses]
        )
    names = sorted(registry.table.omp_acc_ops) if word[0] or not any(one.op == "" for one in mentions) else []
    return Completions(
        span, [Completion(one, Kind.OP, documentation=describe_op(registry.table.ops[one])) for one in names]
    )


def _in_scope(found: list[tuple[Reading, Directive]], offset: int) -> list[Site]:
    """Returns the definitions that every run has at `offset`, the latest first."""
    scopes = []
    for reading, directive in found:
        scope = Scope(reading.options)
        pattern = parse_pattern(directive.pattern.text[: max(offset - directive.pattern_start, 0)])
        earlier = [one for one in reading.directives if one.span < directive.span]
        for _ in scope.links([*earlier, directive._replace(kind="", pattern=pattern)]):
            pass
        scopes.append(scope.definitions)
    common = (site for key, site in scopes[0].items() if all(key in scope for scope in scopes))
    return sorted(common, key=lambda site: (bool(site.directive), site.span), reverse=True)


def _variable(site: Site, opener: str, closer: str) -> Completion:
    origin = shortened(site.directive.pattern.text, MAX_DETAIL_LENGTH) if site.directive else "-D"
    return Completion(site.name, Kind.VALUE, (f"{opener}{site.name}{closer}",), origin)
