"""What to call the things that are made for a value of the input."""

from __future__ import annotations

import re

from omp_acc_lsp.model.clauses import entry_of
from omp_acc_lsp.model.ir import Value

_NUMBERED = re.compile(r"%(?:arg)?[0-9]+")
_IN_GLOBAL = re.compile(r"@_Q\w*EC?([a-z]\w*)", re.ASCII)
_IN_PARAMETER = re.compile(r'\bfir\.bindc_name\s*=\s*"(\w+)"')
_PLAIN = re.compile(r"[A-Za-z]\w*", re.ASCII)
_LONGEST_CHAIN = 32  # maps may name each other in a block that nothing reaches


def is_numbered(name: str) -> bool:
    """As by MLIR's printer, so that it tells nothing."""
    return _NUMBERED.fullmatch(name) is not None


def source_stem(value: Value) -> str | None:
    """For a numbered value, the name of the variable that it is the address of, if flang has recorded it."""
    if not is_numbered(value.name):
        return None
    for _ in range(_LONGEST_CHAIN):
        entry = entry_of(value)
        outer = entry.operand if entry else value.op and value.op.dialect == "omp" and next(iter(value.op.uses), None)
        if not outer or outer.value is None:
            break
        value = outer.value
    name = _variable(value)
    return name if name and _PLAIN.fullmatch(name) else None


def stem_for(value: Value) -> str:
    return source_stem(value) or value.name[1:]


def _variable(value: Value) -> str | None:
    if value.op is None:
        found = _IN_PARAMETER.search(_parameter_attributes(value))
    elif symbol := value.op.attributes.get("global_name"):
        found = _IN_GLOBAL.fullmatch(symbol.text)
    else:
        stated = value.op.attributes.get("bindc_name")
        return stated.text if stated else None
    return found[1] if found else None


def _parameter_attributes(argument: Value) -> str:
    """Where the custom form has them: after the name, a colon and the type."""
    node = argument.owner.node
    return "".join(node.tokens[argument.token + 3 : argument.token + 4]) if argument.node is node else ""
