"""Writes the function that the offload runtime calls for a mapper."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.omp.maps import MapType
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.lowering.llvm_text import Body, string_global
from omp_acc_lsp.lowering.mappers.components import Component, Components, name_hint_of
from omp_acc_lsp.lowering.mappers.entries import DESCRIPTIONS, Entry, function_of
from omp_acc_lsp.lowering.runtime import (
    MAPPER_NUM_COMPONENTS,
    MAPPER_PARAMETERS,
    MEMBER_OF_SHIFT,
    PTR,
    PUSH_MAPPER_COMPONENT,
)
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.inlining import RegionCopy

_PARAMETERS = ("handle", "base", "begin", "size", "type", "name")
_MOTION = MapType.TO | MapType.FROM


class MapperFunction:
    """Builds the function of one mapper.

    `name_symbol` gives the global that holds an entry's name for the runtime's messages. `construct` names the op that
    first needs the function, if that is known. Since release 22, LLVM applies that op's rules to it.
    """

    def __init__(
        self,
        mapper: Op,
        entries: Sequence[Entry],
        names: FreshNames,
        name_symbol: Callable[[str], str],
        construct: str = "",
    ) -> None:
        self._mapper = mapper
        self._registry = mapper.context.registry
        self._construct = "" if self._registry.holds(Translates.MAPPERS_IGNORE_THEIR_USER) else construct
        self._name_symbol = name_symbol
        self._element_type = mapper.attributes["type"].text
        self._body = Body(names)
        self._parameters = list(map(names.value, _PARAMETERS))
        self._handle, self._base, self._begin, self._size, self._type, self._name = self._parameters
        self._write(entries)

    @property
    def lines(self) -> list[str]:
        parameters = ", ".join(map(": ".join, zip(self._parameters, MAPPER_PARAMETERS, strict=True)))
        return [
            f"llvm.func internal {function_of(self._mapper).symbol}({parameters}) {{",
            *self._body.region_lines,
            "}",
        ]

    def _write(self, entries: Sequence[Entry]) -> None:
        body = self._body
        allocate, check, loop, after, delete, done = map(
            body.names.block, ("allocate_section", "check_empty", "each_element", "after", "delete_section", "done")
        )
        element_size = body.size_of("element", self._element_type)
        count = body.arithmetic("count", "udiv", self._size, element_size)
        end = body.element("end", self._begin, [count], self._element_type)
        is_array = body.compare("is_array", "sgt", count, body.constant(1))
        body.comment("A section is allocated as a whole before its elements, or deleted as a whole after them.")
        section = self._section(count, element_size)
        deletes = self._has("deletes", MapType.DELETE)
        body.add(f"llvm.cond_br {self._allocates(is_array, deletes)}, {allocate}, {check}")

        body.label(allocate)
        body.call(PUSH_MAPPER_COMPONENT, section)
        body.add(f"llvm.br {check}")

        body.label(check)
        body.comment("Map-type decay: an entry keeps `to` and `from` only as far as the caller's type has them.")
        decay = body.arithmetic("decay", "or", self._type, self._all_but_motion())
        is_empty = body.compare("is_empty", "eq", self._begin, end, PTR)
        body.add(f"llvm.cond_br {is_empty}, {done}, {loop}({self._begin} : {PTR})")

        element = body.names.value("element")
        body.label(loop, (element, PTR))
        self._map_element(element, entries, decay)
        following = body.element("next", element, ["1"], self._element_type)
        is_last = body.compare("is_last", "eq", following, end, PTR)
        body.add(f"llvm.cond_br {is_last}, {after}, {loop}({following} : {PTR})")

        body.label(after)
        body.add(f"llvm.cond_br {body.arithmetic('deletes_section', 'and', is_array, deletes, 'i1')}, {delete}, {done}")
        body.label(delete)
        body.call(PUSH_MAPPER_COMPONENT, section)
        body.add(f"llvm.br {done}")
        body.label(done)
        body.add("llvm.return")

    # ---- The section as a whole

    def _section(self, count: str, element_size: str) -> list[str]:
        body = self._body
        size = body.arithmetic("section.bytes", "mul", count, element_size)
        unmoved = body.arithmetic("section.unmoved", "and", self._type, self._all_but_motion())
        type_ = body.arithmetic("section.type", "or", unmoved, self._flags(MapType.IMPLICIT))
        return [self._handle, self._base, self._begin, size, type_, self._name]

    def _allocates(self, is_array: str, deletes: str) -> str:
        """Returns an `i1` that says whether to allocate the section. One element counts if a pointer is attached."""
        body = self._body
        is_apart = body.compare("is_apart", "ne", self._base, self._begin, PTR)
        is_pointee = body.arithmetic("is_pointee", "and", is_apart, self._has("attaches", MapType.PTR_AND_OBJ), "i1")
        is_section = body.arithmetic("is_section", "or", is_array, is_pointee, "i1")
        keeps = body.arithmetic("keeps", "xor", deletes, body.invariant("true", "llvm.mlir.constant(true) : i1"), "i1")
        return body.arithmetic("allocates_section", "and", is_section, keeps, "i1")

    # ---- One element

    def _map_element(self, element: str, entries: Sequence[Entry], decay: str) -> None:
        body, region = self._body, self._mapper.regions[0]
        copy = RegionCopy(region, [element], body.names, "element")
        ops = [op for op in region.blocks[0].ops if op.name not in DESCRIPTIONS]
        # Without restoring the stack after each element, a long array would overflow it.
        allocates = any(op.name == "llvm.alloca" for op in ops)
        stack = body.value("stack", f"llvm.intr.stacksave : {PTR}") if allocates else None
        for op in ops:
            body.add(*copy.lines(op.node))
        body.comment(f"The bits from {MEMBER_OF_SHIFT} on, member-of, count on from the components pushed so far.")
        earlier = body.call(MAPPER_NUM_COMPONENTS, [self._handle], "earlier")
        shifted = body.arithmetic("member_of", "shl", earlier, body.constant(MEMBER_OF_SHIFT))
        components = Components(body, lambda use: copy.renamed(use.spelling), self._registry, self._construct)
        for component in components.of(entries):
            self._push(component, shifted, decay)
        if stack:
            body.add(f"llvm.intr.stackrestore {stack} : {PTR}")

    def _push(self, component: Component, member_of: str, decay: str) -> None:
        body, entry, name_hint = self._body, component.entry, name_hint_of(component.entry)
        body.comment(component.in_words)
        type_ = body.arithmetic(
            f"{name_hint}.type", "add", self._flags(component.flags, component.member_of), member_of
        )
        if component.flags & _MOTION:
            type_ = body.arithmetic(f"{name_hint}.decayed", "and", type_, decay)
        name = body.address_of(f"{name_hint}.name", self._name_symbol(entry.name))
        callee = function_of(component.mapper) if component.mapper else PUSH_MAPPER_COMPONENT
        body.call(callee, [self._handle, component.base, component.begin, component.size, type_, name])

    # ---- Map types

    def _flags(self, flags: MapType, member_of: int = 0) -> str:
        name_hint = flags.in_words.replace(" | ", "_") + (f".member_of_{member_of}" if member_of else "")
        return self._body.constant(int(flags) | member_of << MEMBER_OF_SHIFT, f"map.{name_hint}")

    def _all_but_motion(self) -> str:
        return self._body.constant(~int(_MOTION), "map.all_but_to_from")

    def _has(self, name_hint: str, flag: MapType) -> str:
        bit = self._body.arithmetic(f"{name_hint}.bit", "and", self._type, self._flags(flag))
        return self._body.compare(name_hint, "ne", bit, self._body.constant(0))


def name_global(symbol: str, name: str) -> str:
    """Returns the global that describes a map in the runtime's messages: its name, file, line and column."""
    return string_global(symbol, f";{name or 'unknown'};unknown;0;0;;")
