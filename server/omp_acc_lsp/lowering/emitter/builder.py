"""Collects the lines of new ops, and names their results."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import OpData, Typed, label
from omp_acc_lsp.ir.printing.forms import custom_form, generic_form
from omp_acc_lsp.rewrite.fresh_names import FreshNames

INDENT = "  "


@dataclass
class Draft:
    """An acc op that is being put together."""

    name: str
    operands: dict[str, list[Typed]] = field(default_factory=lambda: defaultdict(list))
    attributes: dict[str, str] = field(default_factory=dict)


class Builder:
    """No op that it writes changes memory, so each is written once and its result used again."""

    def __init__(self, context: ChunkContext, taken: Iterable[str]) -> None:
        self.context = context
        self.lines: list[str] = []
        self.names = FreshNames(taken)
        self._defined: dict[str, str] = {}  # the name for each op's text

    def fresh(self, name_hint: str) -> str:
        name_hint = re.sub(r"[^A-Za-z0-9_-]+", "_", name_hint).strip("_")[:40]
        return self.names.value(name_hint if name_hint[:1].isalpha() else f"v{name_hint}")

    def define(self, name_hint: str, text: str, type_: str, results: int = 1) -> Typed:
        """By an op of a host dialect."""
        if text not in self._defined:
            name = self._defined[text] = self.fresh(name_hint)
            self.lines.append(f"{name}{f':{results}' * (results > 1)} = {text}")
        return Typed(self._defined[text], type_)

    def constant(self, value: int, type_: str) -> Typed:
        if type_ == "i1":
            word = "true" if value else "false"
            return self.define(word, f"arith.constant {word}", type_)
        name_hint = f"c{value}" if type_ == "index" else f"c{value}_{type_}"
        return self.define(name_hint, f"arith.constant {value} : {type_}", type_)

    @contextmanager
    def inside(self) -> Iterator[list[str]]:
        """What is written meanwhile goes, indented, to the list that this gives."""
        outer, defined, inner = self.lines, dict(self._defined), list[str]()
        self.lines = []
        yield inner
        inner += (INDENT + line for line in self.lines)
        self.lines, self._defined = outer, defined

    def knows(self, op: str, name: str) -> bool:
        """Whether the op has this operand group or attribute in the release in force."""
        definition = self.context.table.ops[op]
        return name in definition.operands or name in definition.attributes

    def result_of(self, draft: Draft, name_hint: str, type_: str) -> Typed:
        name = self.fresh(name_hint)
        self.lines.append(f"{name} = {self._text(OpData(draft.name, draft.operands, [type_], draft.attributes))}")
        return Typed(name, type_)

    def write(self, draft: Draft, body: Sequence[str] = (), arguments: Sequence[Typed] = ()) -> None:
        op = OpData(draft.name, draft.operands, (), draft.attributes, {"region": arguments} if body else {})
        self.lines += self._text(op, body).split("\n")

    def _text(self, op: OpData, body: Sequence[str] = ()) -> str:
        printed = custom_form(op, self.context) or generic_form(op, self.context)
        arguments = () if printed.names_arguments else op.regions.get("region", ())
        entry = [label("^entry", arguments)] if arguments else []
        return printed.text({"region": "\n".join(["{", *entry, *body, "}"])})
