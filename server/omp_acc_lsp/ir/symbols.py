"""Declarations of symbols, references to them, and the tables that join the two."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.parser.op_scanner import MODULES
from omp_acc_lsp.text.spans import Span


class SymbolKind(NamedTuple):
    noun: str
    declared_by: tuple[str, ...]


PRIVATIZER = SymbolKind("privatizer", ("omp.private",))
MAPPER = SymbolKind("mapper", ("omp.declare_mapper",))
REDUCTION = SymbolKind("reduction", ("omp.declare_reduction",))
CRITICAL = SymbolKind("critical section", ("omp.critical.declare",))
PRIVATE_RECIPE = SymbolKind("private recipe", ("acc.private.recipe",))
FIRSTPRIVATE_RECIPE = SymbolKind("firstprivate recipe", ("acc.firstprivate.recipe",))
REDUCTION_RECIPE = SymbolKind("reduction recipe", ("acc.reduction.recipe",))
ROUTINE = SymbolKind("routine", ("acc.routine",))
FUNCTION = SymbolKind("function", ("func.func", "llvm.func", "llvm.mlir.alias", "llvm.mlir.ifunc"))
GLOBAL = SymbolKind("global", ("fir.global", "llvm.mlir.global", "memref.global"))
MODULE = SymbolKind("module", MODULES)
FUNCTION_OR_GLOBAL = SymbolKind("function or global", FUNCTION.declared_by + GLOBAL.declared_by)

_RECIPES = (PRIVATE_RECIPE, FIRSTPRIVATE_RECIPE, REDUCTION_RECIPE)
_KINDS = (PRIVATIZER, MAPPER, REDUCTION, CRITICAL, *_RECIPES, ROUTINE, FUNCTION, GLOBAL, MODULE)
KIND_DECLARED_BY = {name: kind for kind in _KINDS for name in kind.declared_by}

# What an attribute refers to, on any omp or acc op that has it.
KIND_BY_ATTRIBUTE = {
    "private_syms": PRIVATIZER,
    "reduction_syms": REDUCTION,
    "in_reduction_syms": REDUCTION,
    "task_reduction_syms": REDUCTION,
    "copyprivate_syms": FUNCTION,
    "mapper_id": MAPPER,
    # Before 22, a recipe is named in the construct's clause.
    "privatizationRecipes": PRIVATE_RECIPE,
    "privatizations": PRIVATE_RECIPE,
    "firstprivatizationRecipes": FIRSTPRIVATE_RECIPE,
    "firstprivatizations": FIRSTPRIVATE_RECIPE,
    "reductionRecipes": REDUCTION_RECIPE,
}
KIND_BY_OP = {
    "omp.critical": {"name": CRITICAL},
    "omp.groupprivate": {"sym_name": GLOBAL},
    "acc.private": {"recipe": PRIVATE_RECIPE},
    "acc.firstprivate": {"recipe": FIRSTPRIVATE_RECIPE},
    "acc.firstprivate_map": {"recipe": FIRSTPRIVATE_RECIPE},
    "acc.reduction": {"recipe": REDUCTION_RECIPE},
    "acc.routine": {"func_name": FUNCTION},
    "func.func": {"acc.routine_info": ROUTINE},
    "llvm.func": {"acc.routine_info": ROUTINE},
    "func.call": {"callee": FUNCTION},
    "llvm.call": {"callee": FUNCTION},
    "fir.call": {"callee": FUNCTION},
    "func.constant": {"value": FUNCTION},
    "fir.address_of": {"symbol": FUNCTION_OR_GLOBAL},
    "llvm.mlir.addressof": {"global_name": FUNCTION_OR_GLOBAL},
    "memref.get_global": {"name": GLOBAL},
}

_MAX_PASSED = 300  # how many names of other kinds the search for a similar name may skip
_PATH = re.compile(rf"{t.STRING_OR_COMMENT}|({t.SYMBOL_PATH})")
_SYMBOL = re.compile(t.SYMBOL_NAME)
_SYMBOL_OUTSIDE_COMMENTS = re.compile(rf"({t.SYMBOL_NAME})|{t.STRING_OR_COMMENT}")
_NAME_ATTRIBUTE = re.compile(rf'\bsym_name"?{t.TRIVIA}={t.TRIVIA}({t.QUOTED})')


class Reference(NamedTuple):
    """A symbol in an attribute that wants one kind of declaration."""

    op: Op
    attribute: str
    item: int | None
    spelling: str
    path: tuple[str, ...]
    kind: SymbolKind

    @property
    def place(self) -> Place:
        whole = self.op.attribute_place(self.attribute, self.item)
        for match in paths_in(whole.text) if whole.text != self.spelling else ():
            if t.without_trivia(match[0]) == self.spelling:
                return whole._replace(span=Span(*match.span()).shifted(whole.span.start))
        return whole


def may_refer(definition: Definition) -> bool:
    return bool(_kinds_by_attribute(definition))


@cache
def _kinds_by_attribute(definition: Definition) -> dict[str, SymbolKind]:
    defined = definition.attributes if definition.is_omp_or_acc else {}
    shared = {name: kind for name, kind in KIND_BY_ATTRIBUTE.items() if name in defined}
    return shared | KIND_BY_OP.get(definition.name, {})


def references_of(op: Op) -> list[Reference]:
    found: list[Reference] = []
    if "@" not in "".join(op.node.tokens) and not op.context.aliases:
        return found  # this saves reading its attributes
    kinds = _kinds_by_attribute(op.definition) if op.definition else KIND_BY_OP.get(op.name, {})
    for name, attribute in op.attributes.items():
        if (kind := kinds.get(name)) is None:
            continue
        if attribute.kind == "array":
            items: Sequence[tuple[int | None, Attribute]] = list(enumerate(attribute.items))
        else:
            items = [(None, item) for member in attribute.items for item in member.items] or [(None, attribute)]
        found += [
            Reference(op, name, index, item.text, t.symbol_path(item.text), kind)
            for index, item in items
            if item.kind == "symbol"
        ]
    return found


def paths_in(text: str) -> Iterator[re.Match[str]]:
    """Finds each symbol reference, such as `@a` or `@a::@b`, that is outside strings and comments."""
    return (match for match in _PATH.finditer(text) if match[1])


def symbols_in(text: str) -> set[str]:
    """Returns the symbols in a text. It needs no parsing, so it also finds those in ops that cannot be read."""
    spellings = _SYMBOL_OUTSIDE_COMMENTS.findall(text) if "/" in text and "//" in text else _symbol_tokens(text)
    return {name for spelling in set(spellings) if spelling for name in t.symbol_path(spelling)}


def _symbol_tokens(text: str) -> Iterator[str]:
    """Yields the symbol names. `str.find` skips the text between them many times faster than a pattern does."""
    position = 0
    while (start := text.find("@", position)) >= 0:
        match = _SYMBOL.match(text, start)
        position = match.end() if match else start + 1
        if match:
            yield match[0]


def name_token(op: Op) -> int | None:
    """Returns the index of the token with the name that an op declares, even if the op has a syntax error."""
    layout, tokens, definition = op.node.layout, op.node.tokens, op.definition
    if op.name == "omp.groupprivate":  # its `sym_name` is a reference
        return None
    if parts := layout.attributes.get("sym_name"):
        return parts[0].tokens.first
    if definition is not None and "sym_name" not in definition.attributes:
        return None
    if layout.is_generic:
        found = (
            i
            for i, token in enumerate(tokens)
            if _NAME_ATTRIBUTE.search(token) or tokens[i - 2 : i] == ("sym_name", "=")
        )
        # The search is quicker than reading the attributes, which also sees through aliases and escapes.
        return next(found, None) or op.fields.dictionary_of.get("sym_name")
    parent = op.parent
    if layout.is_opaque and (parent is None or parent.definition is None or parent.has_trait("SymbolTable")):
        head = tokens[: tokens.index("(")] if "(" in tokens else tokens
        return next((index for index, token in enumerate(head) if token[0] == "@" and len(token) > 1), None)
    return None


def declared_name(op: Op) -> str | None:
    index = name_token(op)
    if index is None:
        return None
    token = op.node.tokens[index]
    if token[0] == "@":
        return t.symbol_path(token)[0]
    match = _NAME_ATTRIBUTE.search(token)
    if match or token[0] == '"' or "sym_name" not in op.attributes:
        return t.unquoted(match[1] if match else token)
    return op.attributes["sym_name"].text


def declared_name_place(op: Op) -> Place:
    index = name_token(op)
    if index is None:
        return op.place
    match = op.node.tokens[index][0] != "@" and _NAME_ATTRIBUTE.search(op.node.tokens[index])
    return op.place_within(index, Span(*match.span(1))) if match else op.token_place(index)


@dataclass(eq=False)
class SymbolTable:
    """The declarations directly inside a module. A reference is looked up in the nearest table only."""

    symbols: dict[str, Op] = field(default_factory=dict)
    nested: dict[Op, SymbolTable] = field(default_factory=dict)  # of the modules in it
    duplicates: list[tuple[Op, Op]] = field(default_factory=list)  # the later one first
    _sorted_names: tuple[list[str], list[str]] | None = None

    def fill(self, names: Sequence[str | None], ops: Sequence[Op]) -> None:
        """Fills the table from ops and the name that each declares."""
        named: dict[Any, Op] = dict(zip(names, ops, strict=True))
        unnamed = names.count(None) if named.pop(None, None) else 0
        self.symbols = named
        if len(named) + unnamed < len(names):
            self.symbols = {}
            for name, op in zip(names, ops, strict=True):
                if name is not None and self.symbols.setdefault(name, op) is not op:
                    self.duplicates.append((op, self.symbols[name]))

    def with_replaced(self, declarations: dict[str, Op]) -> SymbolTable:
        """Returns a table with other ops for some of these names, and no nested tables. It must have no duplicates."""
        symbols = self.symbols | declarations if declarations else self.symbols
        return SymbolTable(symbols, _sorted_names=self._sorted_names)

    def lookup(self, path: Sequence[str]) -> Op | None:
        table, found = self, None
        for name in path:
            if found is not None:
                table = table.nested.get(found) or table_inside(found)
            if (found := table.symbols.get(name)) is None:
                return None
        return found

    def names_near(self, name: str, kind: SymbolKind) -> list[str]:
        """Returns the few names of that kind with the longest prefix or suffix of `name`. A typo keeps one of them."""
        if self._sorted_names is None:
            self._sorted_names = _sorted_both_ways(tuple(self.symbols))
        found: list[str] = []
        for names, step in zip(self._sorted_names, (1, -1), strict=True):
            index = bisect_left(names, name[::step])
            before, after = (
                [*islice((near for i in side if self.symbols[near := names[i][::step]].name in kind.declared_by), 3)]
                for side in (
                    range(index - 1, max(index - _MAX_PASSED, 0) - 1, -1),
                    range(index, len(names))[:_MAX_PASSED],
                )
            )
            found += [*reversed(before), *after]
        return list(dict.fromkeys(found))


@lru_cache(2)
def _sorted_both_ways(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """This is cached, because few edits change the names in a module."""
    return sorted(names), sorted(name[::-1] for name in names)


def table_inside(op: Op) -> SymbolTable:
    if op.regions and (known := op.regions[0].symbols) and known[0] is op.segment:
        return known[1]
    table, ops = SymbolTable(), op.children
    table.fill(list(map(declared_name, ops)), ops)
    if op.regions:
        op.regions[0].symbols = op.segment, table
    return table


def inner_tables(op: Op) -> Iterator[Op]:
    """Yields the ops around `op` in its segment that are or may be symbol tables, nearest first."""
    return filter(lambda outer: outer.may_be_symbol_table, op.ancestors() if op.block.is_in_inner_table else ())


def resolve(path: tuple[str, ...], op: Op, lookup_in_module: Callable[[tuple[str, ...]], Op | None]) -> Op | None:
    """Returns what a symbol in `op` refers to. An unknown op around it is a table only if it has the symbol."""
    for ancestor in inner_tables(op):
        found = table_inside(ancestor).lookup(path)
        if found is not None or ancestor.definition is not None:
            return found
    return lookup_in_module(path)
