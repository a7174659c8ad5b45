"""Kernels without debug information of their own. Only a chunk rule can read the aliases of locations."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from weakref import WeakKeyDictionary

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.findings import Finding, Severity
from omp_acc_lsp.rules.rule import chunk_rule
from omp_acc_lsp.rules.seen_on import seen_on, severity_in
from omp_acc_lsp.rules.unit_cache import cached_by_unit, tallied
from omp_acc_lsp.syntax.tokens import QUOTED, SUFFIX, is_location
from omp_acc_lsp.syntax.tree import Segment

_MAX_STEPS = 64
_UNKNOWN = "?"
_SUBPROGRAM = "#llvm.di_subprogram"


class _Locations:
    """Finds the subprograms of locations, for one version of a chunk's aliases."""

    def __init__(self, segments: list[Segment], attributes: Mapping[str, str]) -> None:
        self.segments = segments
        self._aliases = {alias.name: alias.value for segment in segments for alias in segment.locations} | {
            **attributes
        }
        self.subprogram = lru_cache(None)(self._subprogram)

    def _subprogram(self, location: str) -> str:
        """Returns the text of the first subprogram that a location leads to, `_UNKNOWN`, or an empty string."""
        pending = [location]
        for _ in range(_MAX_STEPS):
            if not pending:
                return ""
            text = pending.pop()
            if text.startswith(_SUBPROGRAM):
                # One that is written in place runs on into the rest of the location.
                return distinct[0] if (distinct := re.search(r"\bid = distinct\[\d+\]", text)) else text
            for name in reversed([*re.finditer(rf"{QUOTED}|(#{SUFFIX})", text)]):
                if name[1] == _SUBPROGRAM:
                    pending.append(text[name.start() :])
                elif name[1] and "." not in name[1]:
                    pending.append(self._aliases.get(name[1], _SUBPROGRAM + _UNKNOWN))
        return _UNKNOWN


_locations: WeakKeyDictionary[ChunkContext, _Locations] = WeakKeyDictionary()


def _location(op: Op) -> str:
    return last if is_location(last := op.node.tokens[-1]) else ""


def _kernels(unit: Unit) -> Iterator[tuple[Op, Op]]:
    """Yields each kernel of a function that has a location, with that function."""
    if any("loc" in root.node.tokens[-1] and "omp.target" in root.segment.text for root in unit.roots):
        for op in unit.omp_acc_ops:
            if op.name == "omp.target" and op.is_readable and (function := enclosing(op, "llvm.func", "func.func")):
                yield op, function


def _described(unit: Unit) -> list[tuple[str, str, int]]:
    """Returns the locations of each kernel and its function. The number tells equal pairs apart."""
    return [(_location(kernel), _location(function), index) for index, (kernel, function) in enumerate(_kernels(unit))]


@tallied
@cached_by_unit
def _kernel_locations(unit: Unit) -> frozenset[tuple[str, str, int]]:
    return frozenset(_described(unit))


@chunk_rule("kernel-subprogram", Severity.WARNING)
def kernel_subprogram(chunk: Chunk) -> Iterator[Finding]:
    """A function has debug information, but a kernel in it has no `#llvm.di_subprogram` of its own.

    The kernel becomes a function, and two functions cannot share a subprogram.

    ```diff
     #file = #llvm.di_file<"a.c" in "">
     #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false,
         emissionKind = Full>
     #host = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, file = #file, subprogramFlags = Definition>
    +#kernel = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, file = #file, subprogramFlags = Definition>
     llvm.func @f() {
       omp.target {
         omp.terminator
    -  } loc("a.c":2:1)
    +  } loc(fused<#kernel>["a.c":2:1])
       llvm.return
     } loc(fused<#host>["a.c":1:1])
    ```
    """
    for module in chunk.modules:
        if not (counts := +Counter(module.tally(_kernel_locations))):
            continue
        subprogram = _locations_of(chunk).subprogram
        owners = Counter(subprogram(own) for own, _, _ in counts.elements())
        faulty = {
            (own, outer, index)
            for own, outer, index in counts
            if subprogram(outer)
            and not subprogram(outer).endswith(_UNKNOWN)
            and not subprogram(own).endswith(_UNKNOWN)
            and (subprogram(own) in ("", subprogram(outer)) or owners[subprogram(own)] > 1)
        }
        for unit in (unit for unit in module.units if faulty & _kernel_locations(unit)) if faulty else ():
            for (kernel, function), key in zip(_kernels(unit), _described(unit), strict=True):
                if key not in faulty:
                    continue
                outcome = f"{seen_on(Translates.KERNEL_NEEDS_SUBPROGRAM)} fails when two functions share one"
                message = f"the kernel's location has no subprogram of its own; {outcome}"
                severity = severity_in(chunk.context.registry, Translates.KERNEL_NEEDS_SUBPROGRAM)
                yield Finding(kernel.place, message, [(function.place, "this has a subprogram")], (), severity)


def _locations_of(chunk: Chunk) -> _Locations:
    segments = [segment for segment in chunk.unusual_segments if segment.locations]
    known = _locations.get(chunk.context)
    if known is None or known.segments != segments:
        known = _locations[chunk.context] = _Locations(segments, chunk.context.aliases)
    return known
