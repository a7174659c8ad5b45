"""Completes the keys of an op's dictionary or properties, and attributes that are written in full."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from omp_acc_grammar.definitions import DECODED_DIALECTS, AttributeSlot, Definition
from omp_acc_lsp.dialects.omp.constructs import COMPOSITE
from omp_acc_lsp.ide.completion import legality
from omp_acc_lsp.ide.completion.items import Completion, Kind, Placeholder, Template
from omp_acc_lsp.ide.completion.keywords import builder_for, keywords
from omp_acc_lsp.ide.completion.likely_types import types
from omp_acc_lsp.ide.completion.names import aliases, symbols_of
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.snippets import attribute_text
from omp_acc_lsp.ide.descriptions import describe_clause
from omp_acc_lsp.ide.descriptions.forms import attributes_in_syntax
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import ATTRIBUTE, probe


def _named_alike(*names: str) -> tuple[AttributeSlot, ...]:
    return tuple(AttributeSlot(name, "dialect", name) for name in names)


_DECLARE_TARGET = AttributeSlot("omp.declare_target", "dialect", "omp.declaretarget")
_ON_FUNCTIONS = (_DECLARE_TARGET, *_named_alike("acc.routine_info", "acc.specialized_routine"))
_ON_GLOBALS = (_DECLARE_TARGET, *_named_alike("acc.declare"))
_ON_OTHERS = _named_alike("acc.declare", "acc.declare_action", "acc.var_name")
_ON_MODULES = (
    AttributeSlot("omp.is_target_device", "bool"),
    AttributeSlot("omp.is_gpu", "bool"),
    AttributeSlot("omp.target_triples", "string", depth=1),
    AttributeSlot("omp.requires", "dialect", "omp.clause_requires"),
    AttributeSlot("omp.version", "dialect", "omp.version"),
    AttributeSlot("omp.flags", "dialect", "omp.flags"),
)
# omp and acc put these attributes on the ops of other dialects.
_DISCARDABLE = {symbols.FUNCTION: _ON_FUNCTIONS, symbols.GLOBAL: _ON_GLOBALS, symbols.MODULE: _ON_MODULES}
_COMPOSITE = AttributeSlot(COMPOSITE, "unit")
_SYMBOLS_IN_BODIES = {"acc.routine_info": symbols.ROUTINE, "acc.declare_action": symbols.FUNCTION}
_KEY = re.compile(rf"[{{,]\s*({t.NAME})(?=\s*[=,}}])")


def in_body(site: Site) -> Iterator[Completion] | None:
    """Completes inside the angle brackets of an omp or acc attribute. Returns None if the cursor is elsewhere."""
    for index in reversed(site.brackets):
        name = (
            site.before[index - 1].text[1:] if site.kinds[index - 1 : index + 1] == [t.DIALECT_ATTRIBUTE, "<"] else ""
        )
        if name in DECODED_DIALECTS and index + 1 == len(site.before):
            return _mnemonics(site, name)
        if name in DECODED_DIALECTS:
            return _body(site, f"{name}.{site.before[index + 1].text}", index + 2)
        if name.partition(".")[0] in DECODED_DIALECTS:
            return _body(site, name, index)
    return None


def _mnemonics(site: Site, dialect: str) -> Iterator[Completion]:
    """Completes the name of an attribute after `#omp<`."""
    slot = _slot_of_value(site)
    for name in [slot.detail] if slot and slot.kind == "dialect" else site.table.attributes:
        if name.startswith(f"{dialect}.") and name in site.table.attributes:
            yield Completion(name.partition(".")[2], Kind.ATTRIBUTE)


def _body(site: Site, name: str, start: int) -> Iterator[Completion]:
    definition = site.table.attributes.get(name)
    if definition is None:
        return
    expected_tokens, slot = probe(site.table, definition, site.kinds, start).expected_tokens, _slot_of_value(site)
    if slot and slot.detail == name and site.op and site.op.definition:
        cases = builder_for(site, site.op.definition).cases(slot)
        expected_tokens = [
            expected for expected in expected_tokens if expected.kind in cases or expected.kind not in definition.cases
        ]
    yield from keywords(site, expected_tokens)
    for expected in expected_tokens:
        if expected.kind == t.SYMBOL:
            yield from symbols_of(site, _SYMBOLS_IN_BODIES.get(name))
        elif expected.kind == ATTRIBUTE and expected.slot:
            yield from attribute_values(site, expected.definition, expected.slot, is_short=True)


def attribute_values(
    site: Site, owner: Definition, slot: AttributeSlot, *, is_short: bool = False
) -> Iterator[Completion]:
    """Completes an attribute, or one item if it is an array. With `is_short`, only its body is written."""
    inner = site.table.attributes.get(slot.detail) if slot.kind == "dialect" else None
    if inner is not None and inner.has_decoded_attributes:
        builder = builder_for(site, owner)
        for cases in [[case] for case in builder.cases(slot)] or [[]]:
            body = builder.body(inner, cases)
            completion = Completion("", Kind.CASE, body if is_short else attribute_text(inner, body))
            # Without a sigil, what is typed is the case.
            yield completion._replace(label=completion.plain_text(), filter_text="" if site.sigil else "".join(cases))
        yield from () if is_short else aliases(site, "#", f"#{inner.name.partition('.')[0]}")
    elif slot.kind in ("symbol", "flat_symbol"):
        yield from symbols_of(site, legality.symbol_kind(owner.name, slot.name))
    elif slot.kind == "bool":
        yield from (Completion(word, Kind.CASE) for word in ("true", "false"))
    elif slot.kind == "type":
        yield from types(site, None)
    elif site.sigil == "#":
        yield from aliases(site, "#")


def any_attributes(site: Site) -> Iterator[Completion]:
    """Completes after a `#` where nothing says which attribute is meant."""
    yield from aliases(site, "#")
    for name in site.table.attributes:
        if (definition := site.table.attributes[name]).has_decoded_attributes:
            template = attribute_text(definition, builder_for(site, definition).body(definition, definition.cases))
            yield Completion(str(template[0]).rstrip(), Kind.ATTRIBUTE, template)


def in_dictionary(site: Site) -> Iterator[Completion] | None:
    """Completes a key of the op's dictionary, or the value of a known key. Returns None if the cursor is elsewhere."""
    brace, owner = _own_brace(site), _owner(site)
    if brace is None or owner is None:
        return None
    if site.brackets[-1] == brace and site.kinds[-1] in ("{", ","):
        return _keys(site, owner)
    slot, inner = _slot_of_value(site), [site.kinds[index] for index in site.brackets if index > brace]
    if slot is None or set(inner) - {"["} or site.kinds[-1] not in ("=", "[", ","):
        return None
    if len(inner) < slot.depth:
        template = builder_for(site, owner).value(slot, slot.depth - len(inner))
        return iter([Completion("[…]", Kind.CASE, template)] if owner.is_omp_or_acc and not site.typed else [])
    return attribute_values(site, owner, slot)


