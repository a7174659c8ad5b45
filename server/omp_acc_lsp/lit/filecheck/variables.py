"""Links each use of a variable to the definition whose value FileCheck gives it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.checks import Reading
from omp_acc_lsp.lit.filecheck.directives import Directive
from omp_acc_lsp.lit.filecheck.numeric import NAME
from omp_acc_lsp.lit.filecheck.options import Options
from omp_acc_lsp.lit.filecheck.pieces import Name, Occurrence
from omp_acc_lsp.text.spans import Span

_FLAG_DEFINITION = re.compile(rf"(#(?:[^,=]*,)?[ \t]*)?({NAME})(?(1)[ \t]*)=")

Key = tuple[str, bool]  # a name, and whether it is numeric


class Site(NamedTuple):
    """A variable in a directive, or without a directive in a `-D` flag."""

    directive: Directive | None
    occurrence: Occurrence

    @property
    def name(self) -> str:
        return self.occurrence.name.text

    @property
    def span(self) -> Span:
        """For a flag, it counts from the end of `-D`."""
        return self.occurrence.name.span.shifted(self.directive.pattern_start if self.directive else 0)


def flag_definition(definition: str) -> Occurrence | None:
    """Returns the variable that the text after a `-D` defines, or None if that text is malformed."""
    match = _FLAG_DEFINITION.match(definition)
    return Occurrence(Name(Span(*match.span(2)), match[2]), True, bool(match[1])) if match else None


class Scope:
    """The variables that have a value, as FileCheck goes through the directives."""

    def __init__(self, options: Options) -> None:
        self._is_cleared_by_labels = "enable-var-scope" in options.switches
        given = filter(None, map(flag_definition, options.definitions))
        self.definitions: dict[Key, Site] = {(one.name.text, one.is_numeric): Site(None, one) for one in given}

    def links(self, directives: Sequence[Directive]) -> Iterator[tuple[Site, Site | None]]:
        """Yields each variable with its definition, if it has one. A definition is its own."""
        for directive in _in_order_of_matching(directives):
            if directive.pattern.variables:
                # A `CHECK-NOT` that lets the test go on has matched nothing, and so has set nothing.
                known = {} if directive.kind == "NOT" else self.definitions
                for occurrence in directive.pattern.variables:
                    key, site = (occurrence.name.text, occurrence.is_numeric), Site(directive, occurrence)
                    if occurrence.is_definition:
                        known[key] = site
                    yield site, known.get(key) or self.definitions.get(key)
            if directive.kind == "LABEL" and self._is_cleared_by_labels:
                self.definitions = {key: site for key, site in self.definitions.items() if key[0].startswith("$")}


def links_in(reading: Reading) -> Iterator[tuple[Site, Site | None]]:
    return Scope(reading.options).links(reading.directives)


def _in_order_of_matching(directives: Sequence[Directive]) -> Iterator[Directive]:
    """A `CHECK-NOT` is tried after the match, or the group of `CHECK-DAG`, that ends its range."""
    waiting: list[Directive] = []
    previous = ""
    for directive in directives:
        kind = directive.kind
        if waiting and (kind == "LABEL" or (previous == "DAG" and kind != "DAG")):
            yield from waiting
            waiting = []
        previous = kind
        if kind == "NOT":
            waiting.append(directive)
            continue
        yield directive
        if waiting and kind != "DAG":
            yield from waiting
            waiting = []
    yield from waiting
