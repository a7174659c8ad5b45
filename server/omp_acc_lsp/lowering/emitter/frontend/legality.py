"""Reads a directive, and refuses one whose clauses OpenACC does not allow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.arguments import check_arguments
from omp_acc_lsp.lowering.emitter.frontend.directive import Clause, Directive, DirectiveError, word_of
from omp_acc_lsp.lowering.emitter.frontend.parser import clauses_in, keywords_in
from omp_acc_lsp.lowering.emitter.frontend.source_text import strip_directive
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted, quoted_list
from omp_acc_lsp.text.spans import Span

_OPENMP_SENTINEL = re.compile(r"\s*((?:#\s*pragma\s+|[!c*]\$)?omp)\b", re.IGNORECASE)


def read_directive(text: str) -> Directive:
    """Parses and checks a directive. Each clause gets its current name and its device types."""
    if sentinel := _OPENMP_SENTINEL.match(text):
        raise DirectiveError(Span(*sentinel.span(1)), "an OpenMP directive cannot be emitted, only an OpenACC one")
    text, is_fortran = strip_directive(text)
    _check_keywords(keywords_in(text, is_fortran=is_fortran))
    written = clauses_in(text, is_fortran=is_fortran)
    name, span = _name(written)
    queues = written[:1] if name == "wait" and written[0].arguments else []
    for clause in queues:
        check_arguments(clause, name)
    clauses = list(_tagged(written[len(name.split()) :], name))
    _check_repeats(clauses, name)
    directive = Directive(span, name, (*queues, *clauses), is_fortran)
    _check_sharing(directive)
    if (needed := words.NEEDED.get(name)) and not directive.having(*needed):
        raise DirectiveError(span, f"{quoted(name)} needs {quoted_list(needed)}")
    return directive


def _check_keywords(keywords: Sequence[Clause]) -> None:
    """Checks the keywords before parsing, since the grammar knows only the arguments of what can be emitted."""
    if not keywords:
        return
    name, _ = _name(keywords)
    for clause in keywords[len(name.split()) :]:
        if words.ALIASES.get(clause.keyword, clause.keyword) not in words.CLAUSES[name]:
            raise DirectiveError(clause.span, _misplaced_message(clause.keyword, name))


def _name(written: Sequence[Clause]) -> tuple[str, Span]:
    leading = written[:2] if " ".join(word.keyword for word in written[:2]) in words.CLAUSES else written[:1]
    name, span = " ".join(word.keyword for word in leading), Span(leading[0].span.start, leading[-1].span.end)
    if name in words.NOT_EMITTED:
        raise DirectiveError(span, f"the directive {quoted(name)} cannot be emitted")
    if name not in words.CLAUSES:
        meant = f"{name} data" if name in ("enter", "exit") else nearest(name.lower(), words.CLAUSES)
        raise DirectiveError(span, f"unknown directive {quoted(name)}{did_you_mean(meant)}")
    if name != "wait" and (arguments := [value for word in leading for value in word.values]):
        raise DirectiveError(arguments[0].span, f"{quoted(name)} takes no argument")
    return name, span


def _tagged(written: Sequence[Clause], name: str) -> Iterator[Clause]:
    devices: tuple[str, ...] = ("none",)
    for clause in written:
        keyword = words.ALIASES.get(clause.keyword, clause.keyword)
        clause = clause._replace(keyword=keyword, devices=devices)
        check_arguments(clause, name)
        if keyword == "device_type":
            named = tuple(dict.fromkeys(words.DEVICE_TYPES[word_of(value)] for value in clause.values))
            clause, devices = clause._replace(devices=named), devices if name in words.DEVICE_CONTROL else named
        elif devices != ("none",) and keyword not in words.AFTER_DEVICE_TYPE:
            raise DirectiveError(clause.span, f"{quoted(keyword)} cannot follow `device_type`; put it before the first")
        yield clause


def _misplaced_message(keyword: str, name: str) -> str:
    known = words.CLAUSES | words.NOT_EMITTED
    directives = [other for other, allowed in known.items() if words.ALIASES.get(keyword, keyword) in allowed]
    if directives:
        simple = [directive for directive in directives if not directive.endswith(" loop")]
        return f"{quoted(keyword)} is not allowed on {quoted(name)}, only on {quoted_list(simple, 'and')}"
    candidates = {*words.CLAUSES[name], *(["loop"] if name in words.COMPUTE else [])}
    return f"unknown clause {quoted(keyword)}{did_you_mean(nearest(keyword.lower(), sorted(candidates)))}"


def _check_repeats(clauses: Sequence[Clause], name: str) -> None:
    earlier: dict[tuple[str, str], Clause] = {}
    for clause in clauses:
        keyword = clause.keyword
        if words.lists_variables(keyword, name) or (keyword == "device_type" and name != "set"):
            continue
        for device in ("none",) if keyword == "device_type" else clause.devices:
            where = "" if device == "none" else f" for {quoted('*' if device == 'star' else device)}"
            if (same := earlier.get((keyword, device))) and not _can_combine(same, clause):
                raise DirectiveError(clause.span, f"{quoted(keyword)} is given twice{where}")
            if conflict := next((other for other in _conflicts(keyword) if (other, device) in earlier), None):
                raise DirectiveError(clause.span, f"{quoted(keyword)} conflicts with {quoted(conflict)}{where}")
            earlier[keyword, device] = clause


def _can_combine(*clauses: Clause) -> bool:
    """Returns whether repeated clauses can be combined, which is so for `wait` with lists of queues."""
    return all(clause.keyword == "wait" and clause.arguments and clause.modifier != "devnum" for clause in clauses)


def _conflicts(keyword: str) -> Sequence[str]:
    if keyword in words.MODES:
        return (*words.MODES, *(words.LEVELS if keyword == "seq" else ()))
    return ("seq",) if keyword in words.LEVELS else ()


def _check_sharing(directive: Directive) -> None:
    earlier: dict[str, str] = {}
    for clause in directive.having(*words.SHARING):
        for variable in clause.variables:
            if variable.text in earlier:
                message = f"{quoted(variable.text)} is already in a {quoted(earlier[variable.text])} clause"
                raise DirectiveError(variable.span, message)
            earlier[variable.text] = clause.keyword
