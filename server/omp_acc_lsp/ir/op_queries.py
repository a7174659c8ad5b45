"""Small queries on an op of any dialect: its attributes, and whether a syntax error may have distorted its place."""

from __future__ import annotations

from omp_acc_lsp.ir.core import Op, Region


def attribute_text(op: Op, attribute: str) -> str:
    """Returns the text of an attribute as it is written, or an empty string if it is absent."""
    return op.attributes[attribute].text if attribute in op.attributes else ""


def text_of(op: Op, attribute: str) -> str | None:
    """Returns the text of an attribute, or its default if it is absent."""
    if attribute in op.attributes:
        return op.attributes[attribute].text
    slot = op.definition.attributes.get(attribute) if op.definition else None
    return (slot.default or None) if slot else None


def integer_of(op: Op, attribute: str) -> int | None:
    return op.attributes[attribute].integer if attribute in op.attributes else None


def type_attribute(op: Op, name: str) -> str | None:
    attribute = op.attributes.get(name)
    return attribute.text if attribute and attribute.kind in ("type", "alias") else None


def has_field(op: Op, field: str) -> bool:
    return field in op.attributes or bool(op.fields.groups.get(field))


def enclosing(op: Op, *names: str) -> Op | None:
    """Returns the nearest op around `op` that has one of these names."""
    return next((ancestor for ancestor in op.ancestors() if ancestor.name in names), None)


def is_known_to_be_other(op: Op | None, *names: str) -> bool:
    """Returns whether `op` is certainly none of these. An op with a syntax error might be meant as any."""
    return op is None or not (op.name in names or op.is_erroneous)


def has_reliable_parent(op: Op) -> bool:
    """Returns false if a syntax error may have put the op in the wrong region, or hidden what its parent is."""
    parent = op.parent
    return parent is None or not (parent.is_erroneous or any(not region.node.is_whole for region in parent.regions))


def has_reliable_ancestors(op: Op) -> bool:
    return all(
        has_reliable_parent(inner) and (inner is op or not inner.is_erroneous) for inner in (op, *op.ancestors())
    ) and all(ancestor.is_readable for ancestor in op.ancestors() if ancestor.dialect == "omp")


def reliable_children(op: Op) -> list[Op] | None:
    """Returns the ops directly inside `op`, or None if it has no region or there is a syntax error among them."""
    is_whole = bool(op.regions) and all(region.node.is_whole for region in op.regions)
    children = op.children
    return children if is_whole and not any(inner.is_erroneous for inner in children) else None


def has_readable_arguments(region: Region) -> bool:
    """Returns false after a syntax error, and if both the op and a label name the arguments, which is an error too."""
    entry = region.blocks[0] if region.blocks else None
    if entry is None or entry.label is None:
        return region.node.is_whole
    return region.node.is_whole and entry.label.layout.failure is None and not entry.has_label_after_arguments
