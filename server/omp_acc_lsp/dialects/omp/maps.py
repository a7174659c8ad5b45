"""The map type of an `omp.map.info`."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntFlag
from functools import lru_cache

from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.ir.op_queries import type_attribute
from omp_acc_lsp.syntax.attribute import Attribute

# The map types that each construct does not allow.
FORBIDDEN_FLAGS = {
    "omp.target": {"delete"},
    "omp.target_data": {"delete"},
    "omp.target_enter_data": {"from", "delete"},
    "omp.target_exit_data": {"to"},
    "omp.target_update": {"delete", "always", "close", "implicit"},
}
# Since LLVM 21 these groups take only the results of `omp.map.info`, as `map_vars` always does.
MAP_GROUPS = ("has_device_addr_vars", "use_device_addr_vars", "use_device_ptr_vars", "members")
# The flags whose keyword in custom form differs from their name in the enum.
KEYWORDS = {"del": "delete", "priv": "private"}


class MapType(IntFlag):
    """The bits of a map type, as the runtime takes it. Before LLVM 22, `map_type` is an integer with these bits."""

    TO = 0x1
    FROM = 0x2
    ALWAYS = 0x4
    DELETE = 0x8
    PTR_AND_OBJ = 0x10
    TARGET_PARAM = 0x20
    RETURN_PARAM = 0x40
    PRIVATE = 0x80
    LITERAL = 0x100
    IMPLICIT = 0x200
    CLOSE = 0x400
    PRESENT = 0x1000
    OMPX_HOLD = 0x2000
    ATTACH = 0x4000

    @property
    def in_words(self) -> str:
        return " | ".join(str(flag.name).lower() for flag in self) or "alloc"


# That integer has no keyword for these bits.
_WITHOUT_KEYWORD = MapType.PTR_AND_OBJ | MapType.TARGET_PARAM | MapType.ATTACH


def defining_map(use: Use) -> Op | None:
    """Returns the `omp.map.info` that defines an operand, if it is readable."""
    op = use.defining_op
    return op if op and op.name == "omp.map.info" and op.is_readable else None


def with_members(uses: Sequence[Use]) -> list[Op]:
    """Returns the maps that define the operands, each once and followed by its members."""
    found: dict[Op, None] = {}
    waiting = list(reversed(uses))
    while waiting:
        source = defining_map(waiting.pop())
        if source and source not in found:
            found[source] = None
            waiting += reversed(source.group("members"))
    return list(found)


def mapped_type(map_info: Op) -> str | None:
    """Returns the type of the variable that `var_ptr` points to."""
    return type_attribute(map_info, field_name(map_info, "var_type"))


def iterated_item(operand: Use) -> Use | None:
    """Returns what the `omp.iterator` that defines the operand yields, if that is one value."""
    iterator = operand.defining_op
    body = iterator.children if iterator and iterator.name == "omp.iterator" else []
    return body[-1].uses[0] if body and body[-1].name == "omp.yield" and len(body[-1].operands) == 1 else None


def map_flags(map_info: Op) -> frozenset[str]:
    """Returns the flags of a map as their keywords in custom form. `tofrom` gives both `to` and `from`."""
    attribute = map_info.attributes.get("map_type")
    return _flags(attribute) if attribute else frozenset()


@lru_cache(256)
def _flags(attribute: Attribute) -> frozenset[str]:
    if (bits := attribute.integer) is not None:
        return frozenset(str(bit.name).lower() for bit in ~_WITHOUT_KEYWORD if bits & bit.value)
    return frozenset(KEYWORDS.get(case, case) for case in attribute.cases - {"none"})


def map_direction(map_info: Op) -> str:
    """Returns `to`, `from` or `tofrom`, or an empty string if the map moves no data."""
    flags = map_flags(map_info)
    return "".join(flag for flag in ("to", "from") if flag in flags)


def map_type_in_words(map_info: Op) -> str:
    return ", ".join(filter(None, [*sorted(map_flags(map_info) - {"to", "from"}), map_direction(map_info)])) or "none"
