"""Reads an op's shape, once for all the ops that have it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.table import Table, load_table
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.cursor import Cursor, MismatchError
from omp_acc_lsp.syntax.formats.interpreter import Interpreter
from omp_acc_lsp.syntax.formats.layout import Clause, Failure, Operand, Reading, Result, ResultName, Tokens
from omp_acc_lsp.syntax.parser.lines import BARE_OPS

Shape = tuple[str, ...]

MOST_RESULTS = 100_000
_LEAST_RESULTS_MODELLED = 32
_MOST_SHAPES = 20_000
_IS_INTEGER = re.compile(t.INTEGER).fullmatch


class Shapes:
    """The readings of one release."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.read_op = lru_cache(_MOST_SHAPES)(lambda shape: _completed(self._read_op(shape), shape))
        self.read_label = lru_cache(_MOST_SHAPES)(lambda shape: _completed(self._read_label(shape), shape))
        # The shapes of lines that the scanner has seen to be sound and to hold no second op.
        self.plain_lines: dict[Shape, Reading] = {}

    def note_plain_line(self, shape: Shape) -> None:
        if len(self.plain_lines) >= _MOST_SHAPES:
            self.plain_lines.clear()
        self.plain_lines[shape] = self.read_op(shape)

    def _read_op(self, shape: Shape) -> Reading:
        reading = Reading()
        cursor = Cursor(shape)
        try:
            _read_result_names(cursor, reading)
            name = cursor.next
            cursor.require(cursor.take_if(name == t.STRING or t.is_word(name), "an op's name"))
        except MismatchError as mismatch:
            # The op may well follow, as when the `=` is missing.
            reading.name_token = min(cursor.position, len(shape) - 1)
            return _opaque(shape, reading, mismatch.failure)
        reading.name_token = cursor.position - 1
        reading.is_generic = name == t.STRING
        reading.definition = self.table.ops.get(BARE_OPS.get(name, name))
        definition = self.table.forms["generic"] if reading.is_generic else reading.definition
        if definition is None or definition.syntax is None:
            return _opaque(shape, reading, None)
        return self._interpret(definition, shape, reading, cursor.position)

    def _read_label(self, shape: Shape) -> Reading:
        return self._interpret(self.table.forms["label"], shape, Reading(), 0)

    def _interpret(self, definition: Definition, shape: Shape, reading: Reading, start: int) -> Reading:
        try:
            Interpreter(self.table, definition, shape, reading, start).read()
        except MismatchError as mismatch:
            return _opaque(shape, reading, mismatch.failure)
        if definition.is_verified:
            reading.clauses = list(clauses_in(shape, start))
        return reading


@cache
def shapes_of(release: int) -> Shapes:
    return Shapes(load_table(release))


def _completed(reading: Reading, shape: Shape) -> Reading:
    names, types = reading.result_names, reading.result_types
    if names and types is not None and len(types) != sum(name.size for name in names):
        reading.miscounts_results, types = True, None
    # `%a:100000` is a few bytes. Results beyond what the op has tokens for are not modelled, and so are unknown.
    most = max(len(shape), _LEAST_RESULTS_MODELLED) // (len(names) or 1) if types is None else MOST_RESULTS
    numbered = [(token, size, number) for token, size in names for number in range(min(size, most))]
    reading.results = [
        Result(index, token, types[index] if types else None, size, number)
        for index, (token, size, number) in enumerate(numbered)
    ]
    reading.spelt_types = [
        i for i, kind in enumerate(shape) if kind == t.DIALECT_TYPE or (kind[-1] == ">" and t.is_type(kind))
    ]
    runs = [range(*part.tokens) for parts in reading.attributes.values() for part in parts]
    reading.attribute_tokens = itemgetter(reading.name_token, *reading.dictionaries, *chain(*runs)) if shape else len
    return reading


def _read_result_names(cursor: Cursor, reading: Reading) -> None:
    def read_name() -> bool:
        token = cursor.position
        if not cursor.take(t.VALUE):
            return False
        reading.result_names.append(ResultName(token, 1))
        if cursor.take(":"):
            digits = cursor.next
            cursor.require(cursor.take_if(_IS_INTEGER(digits) is not None, "a number of results"))
            if len(digits) > 100 or not 0 < (count := t.integer_value(digits)) <= MOST_RESULTS:
                complaint = f"a name stands for 1 to {MOST_RESULTS:,} results"
                raise MismatchError(Failure(Tokens(token + 2, token + 3), complaint=complaint))
            reading.result_names[-1] = ResultName(token, count)
        return True

    if cursor.next == t.VALUE:
        cursor.comma_list(read_name)
        cursor.require(cursor.take("="))


def _opaque(shape: Shape, partial: Reading, failure: Failure | None) -> Reading:
    """What can be told without the op's syntax."""
    named = {name.token for name in partial.result_names}
    return Reading(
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