def _own_brace(site: Site) -> int | None:
    # In generic form, properties have angle brackets around their braces.
    opened = [site.kinds[index] for index in site.brackets[:2]]
    return site.brackets[0] if opened[:1] == ["{"] else site.brackets[1] if opened == ["<", "{"] else None


def _owner(site: Site) -> Definition | None:
    if site.op is not None and site.op.segment.kind == "end":
        return site.table.ops["builtin.module"]
    return site.op.definition if site.op else None


def _slots(site: Site, owner: Definition) -> Mapping[str, AttributeSlot]:
    if site.kinds[site.brackets[0]] == "<":
        return owner.attributes  # properties are only the op's own
    if owner.is_omp_or_acc:
        discardable: Sequence[AttributeSlot] = [_COMPOSITE] if "ComposableOpInterface" in owner.traits else []
    else:
        kind = symbols.KIND_DECLARED_BY.get(owner.name)
        discardable = _DISCARDABLE.get(kind, ()) if kind else _ON_OTHERS
    known = (slot for slot in discardable if not slot.detail or slot.detail in site.table.attributes)
    return {**owner.attributes, **{slot.name: slot for slot in known}}


def _slot_of_value(site: Site) -> AttributeSlot | None:
    """Returns the slot of the dictionary entry whose value contains the cursor."""
    brace, owner = _own_brace(site), _owner(site)
    if brace is None or owner is None:
        return None
    end = next((index for index in site.brackets if index > brace), len(site.kinds))
    equals = next((index for index in range(end - 1, brace, -1) if site.kinds[index] == "="), None)
    return None if equals is None else _slots(site, owner).get(t.unquoted(site.before[equals - 1].text))


def _keys(site: Site, owner: Definition) -> Iterator[Completion]:
    is_generic = site.op is not None and site.op.is_generic
    taken = set(_KEY.findall(" ".join(token.text for token in (*site.before, *site.after))))
    taken |= set() if is_generic else attributes_in_syntax(owner)
    builder = builder_for(site, owner)
    for name, slot in sorted(_slots(site, owner).items(), key=lambda entry: not entry[1].required):
        if name in taken:
            continue
        is_bare = slot.kind == "unit" or site.next == "="
        template = () if is_bare else (f"{name} = ", *builder.value(slot, slot.depth))
        detail = ", ".join(filter(None, ["required" * slot.required, slot.clause and f"{slot.clause} clause"]))
        yield Completion(name, Kind.ATTRIBUTE, template, detail, describe_clause(owner, slot.clause or name))
    if is_generic and "AttrSizedOperandSegments" in owner.traits and SEGMENT_SIZES not in taken:
        template = () if site.next == "=" else _segment_sizes(owner)
        yield Completion(SEGMENT_SIZES, Kind.ATTRIBUTE, template, ", ".join(owner.operands))


def _segment_sizes(owner: Definition) -> Template:
    sizes = [part for group in owner.operands.values() for part in (", ", Placeholder(str(int(group.arity == "one"))))]
    return (f"{SEGMENT_SIZES} = array<i32: ", *sizes[1:], ">")
