"""The ops of a document that is read with changed tables. `unfamiliar.py` says why they are guarded."""

from __future__ import annotations

from omp_acc_grammar.unfamiliar import stop_if_guarded
from omp_acc_lsp.ir.core import Op, Region


class GuardedOp(Op):
    """An op that guards its name if it is new or redefined, and the regions that it has lost."""

    __slots__ = ()

    @property
    def name(self) -> str:
        name, differences = self.node.name, self.context.registry.differences
        if differences and (name in differences.added_ops or name in differences.redefined_ops):
            stop_if_guarded(name, op=self)
        return name

    @name.setter
    def name(self, _: str) -> None:
        """The constructor sets the name, which the node has too."""

    def region(self, name: str) -> Region | None:
        differences = self.context.registry.differences
        if differences and name in differences.lost_fields.get(self.node.name, ()):
            stop_if_guarded(self.node.name, name)
        return super().region(name)


def is_new(op: Op) -> bool:
    differences = op.context.registry.differences
    return differences is not None and op.node.name in differences.added_ops


def new_fields_in(op: Op) -> list[str]:
    """Returns the operand groups and attributes that the op uses, and that the bundled release does not have."""
    differences = op.context.registry.differences
    added = differences.added_fields.get(op.node.name, ()) if differences else ()
    return sorted(name for name in added if op.group(name) or name in op.attributes)
