"""Ops, and through this module their parts too. The custom and the generic form of an op give the same model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from omp_acc_grammar.definitions import OMP_AND_ACC, OPEN_DIALECTS, Definition
from omp_acc_lsp.ir.fields import ChunkContext, Fields, read_fields
from omp_acc_lsp.ir.regions import Block, Region
from omp_acc_lsp.ir.values import Place, Use, Value
from omp_acc_lsp.ir.variants import Variant
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.formats.layout import Tokens
from omp_acc_lsp.syntax.tree import Node, Segment
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.parser import FUNCTION
from omp_acc_lsp.text.phrases import quoted
from omp_acc_lsp.text.spans import Span

__all__ = ["Block", "Op", "Place", "Region", "Use", "Value"]


@dataclass(slots=True, eq=False, repr=False)
class Op:
    name: str
    node: Node
    segment: Segment
    context: ChunkContext
    block: Block
    definition: Definition | None
    operands: Sequence[Value | None] = ()  # as they are written; None where a name is undefined
    results: Sequence[Value] = ()
    regions: Sequence[Region] = ()  # those that are written
    variant: Variant | None = None  # a checked op gets it from `Unit.variants`
    _fields: Fields | None = None

    def __repr__(self) -> str:
        return f"<{self.name}>"

    # ---- What it is

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    def has_trait(self, trait: str) -> bool:
        definition = self.definition
        return definition is not None and trait in definition.traits

    @property
    def needs_definition(self) -> bool:
        """Whether its name is an error unless the table has it."""
        is_open = self.is_generic and self.dialect in OPEN_DIALECTS
        return self.dialect in self.context.registry.complete_dialects and not is_open

    @property
    def may_be_symbol_table(self) -> bool:
        definition = self.definition
        return "SymbolTable" in definition.traits if definition else not self.needs_definition

    @property
    def is_generic(self) -> bool:
        return self.node.layout.is_generic

    @property
    def fields(self) -> Fields:
        if self._fields is None:
            self._fields = read_fields(self.node, self.definition, self.context)
        return self._fields

    @property
    def is_readable(self) -> bool:
        """Whether its operand groups and attributes are known. If not, nothing may be concluded from them."""
        return self.variant.family.is_readable if self.variant else (self._fields or self.fields).is_complete

    @property
    def is_erroneous(self) -> bool:
        """Whether this is text with a reported syntax error, which may have been meant as any op."""
        definition = self.definition
        if definition is None and (self.needs_definition or "." not in self.name or self.misspells_dialect):
            return True
        return self.node.layout.failure is not None

    @property
    def misspells_dialect(self) -> bool:
        """Whether the dialect is a typo, as in `opm.parallel`. In generic form, it would be an unregistered one."""
        dialect, _, rest = self.name.partition(".")
        if self.is_generic or self.definition is not None:
            return False
        # In a host dialect only a letter dropped from a long name counts, since `cir.load` is no typo for `fir.load`.
        hosts = (own for own in self.context.table.dialects if f"{own}.{rest}" in self.context.table.ops)
        if len(dialect) > 3 and any(own[:i] + own[i + 1 :] == dialect for own in hosts for i in range(len(own))):
            return True
        meant = [own for own in OMP_AND_ACC if f"{own}.{rest}" in self.context.table.omp_acc_ops]
        is_near = any(set(dialect) <= set(own) and 1 < len(dialect) <= 4 for own in meant)
        # Another dialect may well have a `loop` or a `yield`.
        parent = self.parent
        return is_near and (rest not in ("loop", "yield") or (parent is not None and parent.dialect in meant))

    # ---- Where it is

    @property
    def parent(self) -> Op | None:
        """The op around this one, or None for an op directly in a module."""
        region = self.block.region
        return region.op if region else None

    def ancestors(self) -> Iterator[Op]:
        region = self.block.region
        while region:
            yield region.op
            region = region.op.block.region

    @property
    def top_level(self) -> Op:
        """The op directly in the module that is this op or contains it."""
        return [self, *self.ancestors()][-1]

    @property
    def children(self) -> list[Op]:
        """The ops directly inside this op's regions, in text order."""
        return [inner for region in self.regions for block in region.blocks for inner in block.ops]

    def walk(self) -> Iterator[Op]:
        """Yields the op and every op inside it, in text order."""
        stack = [self]
        while stack:
            op = stack.pop()
            yield op
            if op.regions:
                stack += reversed(op.children)

    # ---- Its parts

    @property
    def uses(self) -> list[Use]:
        return [Use(self, index) for index in range(len(self.operands))]

    @property
    def result_types(self) -> list[str | None]:
        """The types of the results, including those that are given no name."""
        if signature := self.aliased_signature:
            return list(signature.result_texts)
        return [source(self.node.tokens) if source else None for source in self.node.layout.result_types or ()]

    @property
    def aliased_signature(self) -> Type | None:
        """The function type of an op that states it through an alias."""
        token = self.node.layout.signature_alias
        signature = self.context.types.parse(None if token is None else self.node.tokens[token])
        return signature if signature.name == FUNCTION else None

    def group(self, name: str) -> list[Use]:
        indices = (self._fields or self.fields).groups.get(name)
        return [Use(self, index) for index in indices] if indices else []

    def operand(self, group: str) -> Use | None:
        indices = (self._fields or self.fields).groups.get(group)
        return Use(self, indices[0]) if indices else None

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return (self._fields or self.fields).attributes

    def items(self, attribute: str) -> tuple[Attribute, ...]:
        found = (self._fields or self.fields).attributes.get(attribute)
        return found.items if found else ()

    def region(self, name: str) -> Region | None:
        """Returns the named region, if it is written and has a block."""
        return next((region for region in self.regions if region.name == name and region.blocks), None)

    # ---- Places

    @property
    def place(self) -> Place:
        """The place of the op's name."""
        return self.token_place(self.node.layout.name_token)

    @property
    def whole_place(self) -> Place:
        return Place(self.segment, Span(self.node.start, self.node.end))

    def named_if_distant(self, place: Place) -> list[tuple[Place, str]]:
        """Returns the op's name as a related place, unless `place` is on the same line."""
        name = self.place
        start, end = sorted((name.span.start, place.span.start))
        is_near = place.segment is self.segment and self.segment.text.find("\n", start, end) < 0
        return [] if is_near else [(name, f"in this {quoted(self.name)}")]

    def token_place(self, index: int) -> Place:
        return self.tokens_place(Tokens(index, index + 1))

    def tokens_place(self, tokens: Tokens) -> Place:
        return Place(self.segment, self.node.span_of(self.segment.text, tokens))

    def token_end_place(self, index: int) -> Place:
        """Returns the empty place after a token, which may be a whole region."""
        end = next(islice(self.node.token_spans(self.segment.text), index, None)).end
        return Place(self.segment, Span(end, end))

    def empty_dictionary_place(self) -> Place | None:
        """Returns the place of a `{}` that is the op's attribute dictionary rather than a region."""
        pairs = zip(self.node.regions, self.node.layout.regions, strict=True)
        return next((Place(self.segment, braces.span) for braces, name in pairs if not name), None)

    def place_within(self, token: int, span: Span) -> Place:
        return Place(self.segment, span.shifted(self.token_place(token).span.start))

    def attribute_place(self, name: str, item: int | None = None) -> Place:
        """Returns where an attribute or one of its items is written, or else the place of the op's name."""
        attribute = self.attributes.get(name)
        if attribute is not None and name in self.fields.dictionary_of:
            written = attribute if item is None else attribute.items[item]
            return self.place_within(self.fields.dictionary_of[name], written.span)
        parts = self.node.layout.attributes.get(name)
        if not parts:
            return self.place
        first, last = (parts[0], parts[-1]) if item is None or item >= len(parts) else (parts[item], parts[item])
        tokens = Tokens(first.tokens.first, last.tokens.stop)
        return self.tokens_place(tokens if tokens.first < tokens.stop else Tokens(tokens.first - 1, tokens.first))

    def clause_place(self, field_name: str) -> Place:
        """Returns the clause that holds an operand group or an attribute, or in generic form that field itself."""
        layout = self.node.layout
        indices, parts = self.fields.groups.get(field_name), layout.attributes.get(field_name)
        token = layout.operands[indices[0]].token if indices else parts[0].tokens.stop - 1 if parts else -1
        for clause in layout.clauses:
            if clause.tokens.first <= token < clause.tokens.stop:
                return self.tokens_place(clause.tokens)
        if indices:
            return self.tokens_place(Tokens(token, layout.operands[indices[-1]].token + 1))
        return self.attribute_place(field_name)
