"""The kinds of step that a preview can take, and the request that lists them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from omp_acc_lsp.lowering.catalog import Pass
from omp_acc_lsp.lowering.passes.omp_to_runtime import NAME as TO_RUNTIME
from omp_acc_lsp.text.phrases import shortened


@dataclass(frozen=True)
class Pipeline:
    """A pass pipeline for the user's mlir-opt or fir-opt."""

    text: str

    @property
    def name(self) -> str:
        return shortened(self.text.strip())


@dataclass(frozen=True)
class Translation:
    """The translation to LLVM IR by the user's mlir-translate or tco."""

    name: str = "translation to LLVM IR"


@dataclass(frozen=True)
class Conversion:
    """The conversion of FIR to the llvm and omp dialects by the user's tco."""

    name: str = "conversion to the llvm dialect"


@dataclass(frozen=True)
class ConstructLowering:
    """The lowering to runtime calls of only the construct at the request's line."""

    name: str = f"{TO_RUNTIME} of one construct"


Step = Pass | ConstructLowering | Pipeline | Conversion | Translation


class Request(NamedTuple):
    file_name: str
    passes: Sequence[Any]  # the steps as the client wrote them in JSON
    steps: tuple[Step, ...]
    line: int | None
    scope: str

    @property
    def title(self) -> str:
        return ", ".join(step.name for step in self.steps)

    @property
    def needs_tools(self) -> bool:
        return not all(isinstance(step, Pass | ConstructLowering) for step in self.steps)

    @property
    def is_translation(self) -> bool:
        return isinstance(self.steps[-1], Translation)
