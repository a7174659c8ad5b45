"""Chooses name hints for the new values that are derived from a value of the input."""

from __future__ import annotations

import re

from omp_acc_lsp.dialects.host.flang_names import variable_name
from omp_acc_lsp.dialects.host.source_names import name_in_signature
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ir.core import Value
from omp_acc_lsp.ir.op_queries import attribute_text

_NUMBERED = re.compile(r"%(?:arg)?[0-9]+")
_PLAIN = re.compile(r"[A-Za-z]\w*", re.ASCII)
_LONGEST_CHAIN = 32  # maps may name each other in a block that nothing reaches


def is_numbered(name: str) -> bool:
    """Returns whether the name is just a number from MLIR's printer, such as `%12` or `%arg0`."""
    return _NUMBERED.fullmatch(name) is not None


def source_name_hint(value: Value) -> str | None:
    """Returns the name of the variable that a numbered value is the address of, if flang has recorded it."""
    if not is_numbered(value.name):
        return None
    for _ in range(_LONGEST_CHAIN):
        entry = entry_of(value)
        outer = entry.operand if entry else value.op and value.op.dialect == "omp" and next(iter(value.op.uses), None)
        if not outer or outer.value is None:
            break
        value = outer.value
    name = _variable(value)
    return name if _PLAIN.fullmatch(name) else None


def name_hint_for(value: Value) -> str:
    return source_name_hint(value) or value.name[1:]


def _variable(value: Value) -> str:
    """Returns the variable's name. Unlike `source_name`, it does not name a loaded value after its address."""
    if value.op is None:
        return name_in_signature(value)
    if symbol := value.op.attributes.get("global_name"):
        return variable_name(symbol.text.removeprefix("@"))
    return attribute_text(value.op, "bindc_name")
