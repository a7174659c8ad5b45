"""Describes the cursor's context: the word being typed, the statement that it continues, and the block around both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.registry import Registry
from omp_acc_grammar.table import Table
from omp_acc_lsp.ide.completion.words import Line, Token, open_brackets
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.value_names import VALUE_NAME, module_values
from omp_acc_lsp.ir.visibility import InsertionPoint
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.syntax.formats.probe import Trace, probe
from omp_acc_lsp.syntax.tree import Node, Segment
from omp_acc_lsp.text.spans import Span


@dataclass
class Site:
    snapshot: Snapshot
    chunk: Chunk
    module: Module
    span: Span  # the span of the word, which may be empty
    typed: str  # the part of the word before the cursor
    line: Line
    segment: Segment | None = None  # the last one that begins before the word
    gap: InsertionPoint | None = None  # where the word would start an op, if it can
    names_results: bool = False  # whether `%name =` is written for that op
    # These describe the statement that the word may continue: an op, a block's label or an alias.
    op: Op | None = None
    node: Node | None = None
    before: list[Token] = field(default_factory=list)
    after: list[Token] = field(default_factory=list)

    @property
    def registry(self) -> Registry:
        return self.chunk.context.registry

    @property
    def table(self) -> Table:
        return self.chunk.context.table

    @property
    def position(self) -> InsertionPoint:
        return InsertionPoint.before(self.op) if self.op else self.gap or InsertionPoint()

    @property
    def sigil(self) -> str:
        return self.typed[0] if self.typed[:1] in tuple('%@^!#"') else ""

    @property
    def next(self) -> str:
        """The kind of the token after the word."""
        return self.after[0].kind if self.after else ""

    @property
    def ends_line(self) -> bool:
        rest = self.snapshot.text[self.span.end : self.line.end].lstrip()
        return not rest or rest.startswith(("//", "}"))

    @cached_property
    def kinds(self) -> list[str]:
        return [token.kind for token in self.before]

    @cached_property
    def brackets(self) -> list[int]:
        """The tokens that open the brackets around the word, outermost first."""
        return open_brackets(self.kinds)

    @property
    def syntax(self) -> Definition | None:
        """The definition whose syntax the statement follows."""
        if self.node is None or self.node.tokens[0] == "}":
            return None
        if self.op is None:
            return self.table.forms["label"]
        definition = self.table.forms["generic"] if self.op.is_generic else self.op.definition
        return definition if definition and definition.syntax is not None else None

    @cached_property
    def trace(self) -> Trace:
        return self.trace_with([])

    def trace_with(self, more: Sequence[str]) -> Trace:
        """Parses the tokens before the word, followed by tokens of the kinds in `more`."""
        start = self.op.node.layout.name_token + 1 if self.op else 0
        if self.syntax is None or start > len(self.before):
            return Trace()
        return probe(self.table, self.syntax, [*self.kinds, *more], start)

    @cached_property
    def _names_nearby(self) -> set[str]:
        is_local = self.segment is not None and self.position.region is not None
        inside = VALUE_NAME.findall(self.segment.text) if self.segment and is_local else ()
        return {*inside, *module_values(self.module)}

    @property
    def ops_sharing_values(self) -> Sequence[Op]:
        """The top-level ops that define values. They are all in the module's first unit."""
        return [op for unit in self.module.units[:1] for op in unit.roots if op.results]

    @cached_property
    def _has_flang(self) -> bool:
        return self.typed.lstrip('"!').startswith(("fi", "hl")) or bool(self.segment and "fir." in self.segment.text)

    def may_use(self, name: str) -> bool:
        """Returns whether to offer an op or a type. Flang's are offered only if the text suggests their use."""
        return self._has_flang or not name.startswith(("fir.", "hlfir.", "fircg."))

    def fresh(self, name: str) -> str:
        """Returns an unused name for a value or a symbol, based on `name`."""
        if name[0] == "@":
            return "@" + FreshNames(is_reserved=self.module.table.symbols.__contains__).fresh(name[1:])
        own = (token.text for token in (*self.before, *self.after))
        return FreshNames(own, self._names_nearby.__contains__).fresh(name)
