"""What a rule reports, and the diagnostic that it becomes once it is placed in the whole text."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from omp_acc_lsp.model.ir import Place
from omp_acc_lsp.text.spans import Edit, Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"
    HINT = "hint"


class Change(NamedTuple):
    place: Place
    text: str


class Remedy(NamedTuple):
    """A safe remedy is the only sensible one. A guess may not be what the author meant."""

    title: str
    changes: Sequence[Change]
    is_safe: bool

    @staticmethod
    def safe(title: str, *changes: Change) -> Remedy:
        return Remedy(title, changes, True)

    @staticmethod
    def guess(title: str, *changes: Change) -> Remedy:
        return Remedy(title, changes, False)


class Finding(NamedTuple):
    place: Place
    message: str
    related: Sequence[tuple[Place, str]] = ()
    remedies: Sequence[Remedy] = ()
    severity: Severity | None = None  # if not the rule's own


class Related(NamedTuple):
    span: Span
    message: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    is_safe: bool


class Diagnostic(NamedTuple):
    span: Span
    severity: Severity
    code: str
    message: str
    related: tuple[Related, ...] = ()
    fixes: tuple[Fix, ...] = ()
