"""The map type of an `omp.map.info`."""

from __future__ import annotations

from omp_acc_lsp.model.ir import Op

# Where custom form spells a flag otherwise than the enum does.
_KEYWORDS = {"del": "delete", "priv": "private"}


def map_flags(map_info: Op) -> frozenset[str]:
    """By their keywords in custom form. `tofrom` is `to` and `from`."""
    attribute = map_info.attributes.get("map_type")
    return frozenset(_KEYWORDS.get(case, case) for case in attribute.cases - {"none"}) if attribute else frozenset()


def map_type_in_words(map_info: Op) -> str:
    flags = map_flags(map_info)
    direction = "".join(flag for flag in ("to", "from") if flag in flags)
    return ", ".join(filter(None, [*sorted(flags - {"to", "from"}), direction])) or "none"
