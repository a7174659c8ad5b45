"""Rewrites the clauses and loops of older releases. A function returns None unless the op has its old syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import repeat

from omp_acc_lsp.dialects.omp.maps import map_flags
from omp_acc_lsp.ir.core import Op, Place
from omp_acc_lsp.rewrite.editing import Change, append, indentation, indented, prepend, remove_clause, with_attribute
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.rules.fixes.arguments import remove_label
from omp_acc_lsp.rules.fixes.names import names_near
from omp_acc_lsp.rules.fixes.token_lists import TokenView
from omp_acc_lsp.syntax.formats.layout import Clause, Tokens
from omp_acc_lsp.syntax.tree import REGION_TOKEN
from omp_acc_lsp.text.spans import Span

_REDUCTIONS = ("reduction", "in_reduction", "task_reduction")
_DEVICE_USES = ("use_device_ptr", "use_device_addr")
_RECIPE_CLAUSES = ("private", "firstprivate", "reduction")
_MAP_CASES = {"delete": "del", "private": "priv"}
_LINE_WITH_TEXT = re.compile(r"\n(?=[ \t]*\S)")


def _clauses(op: Op, *keywords: str) -> list[Clause]:
    """Returns the op's clauses that have one of these keywords and something in parentheses."""
    return [c for c in op.node.layout.clauses if c.keyword in keywords and c.tokens.stop - c.tokens.first > 3]


def _failed_clause(op: Op, *keywords: str) -> Clause | None:
    failure = op.node.layout.failure
    return next((c for c in _clauses(op, *keywords) if failure and failure.tokens.first in range(*c.tokens)), None)


def _entries(written: TokenView, clause: Clause, pattern: str) -> list[Tokens]:
    """Returns a clause's items if each is `pattern` followed by its own type. `@` and `%` match any name."""
    items = written.items(written.inside(clause.tokens.first + 1))
    for first, stop in items:
        outline = " ".join(token[0] if token[0] in "@%" else token for token in written.tokens[first : stop - 1])
        if not re.fullmatch(f"{pattern} :", outline):
            return []
    return items


def _types_to_end(written: TokenView, entries: list[Tokens]) -> Iterator[Change]:
    """Moves the type of each entry to the end of the list."""
    *others, last = entries
    yield from (remove_clause(written.place(stop - 2, stop)) for _, stop in others)
    if others:
        yield prepend(written.place(last.stop - 1), "".join(f"{written.tokens[stop - 1]}, " for _, stop in others))


