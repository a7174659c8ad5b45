"""Binds segments as soon as they are parsed, and so leaves more of the parsing to the second process.

While there is time, a unit also gets its local rules. Otherwise both processes would work out the same variants
when they verify.
"""

from __future__ import annotations

import re
from collections import deque
from itertools import islice

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.check_results import check_ahead, tally_ahead
from omp_acc_lsp.ir.binding.assembler import Assembler, Draft
from omp_acc_lsp.ir.binding.binder import bind
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.syntax.parser.chunks import CHUNK_MARK
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.buffer import Buffer

_FINDS_ALIAS = re.compile(r"\n[#!]\S++ = (?!loc\()").search
_MAX_CHECKED_OPS = 1_000  # of a unit, since a request may be waiting for the snapshot


class Preparer:
    """Adds units to a draft, on the guess that no alias follows. If one does, the assembler binds them again."""

    def __init__(self, buffer: Buffer, registry: Registry, draft: Draft) -> None:
        self._draft = draft
        self._assembler = Assembler(registry, draft=draft)
        self._may_guess = not (buffer.has(CHUNK_MARK) or _FINDS_ALIAS(buffer.text, buffer.text.rfind("\n}")))
        self._length = buffer.length
        self.share_prepared = 0.0  # of the text
        self._seen = 0
        self._unchecked: deque[Unit] = deque()
        self._aliases: tuple[Segment, ...] = ()

    def catch_up(self) -> bool:
        """Prepares the segments that the draft has gained since the last call, and returns whether it did."""
        segments, units = self._draft.segments, self._draft.units
        if not self._may_guess or self._seen == len(segments):
            return False
        new, self._seen = [*islice(reversed(segments.values()), len(segments) - self._seen)][::-1], len(segments)
        if aliases := tuple(segment for segment in new if segment.aliases):
            self._aliases += aliases
            return False  # more of them may follow
        for segment in new:
            if segment.is_ordinary and segment not in units:
                unit = units[segment] = bind([segment], self._assembler.context_of(self._aliases))
                if not unit.link_errors and len(unit.ops) <= _MAX_CHECKED_OPS:
                    tally_ahead(unit)
                    self._unchecked.append(unit)
        self.share_prepared += sum(len(segment.text) for segment in new) / self._length
        return True

    def check_next(self) -> bool:
        """Runs the local rules on one of the units, and returns whether one was left."""
        if not self._unchecked:
            return False
        check_ahead(self._unchecked.popleft())
        return True
