"""Declares the rules about `RUN` lines and directives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.lit.filecheck.checks import Checks
from omp_acc_lsp.rules.findings import Applicability, QuickFix, Severity
from omp_acc_lsp.rules.rule import RULES, Rule
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Related, Span


class LitTest(Checks):
    """A test, with the LLVM that its output is expected from."""

    def __init__(self, text: str, release: Release, *, is_release_guessed: bool, is_fortran: bool) -> None:
        super().__init__(text, is_fortran=is_fortran)
        self.release = release
        self.is_release_guessed = is_release_guessed
        self.words_sought_in_code: set[str] = set()  # no other code than these can change what the rules find


class Fault(NamedTuple):
    span: Span
    message: str
    fixes: tuple[QuickFix, ...] = ()
    related: tuple[Related, ...] = ()
    severity: Severity | None = None  # in place of the rule's


LitCheck = TypeVar("LitCheck", bound=Callable[[LitTest], Iterable[Fault]])


def lit_rule(code: str, severity: Severity) -> Callable[[LitCheck], LitCheck]:
    def declare(check: LitCheck) -> LitCheck:
        RULES.append(Rule(code, severity, "lit", check))  # type: ignore[arg-type]
        return check

    return declare


def change_to(text: str | None, span: Span | None, applicability: Applicability) -> tuple[QuickFix, ...]:
    """Returns a fix that replaces `span` with `text`, or no fix if either is unknown."""
    return (QuickFix(f"Change to {quoted(text)}", (Edit(span, text),), applicability),) if text and span else ()
