"""Builds the ops of a directive, and the host ops that compute their operands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.rewrite.builder import OpBuilder
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.op_text import op_lines


class Builder(OpBuilder):
    """An `OpBuilder` whose values carry their types, and whose name hints may be any text of the directive."""

    def __init__(self, context: ChunkContext, taken: Iterable[str]) -> None:
        super().__init__(FreshNames(taken))
        self.context = context

    def fresh(self, name_hint: str) -> str:
        return self.names.value(_identifier(name_hint))

    def define(self, name_hint: str, text: str, type_: str, results: int = 1) -> Typed:
        """Adds a host op that does not change memory, or reuses the result of an equal one."""
        return Typed(self.once(_identifier(name_hint), text, self.lines, results), type_)

    def constant(self, value: int, type_: str) -> Typed:
        if type_ == "i1":
            word = "true" if value else "false"
            return self.define(word, f"arith.constant {word}", type_)
        name_hint = f"c{value}" if type_ == "index" else f"c{value}_{type_}"
        return self.define(name_hint, f"arith.constant {value} : {type_}", type_)

    def has_field(self, op: str, name: str) -> bool:
        """Returns whether the op has this operand group or attribute in the release in force."""
        definition = self.context.table.ops[op]
        return name in definition.operands or name in definition.attributes

    def result_of(self, op: OpData, name_hint: str, type_: str) -> Typed:
        text = "\n".join(op_lines(replace(op, result_types=[type_]), self.context))
        return Typed(self.value(_identifier(name_hint), text), type_)

    def write(self, op: OpData, body: Sequence[str] = (), arguments: Sequence[Typed] = ()) -> None:
        self.add(*op_lines(replace(op, regions={"region": arguments} if body else {}), self.context, body))


def _identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", text).strip("_")[:40]
    return name if name[:1].isalpha() else f"v{name}"
