"""Definitions, references and renaming of FileCheck's variables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.ide.rename import RenameError
from omp_acc_lsp.lit.directives import DIRECTIVE
from omp_acc_lsp.lit.filecheck.checks import Checks, Reading
from omp_acc_lsp.lit.filecheck.numeric import NAME
from omp_acc_lsp.lit.filecheck.variables import Site, flag_definition, links_in
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Span, apply_edits


class Variable(NamedTuple):
    """A definition with its uses. A name that is defined again is another variable, unless some use can be of both."""

    name: str
    span: Span  # where it was found
    definitions: list[Span]  # of this occurrence; each run of FileCheck may have its own
    places: dict[Span, bool]  # all occurrences in order, each with whether it defines the variable


def variable_at(checks: Checks, offset: int) -> Variable | None:
    name = next((found for found in _names_on_line(checks, offset) if found[0].start <= offset <= found[0].end), None)
    if name is None:
        return None
    span, text = name
    links = list(_links(checks, text))
    neighbours: dict[Span, set[Span]] = {span: set()}
    for use, definition in links:
        neighbours.setdefault(use, set()).add(definition)
        neighbours.setdefault(definition, set()).add(use)
    group, pending = set(), [span]
    while pending:
        group.add(place := pending.pop())
        pending += neighbours[place] - group
    defining = {definition for _, definition in links}
    definitions = sorted({definition for use, definition in links if use == span})
    return Variable(text, span, definitions, {place: place in defining for place in sorted(group)})


def _names_on_line(checks: Checks, offset: int) -> Iterator[tuple[Span, str]]:
    found = [directive for _, directive in checks.readings_at(offset)]
    for directive in found:
        for one in directive.pattern.variables:
            yield one.name.span.shifted(directive.pattern_start), one.name.text
    for reading in () if found else checks.readings:
        for given in filter(None, map(flag_definition, reading.options.definitions)):
            yield from ((span, given.name.text) for span in _spans(Site(None, given), reading, checks))


def _spans(site: Site, reading: Reading, checks: Checks) -> list[Span]:
    """A `-D` has one span in each `RUN` line that spells it, and none if a substitution supplies it."""
    if site.directive:
        return [site.span]
    flag = re.compile(rf"""-D["']?(?:#(?:[^,=\s]*,)? *)?({re.escape(site.name)}) *=""")
    lines = (checks.whole(run.run_line) for run in reading.runs)
    return [Span(*match.span(1)) for line in lines for match in flag.finditer(checks.text, *line)]


def _links(checks: Checks, name: str) -> Iterator[tuple[Span, Span]]:
    """Yields each occurrence of a name with its definition."""
    for reading in checks.readings:
        given = (Site(None, one) for one in filter(None, map(flag_definition, reading.options.definitions)))
        for site, definition in (*((one, one) for one in given), *links_in(reading)):
            if definition and site.name == name:
                targets = _spans(definition, reading, checks)
                yield from ((span, target) for span in _spans(site, reading, checks) for target in targets)


def rename(checks: Checks, variable: Variable, new_name: str) -> list[Edit]:
    """Returns the edits of a rename, or raises `RenameError` if a use would then have another value."""
    name = new_name.strip().removeprefix("[[").removesuffix("]]").removeprefix("#")
    if not re.fullmatch(NAME, name):
        raise RenameError("A variable's name has letters, digits and `_`, and does not start with a digit.")
    if not variable.definitions:
        raise RenameError(f"The definition of {quoted(variable.name)} was not found.")
    options = [run.options for run in checks.runs]
    flags = " ".join(
        text
        for one in options
        for text in (*one.implicit_nots, *(d.partition("=")[2] for d in one.definitions if d[:1] == "#"))
    )
    if re.search(rf"(?<![\w$]){re.escape(variable.name)}\b", flags):
        raise RenameError(f"{quoted(variable.name)} is used in a flag of FileCheck, where it cannot be renamed.")
    edits = [Edit(span, name) for span in variable.places]
    renamed = Checks(apply_edits(checks.text, edits), is_fortran=checks.is_fortran)
    if DIRECTIVE.search(f"{name}:") or len(renamed.directives) != len(checks.directives):
        raise RenameError(f"lit or FileCheck would read {quoted(f'{name}:')} as a directive.")
    if _meaning(renamed) != _meaning(checks) or len(_kinds(renamed, name)) > max(len(_kinds(checks, name)), 1):
        raise RenameError(f"With the name {quoted(name)}, a use would get another value, or none.")
    return edits


def _meaning(checks: Checks) -> dict[int, list[int | None]]:
    """For each run, lists the position of each occurrence's definition. It is -1 for a flag."""
    meanings: dict[int, list[int | None]] = {}
    for reading in checks.readings:
        links = list(links_in(reading))
        numbers = {site.span: number for number, (site, _) in enumerate(links)}
        meaning = [one and (numbers[one.span] if one.directive else -1) for _, one in links]
        meanings |= dict.fromkeys(map(checks.runs.index, reading.runs), meaning)
    return meanings


def _kinds(checks: Checks, name: str) -> set[bool]:
    """Says whether a name is that of a numeric variable, of a string variable, or of both, which FileCheck refuses."""
    return {
        one.is_numeric
        for directive in checks.directives
        for one in directive.pattern.variables
        if one.name.text == name
    }
