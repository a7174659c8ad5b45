"""Completes ops, each with its required syntax, and whole constructs."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from operator import not_
from pathlib import Path
from typing import NamedTuple

from omp_acc_grammar.definitions import OMP_AND_ACC, Definition
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.omp.constructs import is_loop_wrapper
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.host_ops import host_template
from omp_acc_lsp.ide.completion.items import END, Completion, Kind, Placeholder, Template
from omp_acc_lsp.ide.completion.pieces import joined
from omp_acc_lsp.ide.completion.placement import legal_ops
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.descriptions import describe_op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.visibility import InsertionPoint
from omp_acc_lsp.syntax.parser.lines import BARE_OPS

_PLACEHOLDER = re.compile(r"«([^»]*)»")
_OUTERMOST_OP = re.compile(r"^(?:\S+ = )?([a-z]+\.[\w.]+)", re.MULTILINE)
# This matches the definition of a result, of a block or loop argument, of a clause argument, or of a symbol.
_DEFINED = re.compile(
    r"^ *«?(%\w+)»? = |(%\w+)»?(?:: |\) : \S+ = | : \S+\) = )|%\w+»? -> «?(%\w+)|^\S+ (?:\{.*\} )?«(@\w+)",
    re.MULTILINE,
)
_NAME = re.compile(r"[%@]\w+")
# LLVM prints these ops without their dialect.
_SHORT_NAMES = {name: short for short, name in BARE_OPS.items() if short in ("module", "return")}


class Construct(NamedTuple):
    name: str
    about: str
    text: str
    needs: Sequence[str] = ()  # an op and a part of it that only some tables have
    unless: Sequence[str] = ()  # the same, for a part that the table must not have

    def is_for(self, registry: Registry) -> bool:
        return (not self.needs or registry.has(*self.needs)) and not (self.unless and registry.has(*self.unless))


@cache
def _constructs() -> list[Construct]:
    rows = tomllib.loads((Path(__file__).parent / "constructs.toml").read_text(encoding="utf-8"))
    return [Construct(**row) for row in rows["construct"]]


def ops(site: Site, gap: InsertionPoint) -> Iterator[Completion]:
    names = legal_ops(site, gap)
    definitions = [site.table.ops[name] for name in names]
    if site.names_results:
        definitions = [definition for definition in definitions if definition.results]
    # The first is the block's terminator, if it lacks one.
    is_early = [definition.is_omp_or_acc or index == 0 for index, definition in enumerate(definitions)]
    yield from (_op(site, gap, definition) for definition in compress(definitions, is_early))
    is_wrapped = gap.region is not None and is_loop_wrapper(gap.region.op)
    if site.ends_line and not (site.names_results or site.sigil or is_wrapped):
        yield from _whole_constructs(site, set(names))
    # There are hundreds of the others, and once a dialect and its dot are typed, only that dialect's are meant.
    dialect, dot, _ = site.typed.lstrip('"').partition(".")
    start = f"{dialect}." if dot and any(name.startswith(f"{dialect}.") for name in names) else ""
    others = (one for one in compress(definitions, map(not_, is_early)) if one.name.startswith(start))
    yield from (_op(site, gap, definition) for definition in others)


def _op(site: Site, gap: InsertionPoint, definition: Definition) -> Completion:
    name, documentation = definition.name, describe_op(definition)
    if site.sigil:
        return Completion(f'"{name}"', Kind.OP, documentation=documentation)
    if not definition.is_omp_or_acc or not site.ends_line:
        template = host_template(site, definition) if site.ends_line else ()
        return Completion(_SHORT_NAMES.get(name, name), Kind.OP, template, documentation=documentation)
    cancellable = legality.cancellable(gap.ancestors)
    builder = SnippetBuilder(
        site.table, definition, site.fresh, lambda key, case: key != "cancel_directive" or case in cancellable
    )
    rest = joined(builder.build(definition.syntax or ()))
    has_result = not site.names_results and any(group.arity == "one" for group in definition.results.values())
    result = (Placeholder(site.fresh("%" + name.split(".")[1])), " = ") if has_result else ()
    return Completion(name, Kind.OP, (*result, name, *[" "] * bool(rest), *rest), documentation=documentation)


def _whole_constructs(site: Site, legal: set[str]) -> Iterator[Completion]:
    for construct in _constructs():
        is_available = construct.is_for(site.registry)
        is_available = is_available and not (site.registry.differences and _is_outdated(construct.text, site.registry))
        if is_available and legal.issuperset(_OUTERMOST_OP.findall(construct.text)):
            completion = Completion(construct.name, Kind.CONSTRUCT, _template(site, construct.text), construct.about)
            # This lets the user find the construct by typing the name of its op.
            filter_text = construct.name.replace(" ", ".", 1).replace(" ", "_")
            yield completion._replace(documentation=f"```mlir\n{completion.plain_text()}\n```", filter_text=filter_text)


@lru_cache(1024)
def _is_outdated(text: str, registry: Registry) -> bool:
    """Returns whether a construct has an op or a clause that the user's tree no longer reads."""
    snapshot = Snapshot(_PLACEHOLDER.sub(lambda found: found[1].partition("|")[0], text), registry)
    units = [unit for module in snapshot.modules for unit in module.units]
    return any(op.dialect in OMP_AND_ACC for unit in units for op in (*unit.unreadable_ops, *unit.unknown_ops))


def _template(site: Site, text: str) -> Template:
    """Builds the template of a construct, and renames what it defines if the file already uses that name."""
    fresh = {name: site.fresh(name) for names in _DEFINED.findall(text) for name in names if name}
    parts: Sequence[str] = _PLACEHOLDER.split(_NAME.sub(lambda name: fresh.get(name[0], name[0]), text.strip()))
    return tuple(_placeholder(part) if index % 2 else part for index, part in enumerate(parts) if part or index % 2)


def _placeholder(text: str) -> Placeholder:
    default, *others = text.split("|")
    return Placeholder(default, (default, *others) if others else (), text) if text else END
