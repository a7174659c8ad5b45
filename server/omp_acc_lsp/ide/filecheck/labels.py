"""Leads from a `CHECK-LABEL`, or a symbol in any pattern, to the function in the test's own code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.ide.symbol_index import declarations
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.lit.filecheck.mentions import plain_text
from omp_acc_lsp.text.spans import Span

_WORD = re.compile(r"(@\"?)?([\w$][\w$.-]*)")
_PROGRAM_UNIT = re.compile(
    r"(?:\A\ufeff?|[\r\n])(?![Cc*][ \t])[ \t]*+(?!end)(?:[^!'\"\r\n]{0,200}?[ \t)])??"
    r"(subroutine|function|program|entry|module[ \t]+procedure|module(?![ \t]+(?:subroutine|function)\b))[ \t]+(\w+)",
    re.IGNORECASE,
)


class _Function(NamedTuple):
    name: str
    span: Span
    module: str = ""


def function_at(checks: Checks, snapshot: Snapshot, offset: int) -> Span | None:
    directive = next((directive for _, directive in checks.readings_at(offset)), None)
    if directive is None or offset < directive.span.start:
        return None
    words = list(_WORD.finditer(plain_text(directive.pattern.text, is_literal=directive.is_literal)))
    symbols = [word for word in words if word[1]]
    here = [word for word in symbols if word.start() <= offset - directive.pattern_start <= word.end()]
    wanted = [*here, *symbols, *words] if directive.kind == "LABEL" else here
    if not wanted:
        return None
    if checks.is_fortran:
        functions = list(_fortran_functions(checks.text))
    else:
        functions = [_Function(one.name, snapshot.span_of(one.place)) for one in declarations(snapshot)]
    for word in wanted:
        name, module = _in_fortran(word[2]) if checks.is_fortran else (word[2], "")
        named = [one for one in functions if one.name == name or (checks.is_fortran and f"{one.name}_" == name)]
        # A pattern that ends in a name also matches a longer one.
        if not named and word[1] and word.end() == len(word.string):
            named = [one for one in functions if one.name.startswith(name)]
        if named:
            return min(named, key=lambda one: (one.module != module, abs(one.span.start - offset))).span
    return None


def _in_fortran(symbol: str) -> tuple[str, str]:
    """Returns the names that a symbol's procedure and module have in the source."""
    if symbol == flang_names.MAIN_PROGRAM:
        return flang_names.MAIN_PROGRAM, ""
    if (decoded := flang_names.decode(symbol)) is None:
        return symbol.partition(".")[0].lower(), ""
    return decoded.name, next((scope.name for scope in decoded.scopes if scope.kind == "module"), "")


def _fortran_functions(text: str) -> Iterator[_Function]:
    module = ""
    for unit in _PROGRAM_UNIT.finditer(text):
        kind, name = unit[1].lower(), unit[2].lower()
        if kind == "module":
            module = name
        else:
            yield _Function(flang_names.MAIN_PROGRAM if kind == "program" else name, Span(*unit.span(2)), module)
