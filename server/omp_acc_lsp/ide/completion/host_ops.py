"""Builds the snippet of a host op, from its example if it has one, and otherwise from its syntax."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from omp_acc_grammar.definitions import Definition
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ide.completion.items import END, Placeholder, Template
from omp_acc_lsp.ide.completion.pieces import joined
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import SnippetBuilder
from omp_acc_lsp.ide.descriptions import example_of
from omp_acc_lsp.ide.descriptions.forms import spelling_of, syntax_of
from omp_acc_lsp.ir.snapshot import Snapshot

_BODY = "<[^<>]*+(?:<[^<>]*+(?:<[^<>]*+>[^<>]*+)*+>[^<>]*+)*+>"
# This matches what the user fills in: a name, a string's text, a type, a number, or the empty line of a region.
_FILLED_IN = re.compile(
    rf'([%@^]\w+|(?<=")\w+(?=")|(?:![\w.]+|\b(?:memref|complex)(?=<))(?:{_BODY})?|\b(?:[if][0-9]+|index|[0-9]+)\b'
    r"|(?<=\n  )(?=\n))"
)
_RESULTS = re.compile(r"(%\w+)(:[0-9]+)? = ")
_DEFINED = re.compile(r"%\w+(?= = |: )|@name\b")


class _Snippet(NamedTuple):
    result: str  # a name for the results, or empty if there are none
    suffix: str  # `:2` for two results
    rest: Template
    defined: frozenset[str]  # the names in `rest` that must be new


def host_template(site: Site, definition: Definition) -> Template:
    """Returns the op with a placeholder for each part to fill in."""
    result, suffix, rest, defined = _snippet(definition, site.registry)
    fresh = {name: site.fresh(name) for name in defined}
    parts = (
        part._replace(default=fresh[part.default]) if isinstance(part, Placeholder) and part.default in fresh else part
        for part in rest
    )
    has_result = result and not site.names_results
    return (Placeholder(site.fresh(result)), f"{suffix} = ", *parts) if has_result else tuple(parts)


@lru_cache(4096)
def _snippet(definition: Definition, registry: Registry) -> _Snippet:
    example = example_of(definition)
    if example and not (registry.is_from_tree and _is_outdated(example, registry)):
        return _from_example(example)
    defined = set()

    def record(name: str) -> str:
        defined.add(name)
        return name

    rest = joined(SnippetBuilder(registry.table, definition, record).build(syntax_of(definition)))
    results = sum(group.arity == "one" for group in definition.results.values())
    name = "return" if definition.name == "func.return" else spelling_of(definition)
    return _Snippet(
        f"%{definition.name.rpartition('.')[2]}" if results else "",
        f":{results}" * (results > 1),
        (name, *[" "] * bool(rest and definition.syntax), *rest),
        frozenset(defined),
    )


def _is_outdated(example: str, registry: Registry) -> bool:
    modules = Snapshot(example, registry).modules
    return any(unit.unreadable_ops or unit.unknown_ops for module in modules for unit in module.units)


def _from_example(example: str) -> _Snippet:
    results = _RESULTS.match(example)
    rest = example[results.end() :] if results else example
    parts = [_placeholder(part) if index % 2 else part for index, part in enumerate(_FILLED_IN.split(rest))]
    result, suffix = results.groups("") if results else ("", "")
    return _Snippet(result, suffix, tuple(parts), frozenset(_DEFINED.findall(rest)))


def _placeholder(text: str) -> Placeholder:
    # The mentions of one value are filled in together.
    return Placeholder(text, name=text if text[0] == "%" else "") if text else END
