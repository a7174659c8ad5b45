"""Computes the layout of a shape, once for all the ops that have it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from omp_acc_grammar.behaviours import Verifies
from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.registry import MAX_REGISTRIES, Registry
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.cursor import Cursor, MismatchError
from omp_acc_lsp.syntax.formats.interpreter import Interpreter, OpaqueSyntaxError
from omp_acc_lsp.syntax.formats.layout import Clause, Failure, Operand, OpLayout, Result, ResultName, Tokens
from omp_acc_lsp.syntax.formats.newer_clauses import SkippingInterpreter, unknown_clauses
from omp_acc_lsp.syntax.parser.lines import BARE_OPS
from omp_acc_lsp.syntax.parser.plain_shapes import is_surely_plain
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node

Shape = tuple[str, ...]

MAX_RESULTS = 100_000
_MIN_RESULTS_MODELLED = 32
_MAX_SHAPES = 20_000
_IS_INTEGER = re.compile(t.INTEGER).fullmatch


class Shapes:
    """Caches the layouts that one registry gives to shapes."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.table = registry.table
        self.read_op = lru_cache(_MAX_SHAPES)(lambda shape: _completed(self._read_op(shape), shape))
        self.read_label = lru_cache(_MAX_SHAPES)(lambda shape: _completed(self._read_label(shape), shape))
        # These are the shapes of the lines that are known to be well formed and to hold a single op.
        # A layout is filled in when it is needed, which it is not for a line that opens a region.
        self.plain_lines: dict[Shape, OpLayout | None] = {}

    def note_plain_line(self, shape: Shape) -> None:
        if len(self.plain_lines) >= _MAX_SHAPES:
            self.plain_lines.clear()
        self.plain_lines[shape] = None

    def is_plain(self, shape: Shape) -> bool:
        if shape in self.plain_lines:
            return True
        if is_plain := is_surely_plain(shape):
            self.note_plain_line(shape)
        return is_plain

    def plain_layout(self, shape: Shape) -> OpLayout | None:
        """Returns the layout of a line, if its shape is known to be plain."""
        if (layout := self.plain_lines.get(shape)) is None and self.is_plain(shape):
            layout = self.plain_lines[shape] = self.read_op(shape)
        return layout

    def _read_op(self, shape: Shape) -> OpLayout:
        layout = OpLayout()
        cursor = Cursor(shape)
        try:
            _read_result_names(cursor, layout)
            name = cursor.next
            cursor.require(cursor.take_if(name == t.STRING or t.is_word(name), "an op's name"))
        except MismatchError as mismatch:
            # The op may well follow, as when the `=` is missing.
            layout.name_token = min(cursor.position, len(shape) - 1)
            return _opaque(shape, layout, mismatch.failure)
        layout.name_token = cursor.position - 1
        layout.is_generic = name == t.STRING
        layout.definition = self.table.ops.get(BARE_OPS.get(name, name))
        definition = self.table.forms["generic"] if layout.is_generic else layout.definition
        if definition is None or definition.syntax is None:
            return _opaque(shape, layout, None)
        strict = self._interpret(definition, shape, layout, cursor.position)
        if strict.failure and self.registry.skips_unknown_clauses and not layout.is_generic:
            return self._without_unknown_clauses(definition, shape, strict)
        return strict

    def _without_unknown_clauses(self, definition: Definition, shape: Shape, failed: OpLayout) -> OpLayout:
        unknown = unknown_clauses(definition, shape, failed.clauses)
        if not unknown:
            return failed
        layout = OpLayout(failed.name_token, definition=definition, result_names=failed.result_names)
        interpreter = SkippingInterpreter(self.table, definition, shape, layout, unknown)
        try:
            interpreter.read(allows_type_without_operand=self.registry.holds(Verifies.ABSENT_OPERAND_MAY_HAVE_TYPE))
        except MismatchError as mismatch:
            # This failure is further on, or the same.
            return replace(_opaque(shape, layout, mismatch.failure), newer_clauses=layout.newer_clauses)
        except OpaqueSyntaxError:
            return failed
        layout.clauses = failed.clauses if definition.is_omp_or_acc else []
        return layout

    def _read_label(self, shape: Shape) -> OpLayout:
        return self._interpret(self.table.forms["label"], shape, OpLayout(), 0)

    def _interpret(self, definition: Definition, shape: Shape, layout: OpLayout, start: int) -> OpLayout:
        is_allowed = self.registry.holds(Verifies.ABSENT_OPERAND_MAY_HAVE_TYPE)
        try:
            Interpreter(self.table, definition, shape, layout, start).read(allows_type_without_operand=is_allowed)
        except MismatchError as mismatch:
            return _opaque(shape, layout, mismatch.failure)
        except OpaqueSyntaxError:
            return _opaque(shape, layout, None)
        if definition.is_omp_or_acc:
            layout.clauses = list(clauses_in(shape, start))
        return layout


