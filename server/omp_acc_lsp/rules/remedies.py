"""Remedies that several rules offer."""

from __future__ import annotations

from omp_acc_lsp.model.ir import Place
from omp_acc_lsp.rules.findings import Change, Remedy
from omp_acc_lsp.text.phrases import quoted


def respell(place: Place, text: str | None) -> list[Remedy]:
    """A guess at what was meant, if there is one."""
    if text is None:
        return []
    title = f"Change to {quoted(text)}" if text else f"Remove {quoted(place.text)}"
    return [Remedy.guess(title, Change(place, text))]
