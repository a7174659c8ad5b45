"""Gives roles to the parts of a pattern, and to the directives of a Fortran test."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from functools import lru_cache

from omp_acc_lsp.ide.semantic_tokens.roles import DECLARED, Role
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.lit.filecheck.mentions import mentions_in
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Numeric, Text

_LONGEST_PATTERN = 20_000  # editors stop highlighting a line at about this column


@lru_cache(100_000)
def pattern_roles(text: str, is_literal: bool) -> tuple[tuple[int, int, int], ...]:
    """Returns the start, the end and the role of each part in order. Plain text has none."""
    if len(text) > _LONGEST_PATTERN:
        return ()
    pattern = parse_pattern(text, is_literal=is_literal)
    names = sorted((*one.name.span, Role.VALUE + DECLARED * one.is_definition) for one in pattern.variables)
    found: list[tuple[int, int, int]] = [(*one.span, Role.OP) for one in mentions_in(text, is_literal) if not one.op]
    for piece in pattern.pieces:
        if not isinstance(piece, Text):
            position, role = piece.span.start, Role.NUMBER if isinstance(piece, Numeric) else Role.STRING
            while names and names[0][0] < piece.span.end:
                found += [(position, names[0][0], role), names[0]]
                position = names.pop(0)[1]
            found.append((position, piece.span.end, role))
    return tuple(sorted(part for part in found if part[0] < part[1]))


def fortran_roles(checks: Checks) -> array[int]:
    """Returns the same for the whole text, in a row. Its code is left to the editor and to a Fortran server."""
    numbers = array("I")
    for start, end, role in sorted(_of_directives(checks)):
        # lit, and runs with different prefixes, may each read the same line in their own way.
        if not numbers or start >= numbers[-2]:
            numbers.extend((start, end, role))
    return numbers


def _of_directives(checks: Checks) -> Iterator[tuple[int, int, int]]:
    yield from ((*line.span, Role.DIRECTIVE) for line in checks.run_lines)
    for directive in checks.directives:
        yield *directive.span, Role.DIRECTIVE
        for start, end, role in pattern_roles(directive.pattern.text, directive.is_literal):
            yield directive.pattern_start + start, directive.pattern_start + end, role