def types_by_entry(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `reduction(@r %x -> %a : T, @s %y -> %b : U)`."""
    clause, written = _failed_clause(op, "private", *_REDUCTIONS), TokenView(op)
    entries = _entries(written, clause, "(byref )?@ % -> %") if clause else []
    if len(entries) < 2:
        return None
    return [Fix.safe("Move the types to the end of the clause", *_types_to_end(written, entries))]


def reduction_without_argument(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `reduction(@r -> %x : T)`."""
    clause, written = _failed_clause(op, *_REDUCTIONS), TokenView(op)
    if clause is None or not (entries := _entries(written, clause, "(byref )?@ -> %")):
        return None
    changes = [remove_clause(written.place(stop - 4)) for _, stop in entries if _is_spaced(written, stop - 4)]
    changes += [Change(written.place(stop - 4), " ") for _, stop in entries if not _is_spaced(written, stop - 4)]
    operands = [written.place(stop - 3) for _, stop in entries]
    return _name_arguments(op, operands, [*changes, *_types_to_end(written, entries)], context)


def _is_spaced(written: TokenView, index: int) -> bool:
    return written.place(index).span.end < written.place(index + 1).span.start


def device_use_without_argument(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `use_device_ptr(%x : T)`."""
    if _failed_clause(op, *_DEVICE_USES) is None:
        return None
    written, operands = TokenView(op), []
    # The label had the pointers first, in whichever order the clauses came.
    for clause in (clause for keyword in _DEVICE_USES for clause in _clauses(op, keyword)):
        values, _ = written.halves(written.inside(clause.tokens.first + 1)) or (clause.tokens, None)
        for first, stop in written.items(values):
            if stop - first != 1 or written.tokens[first][0] != "%":
                return None
            operands.append(written.place(first))
    return _name_arguments(op, operands, [], context) if operands else None


def _name_arguments(op: Op, operands: list[Place], changes: list[Change], context: CheckContext) -> list[Fix]:
    """Moves the arguments' names from the label to the clause. New names are a guess: the body would not use them."""
    label = op.regions[0].blocks[0].label if op.regions and op.regions[0].blocks else None
    names = [label.tokens[argument.token] for argument in label.layout.arguments] if label else []
    if names and len(names) != len(operands):
        return []
    fresh = map(names_near(op, context).value, repeat("arg"))
    named = [append(operand, f" -> {name}") for operand, name in zip(operands, names or fresh, strict=False)]
    removal = [remove_label(op.regions[0])] if label else []
    return [Fix("Name the block arguments in the clause", [*named, *changes, *removal], safe_if(bool(names)))]


def repeated_arguments(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `map_entries(%m -> %a : T) { ^bb0(%a: T):`."""
    block = op.regions[0].blocks[0] if op.regions and op.regions[0].blocks else None
    if block is None or block.label is None:
        return None
    named = [(value.name, value.type) for value in block.arguments if value.node is op.node]
    repeated = [(value.name, value.type) for value in block.arguments if value.node is block.label]
    return [Fix.safe("Remove the label", remove_label(op.regions[0]))] if named and named == repeated else None


def typed_condition(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `if(%c : i1)`."""
    clause = _failed_clause(op, "if", "final")
    if clause is None or op.node.tokens[clause.tokens.first + 3 : clause.tokens.stop] != (":", "i1", ")"):
        return None
    stop = clause.tokens.stop
    return [Fix.safe("Remove the type", remove_clause(TokenView(op).place(stop - 3, stop - 1)))]


def loop_in_wrapper(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `omp.wsloop for (%i) : i32 = ... {`."""
    loop = _failed_clause(op, "for") if op.definition else next(iter(_clauses(op, "for")), None)
    if loop is None or op.node.tokens[loop.tokens.first + 2][0] != "%":
        return None
    if not op.regions or not op.regions[0].node.is_whole:
        return []
    written, text = TokenView(op), op.segment.text
    keyword, body = written.place(loop.tokens.first), written.place(written.tokens.index(REGION_TOKEN))
    indent = indentation(op.whole_place)
    (nest,) = indented(op.whole_place, ["omp.loop_nest"], depth=1)
    step = nest.removeprefix(indent).removesuffix("omp.loop_nest")
    breaks = _LINE_WITH_TEXT.finditer(text, keyword.span.end, body.span.end)
    changes = [Change(Place(op.segment, Span(found.end(), found.end())), step) for found in breaks]
    changes += [Change(keyword, f"{{\n{nest}"), append(body, f"\n{indent}}}")]
    if op.name == "omp.simdloop":
        changes.append(Change(op.place, "omp.simd"))
    return [Fix.safe("Move the loop into an `omp.loop_nest`", *changes)]


def recipe_on_construct(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `private(@r -> %p : T)`."""
    if _failed_clause(op, *_RECIPE_CLAUSES) is None:
        return None
    written = TokenView(op)
    listed = [(clause, _entries(written, clause, "@ -> %")) for clause in _clauses(op, *_RECIPE_CLAUSES)]
    if not any(entries for _, entries in listed):
        return None
    sources = {use.spelling: use.defining_op for use in op.uses}
    changes: list[Change] = []
    is_safe = True
    for clause, entries in (pair for pair in listed if pair[1]):
        changes += _types_to_end(written, entries)
        for first, _ in entries:
            symbol, source = written.tokens[first], sources[written.tokens[first + 2]]
            if source is None or source.name != f"acc.{clause.keyword}" or not (named := _name_recipe(source, symbol)):
                return []
            is_safe &= "recipe" not in source.attributes or source.attributes["recipe"].text == symbol
            span = Span(written.place(first).span.start, written.place(first + 2).span.start)
            changes += [Change(Place(op.segment, span), ""), *[named] * ("recipe" not in source.attributes)]
    return [Fix("Move the recipes to the data ops", list(dict.fromkeys(changes)), safe_if(is_safe))]


def _name_recipe(data_op: Op, symbol: str) -> Change | None:
    if data_op.is_generic or not data_op.is_readable:
        return with_attribute(data_op, f"recipe = {symbol}")
    written = TokenView(data_op)
    arrow = max(written.outermost(Tokens(0, len(written.tokens)), "->"))
    return prepend(written.place(arrow), f"recipe({symbol}) ")


def integer_map_type(op: Op, context: CheckContext) -> list[Fix] | None:
    """Rewrites `map_type = 3 : ui64`."""
    stated = op.attributes.get("map_type")
    if stated is None or stated.integer is None:
        return None
    flags = map_flags(op)
    cases = {_MAP_CASES.get(flag, flag) for flag in flags}
    ordered = [case for case in op.context.table.attributes["omp.clause_map_flags"].cases if case in cases]
    entry = f"map_type = #omp<clause_map_flags {'|'.join(ordered) or 'none'}>"
    is_whole = len(flags) == stated.integer.bit_count()
    return [Fix("Write the map type as flags", [Change(op.attribute_place("map_type"), entry)], safe_if(is_whole))]