@lru_cache(MAX_REGISTRIES)
def shapes_of(registry: Registry) -> Shapes:
    return Shapes(registry)


def shape_of(node: Node) -> Shape:
    regions = iter(node.regions)
    kinds: list[str] = []
    for token in node.tokens:
        is_region = token is REGION_TOKEN
        kinds.append(
            (t.REGION if next(regions).blocks else t.EMPTY_BRACES) if is_region else t.kind_after(kinds, token)
        )
    return tuple(kinds)


def _completed(layout: OpLayout, shape: Shape) -> OpLayout:
    names, types = layout.result_names, layout.result_types
    if names and types is not None and len(types) != sum(name.size for name in names):
        layout.miscounts_results, types = True, None
    # `%a:100000` is a few bytes. Results beyond what the op has tokens for are not modelled, and so are unknown.
    most = max(len(shape), _MIN_RESULTS_MODELLED) // (len(names) or 1) if types is None else MAX_RESULTS
    numbered = [(token, size, number) for token, size in names for number in range(min(size, most))]
    layout.results = [
        Result(index, token, types[index] if types else None, size, number)
        for index, (token, size, number) in enumerate(numbered)
    ]
    layout.compound_type_tokens = [
        i for i, kind in enumerate(shape) if kind == t.DIALECT_TYPE or (kind[-1] == ">" and t.is_type(kind))
    ]
    runs = [range(*part.tokens) for parts in layout.attributes.values() for part in parts]
    layout.attribute_tokens = itemgetter(layout.name_token, *layout.dictionaries, *chain(*runs)) if shape else len
    return layout


def _read_result_names(cursor: Cursor, layout: OpLayout) -> None:
    def read_name() -> bool:
        token = cursor.position
        if not cursor.take(t.VALUE):
            return False
        layout.result_names.append(ResultName(token, 1))
        if cursor.take(":"):
            digits = cursor.next
            cursor.require(cursor.take_if(_IS_INTEGER(digits) is not None, "a number of results"))
            if len(digits) > 100 or not 0 < (count := t.integer_value(digits)) <= MAX_RESULTS:
                message = f"a name stands for 1 to {MAX_RESULTS:,} results"
                raise MismatchError(Failure(Tokens(token + 2, token + 3), message=message))
            layout.result_names[-1] = ResultName(token, count)
        return True

    if cursor.next == t.VALUE:
        cursor.comma_list(read_name)
        cursor.require(cursor.take("="))


def _opaque(shape: Shape, partial: OpLayout, failure: Failure | None) -> OpLayout:
    """Returns the layout as far as it can be told without the op's syntax."""
    named = {name.token for name in partial.result_names}
    return OpLayout(
        name_token=partial.name_token,
        is_generic=partial.is_generic,
        definition=partial.definition,
        is_opaque=True,
        failure=failure,
        result_names=partial.result_names,
        operands=[Operand(index) for index, kind in enumerate(shape) if kind == t.VALUE and index not in named],
        dictionaries=[index for index, kind in enumerate(shape) if kind == t.DICTIONARY],
        regions=["?" for kind in shape if kind in (t.REGION, t.EMPTY_BRACES)],
        successors=[index for index, kind in enumerate(shape) if kind == t.BLOCK],
        clauses=list(clauses_in(shape, partial.name_token + 1)),
    )


def clauses_in(shape: Sequence[str], start: int) -> Iterator[Clause]:
    depth = 0
    opened: int | None = None
    for index in range(start, len(shape)):
        kind = shape[index]
        depth += (kind in ("(", "[", "{")) - (kind in (")", "]", "}"))
        if depth == 0 and opened is not None:
            yield Clause(shape[opened], Tokens(opened, index + 1))
            opened = None
        elif depth == 0 and t.is_word(kind) and not t.is_type(kind) and kind != "attributes":
            if shape[index + 1 : index + 2] == ("(",):
                opened = index
            else:
                yield Clause(kind, Tokens(index, index + 1))
