"""Writes the arrays that pass a construct's maps to the runtime."""

from __future__ import annotations

from omp_acc_lsp.dialects.omp.maps import MapType
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.mappers.components import Component, Components, name_hint_of
from omp_acc_lsp.lowering.runtime import I64, PTR
from omp_acc_lsp.lowering.to_runtime.code import Code
from omp_acc_lsp.lowering.to_runtime.offload import symbols
from omp_acc_lsp.lowering.to_runtime.offload.maps import maps_of
from omp_acc_lsp.lowering.to_runtime.offload.scheduling import Action

_VARYING = {"bases": PTR, "begins": PTR, "sizes": I64}


class Arrays:
    """Fills the arrays at the position of the construct, in memory that lasts until `action` is over."""

    def __init__(self, op: Op, action: Action) -> None:
        code = action.creator
        self._op, self._action = op, action
        entries = maps_of(op, code.output.module)
        for entry in (each for outer in entries for each in outer.with_members):
            if entry.device_global:
                symbols.add_reference(code.output, entry.device_global)
        if entries:
            code.comment(f"{op.name}: find the base, the first byte and the size of each component of its maps")
        self.components = list(Components(code, code.use, op.context.registry, op.name).of(entries))
        self._arrays = {
            name: action.allocate(f"offload.{name}", f"!llvm.array<{len(self.components)} x {type_}>")
            for name, type_ in _VARYING.items()
            if self.components
        }
        for index, component in enumerate(self.components):
            self._store(code, index, component)

    def arguments(self, without: MapType | None = None) -> list[str]:
        """Returns the runtime's arguments: the count, and the bases, first bytes, sizes, types, names and mappers."""
        code, output, components = self._action.code, self._action.code.output, self.components
        if not components:
            return [code.integer(0), *[code.null()] * 6]
        types = [component.map_type & ~int(without or 0) for component in components]
        names = [symbols.map_name(output, component.entry.name) for component in components]
        mappers = [symbols.mapper_function(output, c.mapper, self._op) if c.mapper else None for c in components]
        tables = {
            "types": symbols.type_table(output, "offload.types", types),
            "names": symbols.address_table(output, "offload.names", names),
            "mappers": symbols.address_table(output, "offload.mappers", mappers) if any(mappers) else None,
        }
        return [
            code.integer(len(components)),
            *(self._action.take(array, PTR) for array in self._arrays.values()),
            *(code.address_of(f"offload.{name}", table) if table else code.null() for name, table in tables.items()),
        ]

    def returned(self, index: int) -> str:
        """Loads the device address that the runtime wrote over the base of a `return_param` component."""
        code, name_hint = self._action.creator, f"{name_hint_of(self.components[index].entry)}.device"
        return code.load(name_hint, code.element(f"{name_hint}.slot", self._arrays["bases"], [str(index)], PTR), PTR)

    def _store(self, code: Code, index: int, component: Component) -> None:
        mapper = f", through {component.entry.op.attributes['mapper_id'].text}" if component.mapper else ""
        code.comment(f"component {index + 1}, {component.in_words} (0x{component.map_type:X}){mapper}")
        values = (component.base, component.begin, component.size)
        for (name, type_), value in zip(_VARYING.items(), values, strict=True):
            code.store(value, code.element(f"{name}.{index + 1}", self._arrays[name], [str(index)], type_), type_)
