"""Measures previews of the bundled passes, which fir-lsp-server does not have."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

from benchmarks.client import SERVER, Document, started
from benchmarks.inputs import KINDS, BenchmarkError, compiled
from benchmarks.measuring import Effort, Figures, Row, insertions, medians, shown, timed

_PREVIEWS = 3


def _diff(document: Document, name: str) -> str:
    result = document.execute("omp-acc-lsp.preview", passes=[name])
    if "refusal" in result:
        raise BenchmarkError(result["refusal"])
    return str(result["diff"])


def _session(name: str, text: str) -> Figures:
    with started(SERVER) as client:
        document = Document(client, text)
        document.open()
        first, _ = timed(_diff, document, name)
        later = []
        for change in insertions(text, r"\.store ", " ", _PREVIEWS):
            document.type(change)
            later.append(timed(_diff, document, name)[0])
        return {"First, ms": first, "After a keystroke, ms": median(later), "Peak memory, MB": client.megabytes()}


def _diffs(text: str) -> dict[str, str]:
    """Returns the diff of each bundled pass that applies to the text."""
    with started(SERVER) as client:
        document = Document(client, text)
        document.open()
        names = [each["name"] for each in document.execute("omp-acc-lsp.listPasses")["passes"] if each["applies"]]
        return {name: document.execute("omp-acc-lsp.preview", passes=[name]).get("diff", "") for name in names}


def previews(effort: Effort) -> Iterator[Row]:
    for input_ in (compiled(kind, effort.lines) for kind in KINDS):
        for name, diff in _diffs(input_.text).items():
            if changed := sum(line.startswith(("+", "-")) for line in diff.split("\n")[2:]):
                figures = medians(_session(name, input_.text) for _ in range(effort.runs))
                row = {"Pass": f"`{name}`", "Lines added and removed": f"{changed:,}"}
                yield input_.columns | row | {measure: shown(figure) for measure, figure in figures.items()}
