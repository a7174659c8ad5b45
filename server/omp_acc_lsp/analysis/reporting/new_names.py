"""Keeps fixes that are applied together from giving one name to two new values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name
from omp_acc_lsp.ir.value_names import VALUE_NAME, module_values
from omp_acc_lsp.rewrite.fresh_names import NAME_OR_TEXT, FreshNames, with_names
from omp_acc_lsp.syntax.tree import Segment
from omp_acc_lsp.text.spans import Edit


class NewNames:
    """Each fix chooses names that are free in the snapshot, and knows nothing of the other fixes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._old: dict[Segment, frozenset[str]] = {}
        # The key is the function or declaration that gets the names. None means the module, whose values are global.
        self._new: dict[Segment | None, set[str]] = defaultdict(set)

    @cached_property
    def _in_text(self) -> frozenset[str]:
        return frozenset(VALUE_NAME.findall(self._snapshot.text))

    def made_unique(self, edits: Sequence[Edit], offset: int) -> list[Edit]:
        """Returns the edits of a fix for the op at `offset`, renaming the values whose names an earlier fix took."""
        written = {name for edit in edits for name, _ in NAME_OR_TEXT.findall(edit.text) if name.startswith("%")}
        op = self._snapshot.op_at(offset) if written else None
        if op is None:
            return list(edits)
        top = op.top_level
        if top.segment not in self._old:
            shared = module_values(self._snapshot.locate(top).module)
            self._old[top.segment] = shared.union(VALUE_NAME.findall(top.segment.text))
        owner = None if declared_name(top) is None else top.segment
        own = self._new[owner]
        taken = own.union(*([self._new[None]] if owner else self._new.values()))
        fresh = written - self._old[top.segment]
        own |= fresh
        names = FreshNames(is_reserved=lambda name: name in taken or name in own or name in self._in_text)
        renamed = {name: names.fresh(name) for name in sorted(fresh & taken)}
        own.update(renamed.values())
        return [Edit(span, with_names(text, renamed)) for span, text in edits]
