"""The types that an op does not state, because they follow from one that it does."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from omp_acc_lsp.syntax.types.model import parse_type


def _comparison_result(compared: str) -> str | None:
    type_ = parse_type(compared)
    return "i1" if type_.is_integer_or_index or type_.is_float or type_.is_opaque_pointer else None


def _member(container: str, position: Sequence[int]) -> str | None:
    type_ = parse_type(container)
    for index in position:
        type_ = type_.element if type_.is_array else type_.member(index)
    return type_.text or None


def _with_length(character: str, lengths: Sequence[int]) -> str | None:
    type_ = parse_type(character)
    if type_.name != "!fir.char" or not type_.parameters or len(lengths) != 1:
        return None
    return f"!fir.char<{type_.parameters[0]}{f',{lengths[0]}' * (lengths[0] != 1)}>"


# These also depend on the numbers in an attribute, which is named first.
NUMBERED_DERIVATIONS = {"member": ("position", _member), "with_length": ("size", _with_length)}
DERIVATIONS: dict[str, Callable[[str], str | None]] = {
    "pointee": lambda pointer: parse_type(pointer).pointee.text or None,
    "element": lambda vector: parse_type(vector).element.text or None,
    "boolean": _comparison_result,
    "with_flag": "!llvm.struct<({}, i1)>".format,
    "fir_ref": "!fir.ref<{}>".format,
    "fir_tdesc": "!fir.tdesc<{}>".format,
    "fir_heap": "!fir.heap<{}>".format,
}
