"""What a rule reports, and the diagnostic that it becomes once it is placed in the whole text."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, StrEnum
from typing import NamedTuple

from omp_acc_lsp.ir.core import Place
from omp_acc_lsp.rewrite.editing import Change
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Edit, Related, Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    HINT = "hint"


class Applicability(IntEnum):
    """How far a fix can be trusted. A greater one is applied wherever a lesser one is."""

    GUESS = 1
    """It may not be what the author meant, so it is never applied automatically."""
    UNSAFE = 2
    """It is the likely correction, but changes what a valid module does. Editors prefer it."""
    SAFE = 3
    """It keeps the generic form of what LLVM accepts, or is the only way to correct what LLVM rejects."""


def safe_if(condition: bool) -> Applicability:
    return Applicability.SAFE if condition else Applicability.GUESS


def unsafe_if(condition: bool) -> Applicability:
    return Applicability.UNSAFE if condition else Applicability.GUESS


class Fix(NamedTuple):
    """A fix as a rule states it, with places in segments."""

    title: str
    changes: Sequence[Change]
    applicability: Applicability

    @staticmethod
    def safe(title: str, *changes: Change) -> Fix:
        return Fix(title, changes, Applicability.SAFE)

    @staticmethod
    def unsafe(title: str, *changes: Change) -> Fix:
        return Fix(title, changes, Applicability.UNSAFE)

    @staticmethod
    def guess(title: str, *changes: Change) -> Fix:
        return Fix(title, changes, Applicability.GUESS)


def typo_fixes(place: Place, text: str | None) -> list[Fix]:
    """Returns a fix that replaces a likely typo with `text`, or no fix if there is no suggestion."""
    if text is None:
        return []
    title = f"Change to {quoted(text)}" if text else f"Remove {quoted(place.text)}"
    return [Fix.guess(title, Change(place, text))]


class Finding(NamedTuple):
    place: Place
    message: str
    related: Sequence[tuple[Place, str]] = ()
    fixes: Sequence[Fix] = ()
    severity: Severity | None = None  # overrides the severity of the rule


class QuickFix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    applicability: Applicability = Applicability.GUESS

    @property
    def is_safe(self) -> bool:
        return self.applicability is Applicability.SAFE

    @property
    def is_preferred(self) -> bool:
        return self.applicability >= Applicability.UNSAFE

    def as_guess(self) -> QuickFix:
        return self._replace(applicability=Applicability.GUESS)


class Diagnostic(NamedTuple):
    span: Span
    severity: Severity
    code: str
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[QuickFix, ...] = ()
