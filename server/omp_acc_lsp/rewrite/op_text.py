"""Writes the text of ops.

An omp or acc op with clauses is described by an `OpData` and printed from its table, so that it suits every release.
Lines are returned without line ends, and nested by two spaces.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from omp_acc_lsp.dialects.terminators import MAPPER_INFO, Ending, ending_of
from omp_acc_lsp.ir.core import Op, Region, Value
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import OpData, Printed, Typed, label
from omp_acc_lsp.ir.printing.forms import custom_form, generic_form
from omp_acc_lsp.ir.printing.gaps import gaps_around_regions
from omp_acc_lsp.rewrite.editing import Change, Label


def _printed(data: OpData, context: ChunkContext) -> Printed:
    return custom_form(data, context) or generic_form(data, context)


def op_lines(data: OpData, context: ChunkContext, body: Sequence[str] = ()) -> list[str]:
    """Prints a new op, in custom form if LLVM can read that back. `body` has the ops of its one region."""
    printed = _printed(data, context)
    arguments = () if printed.names_arguments else data.regions.get("region", ())
    return printed.text({"region": "\n".join(["{", *_entry_block(arguments, body), "}"])}).split("\n")


def reprinted(op: Op, data: OpData) -> list[Change]:
    """Gives `op` the clauses of `data`, in the form that it is written in. Its results, regions and location stay."""
    printed = (generic_form if op.is_generic else _printed)(data, op.context)
    gaps = gaps_around_regions(op)
    empty = dict.fromkeys(printed.regions, "{\n}")
    pieces = printed.pieces if len(gaps) > 1 else [printed.text(empty)]
    return [Change(gap, piece) for gap, piece in zip(gaps, pieces, strict=True)]


def in_region(lines: Iterable[str]) -> list[str]:
    """Indents the lines of a region relative to its op. Labels and empty lines are not indented."""
    return [str(line) if isinstance(line, Label) or not line else f"  {line}" for line in lines]


def _entry_block(arguments: Sequence[Typed], body: Sequence[str]) -> list[str]:
    return [*([label("^entry", arguments)] if arguments else []), *in_region(body)]


def region_lines(arguments: Sequence[str], type_: str, body: Sequence[str]) -> list[str]:
    """Returns the lines between the braces of a region whose arguments all have one type."""
    return _entry_block([Typed(name, type_) for name in arguments], body)


def declaration_lines(head: str, **regions: Sequence[str]) -> list[str]:
    """Returns the lines of a declaration in which each region follows its keyword, such as `init`."""
    lines = [head]
    for keyword, inside in regions.items():
        lines[-1] += f" {keyword} {{"
        lines += [*inside, "}"]
    return lines


def recipe_lines(
    kind: str, symbol: str, pointer: str, init: Sequence[str], second: Sequence[str] = (), operator: str = ""
) -> list[str]:
    """Returns the lines of an acc recipe. Its regions get their labels and terminators here.

    The ops of `init` define `%private` from `%original`. Those of `second` copy `%original` to `%private` for a
    `firstprivate`, and combine `%part` into `%total` for a `reduction`.
    """
    head = f"acc.{kind}.recipe {symbol} : {pointer}"
    regions = {"init": region_lines(["%original"], pointer, [*init, f"acc.yield %private : {pointer}"])}
    if kind == "firstprivate":
        regions["copy"] = region_lines(["%original", "%private"], pointer, [*second, "acc.terminator"])
    elif kind == "reduction":
        head += f" reduction_operator <{operator}>"
        regions["combiner"] = region_lines(["%total", "%part"], pointer, [*second, f"acc.yield %total : {pointer}"])
    return declaration_lines(head, **regions)


def region_ending(region: Region) -> Ending:
    return ending_of(region.op.name, region.name)


def terminator_text(region: Region, values: Sequence[Value] = ()) -> str:
    """Returns the terminator's text, in the form that the region's op is written in."""
    name = region_ending(region).name
    names, types = ", ".join(value.spelling for value in values), ", ".join(value.type or "" for value in values)
    if region.op.is_generic:
        return f'"{name}"({names}) : ({types}) -> ()'
    if not values:
        return name
    pattern = {"omp.yield": "({} : {})", MAPPER_INFO: " map_entries({} : {})"}.get(name, " {} : {}")
    return name + pattern.format(names, types)
