"""The `omp.declare_target` attribute, and whether a module is compiled for a device."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module

DECLARE_TARGET = "omp.declare_target"


class Mark(NamedTuple):
    device_type: str
    capture_clause: str
    automap: bool

    def spelling(self, registry: Registry) -> str:
        fields = [f"device_type = ({self.device_type})", f"capture_clause = ({self.capture_clause})"]
        if self.automap or registry.has("#omp.declaretarget", "automap"):
            fields.append(f"automap = {'true' if self.automap else 'false'}")
        return f"#omp.declaretarget<{', '.join(fields)}>"


def mark_of(op: Op) -> Mark | None:
    attribute = op.attributes.get(DECLARE_TARGET)
    if attribute is None:
        return None
    given = {item.key: item.text for item in attribute.items}
    return Mark(given.get("device_type", "any"), given.get("capture_clause", "to"), given.get("automap") == "true")


def is_device_module(module: Module) -> bool:
    flag = module.attribute("omp.is_target_device")
    return flag is not None and flag.text == "true"
