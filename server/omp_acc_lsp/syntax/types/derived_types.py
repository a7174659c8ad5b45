"""The types that an op does not state, because they follow from one that it does."""

from __future__ import annotations

from collections.abc import Callable

from omp_acc_lsp.syntax.types.model import parse_type


def _comparison_result(compared: str) -> str | None:
    type_ = parse_type(compared)
    return "i1" if type_.is_integer_or_index or type_.is_float or type_.is_opaque_pointer else None


DERIVATIONS: dict[str, Callable[[str], str | None]] = {
    "pointee": lambda pointer: parse_type(pointer).pointee.text or None,
    "element": lambda vector: parse_type(vector).element.text or None,
    "boolean": _comparison_result,
    "fir_ref": "!fir.ref<{}>".format,
    "fir_tdesc": "!fir.tdesc<{}>".format,
    "fir_heap": "!fir.heap<{}>".format,
}
