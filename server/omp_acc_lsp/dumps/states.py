"""A top-level op at one point of a dump, and what a pass did to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from omp_acc_lsp.dumps.contents import Content, op_name_on
from omp_acc_lsp.dumps.headers import RUN_BY
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.dumps.top_level import Key
from omp_acc_lsp.text.spans import Span

MINUS = "\N{MINUS SIGN}"

# Custom form may leave out these terminators.
_MAY_BE_IMPLICIT = (".yield", ".terminator", "fir.result", "fir.end")


class State(NamedTuple):
    """A top-level op as one section prints it."""

    section: Section
    span: Span
    key: Key
    op_name: str
    content: Content
    is_alone: bool  # it is printed without its module

    @property
    def name(self) -> str | None:
        """Its symbol, if it has one."""
        return self.key.modules[-1] if self.key.is_module and self.key.modules else self.key.name


class Change(NamedTuple):
    """Two successive states of an op that differ. One is None if the op was created or erased."""

    before: State | None
    after: State | None
    pass_name: str | None  # None if the dump leaves out the pass that did it
    section: Section  # the one that first shows the change

    @property
    def latest(self) -> State:
        state = self.after or self.before
        assert state is not None
        return state

    @property
    def symbol(self) -> str | None:
        return self.latest.name

    @property
    def added(self) -> Counter[str]:
        return self._beyond(self.after, self.before)

    @property
    def removed(self) -> Counter[str]:
        return self._beyond(self.before, self.after)

    @property
    def is_in_other_form(self) -> bool:
        """Whether only one state is in generic form. A tool prints that for IR which does not verify."""
        return bool(self.before and self.after and self.before.content.is_generic != self.after.content.is_generic)

    def _beyond(self, one: State | None, other: State | None) -> Counter[str]:
        counts = _counts(one) - _counts(other)
        if self.is_in_other_form:
            return Counter({name: count for name, count in counts.items() if not name.endswith(_MAY_BE_IMPLICIT)})
        return counts

    @property
    def modified(self) -> Counter[str]:
        """Counts the ops that remain, but with other types, attributes or clauses."""
        counts: Counter[str] = Counter()
        if self.before and self.after and not self.is_in_other_form:
            for line, count in (self.after.content.shapes - self.before.content.shapes).items():
                counts[op_name_on(line) or ""] += count
        del counts[""]
        return counts - self.added

    @property
    def former_name(self) -> str | None:
        """The symbol's name before, if the pass renamed it."""
        return self.before.name if self.before and self.before.name != self.symbol else None

    def summary(self) -> str:
        return summary([self])


def _counts(state: State | None) -> Counter[str]:
    return state.content.op_counts if state else Counter()


def summary(changes: Iterable[Change], limit: int = 4) -> str:
    """Says which ops were removed and added. Beyond `limit` of each, omp and acc ops are the last to be left out."""
    changes = list(changes)
    removed: Counter[str] = sum((change.removed for change in changes), Counter())
    added: Counter[str] = sum((change.added for change in changes), Counter())
    if removed or added:
        outer = RUN_BY.get(changes[0].pass_name or "") if removed else None
        note = f" (by `{outer}`, which runs this pass)" if outer else ""
        return ", ".join([*_listed(MINUS, removed, limit), *_listed("+", added, limit)]) + note
    if modified := sum((change.modified for change in changes), Counter[str]()):
        return f"modified {', '.join(_listed('', modified, limit))}"
    if any(change.is_in_other_form for change in changes):
        return "the same ops, in another form"
    return "changed only operands, attributes or the order of ops" if changes else "no change"


def _listed(sign: str, counts: Mapping[str, int], limit: int) -> list[str]:
    names = sorted(counts, key=lambda name: (not name.startswith(("omp.", "acc.")), -counts[name], name))
    shown = names if len(names) <= limit + 1 else names[:limit]
    others = sum(counts[name] for name in names[len(shown) :])
    return [*(f"{sign}{counts[name]} `{name}`" for name in shown), *[f"{sign}{others} others"] * bool(others)]
