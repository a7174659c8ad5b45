"""The components of a derived type that `fir.coordinate_of` and `hlfir.designate` select."""

from __future__ import annotations

import re

from omp_acc_lsp.ir.core import Op, Value
from omp_acc_lsp.ir.op_queries import attribute_text

_MAX_DEPTH = 32  # the limit also ends a cycle in a broken file
_NAME = re.compile(r"[A-Za-z_][\w$.]*")
_IN_BRACES = re.compile(r'\{ ?"([\w$.]+)" ?\}')


def designated_component(designate: Op) -> str:
    """Returns the component that an `hlfir.designate` selects, or an empty string."""
    written = _IN_BRACES.search(" ".join(designate.node.tokens))
    return attribute_text(designate, "component") or (written[1] if written else "")


def component_path(address: Value | None) -> tuple[Value | None, list[str]]:
    """Given the address of `c%inner%v`, returns the address of `c` and the names `inner` and `v`."""
    path: list[str] = []
    while address and address.op and len(path) < _MAX_DEPTH and (names := _selected(address.op)):
        path, address = names + path, address.op.operands[0]
    return address, path


def is_nested_element(address: Value | None) -> bool:
    """Returns whether two `llvm.getelementptr` ops compute the address. They do not keep the components' names."""
    for _ in range(2):
        if address is None or address.op is None or address.op.name != "llvm.getelementptr":
            return False
        address = next(iter(address.op.operands), None)
    return True


def _selected(op: Op) -> list[str]:
    """Returns no names unless the op selects components only."""
    if op.name != "fir.coordinate_of" or len(op.operands) != 1:
        return []
    if not op.is_generic:
        tokens = op.node.tokens[op.node.layout.name_token + 1 :]
        return list(filter(_NAME.fullmatch, tokens[: tokens.index(":")])) if ":" in tokens else []
    base = op.operands[0]
    record, names = op.context.types.parse(base and base.type).layers[-1], []
    for index in op.items("field_indices"):
        if index.integer is None or not 0 <= index.integer < len(record.member_names):
            return []
        names.append(record.member_names[index.integer])
        record = record.member(index.integer).layers[-1]
    return names
