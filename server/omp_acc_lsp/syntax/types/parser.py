"""Parses the outermost level of a type. The types inside it stay text until somebody asks for them.

The parser never recurses and never fails. It returns what it can make of a malformed type, and `validation.py` decides
whether that is right.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.syntax.tokens import QUOTED, integer_value, unquoted, without_trivia

FUNCTION = "->"  # the name of a builtin function type
FIR_POINTERS = ("!fir.ref", "!fir.ptr", "!fir.heap", "!fir.llvm_ptr")
FIR_BOXES = ("!fir.box", "!fir.class")
LLVM_WITHOUT_BODY = ("ptr", "void", "token", "label", "metadata", "ppc_fp128", "x86_amx")

_KNOWN_DIALECTS = ("!llvm.", "!fir.", "!hlfir.", "!omp.", "!acc.")
_WRAPPERS = (*FIR_POINTERS, *FIR_BOXES, "!fir.boxproc", "!fir.tdesc", "complex", "!omp.iterated", "!acc.private_type")
_DIMENSION = re.compile(r"\s*(-?[0-9]+|[?*]|\[\s*[0-9]+\s*\])\s*x")
# The shaped types, each with the pattern of one dimension.
_SHAPED = {
    **dict.fromkeys(("memref", "tensor", "vector", "!llvm.array", "!hlfir.expr"), _DIMENSION),
    "!fir.array": re.compile(r"\s*((?:[0-9]+|\?)(?=\s*x)|\*(?=\s*:))\s*."),
    "!fir.vector": re.compile(r"\s*([0-9]+)\s*:"),
}
# For these types, a last parameter with this value at this position is the same as none.
_DEFAULTS = {"!llvm.ptr": (0, "0"), "memref": (0, "0"), "!fir.char": (1, "1")}

_NAME_AND_BODY = re.compile(r"(!?[\w.$-]+)\s*(?:<(.*)>)?", re.DOTALL)
_BARE_LLVM_TYPE = re.compile(rf"(?:{'|'.join(LLVM_WITHOUT_BODY)}|struct|array|func|vec|target|byte)\b")
_STRUCT = re.compile(rf"(?:({QUOTED})\s*(?:,\s*(?=\S)|$))?(?:(opaque)|(packed)?\s*\((.*)\))?", re.DOTALL)
_RECORD = re.compile(r"([^\s(<{]+)\s*(?:\(([^()]*)\))?\s*(<)?\s*(?:\{(.*)\})?\s*>?", re.DOTALL)
# Passing over a simple type at once saves most of the steps in a large record.
_SIMPLE_ANGLES = r'<[^][<>(){}"-]*+(?:' * 3 + r'<[^][<>(){}"-]*+>' + ")?>" * 3
_PUNCTUATION = re.compile(rf"{QUOTED}|->|{_SIMPLE_ANGLES}|[<>(){{}}\[\],]")
_IS_INTEGER = re.compile(r"0x[0-9A-Fa-f]{1,16}|[0-9]{1,20}").fullmatch
_IS_TWO_NUMBERS = re.compile(r"[0-9]+\s+[0-9]+").fullmatch
_LEADING_ZEROS = re.compile(r"([su]?i|\[|)0+(?=[0-9])")


class TypeSyntax(NamedTuple):
    """One level of a type. Each field but the texts is normalized, so `i032` has the name `i32`."""

    text: str = ""
    # `i32`, `memref`, `!fir.ref` or `FUNCTION`. It is empty for an undefined alias and for what is no type at all.
    name: str = ""
    # The pointee, the element, the members, or a function's arguments.
    inner_texts: tuple[str, ...] = ()
    # Each is a number, `?`, `*` for an unknown rank, or a scalable size such as `[4]`.
    dimensions: tuple[str, ...] = ()
    # All else that the body has: a kind, a length, an address space, a layout, `volatile`, `packed` or `...`.
    parameters: tuple[str, ...] = ()
    identifier: str | None = None  # the name of a FIR record or of an identified LLVM struct
    member_names: tuple[str, ...] = ()  # only a FIR record has them
    result_texts: tuple[str, ...] = ()  # only a function has them


def is_known_name(name: str) -> bool:
    """Returns whether a type of this name is builtin, or belongs to a dialect whose types we parse."""
    return name.startswith(_KNOWN_DIALECTS) or name[:1] not in ("", "!")


def parse_outermost(text: str) -> TypeSyntax:
    text = without_trivia(text) if "//" in text else text.strip()
    if text.startswith("("):
        return _function(text)
    match = _NAME_AND_BODY.fullmatch(text)
    if match and match[1][0] == "!" and "." not in match[1]:
        # `!llvm<ptr>` is another way to write `!llvm.ptr`. Without a body, the name is that of an alias.
        match = _NAME_AND_BODY.fullmatch(f"{match[1]}.{match[2].strip()}") if match[2] else None
    if match is None:
        return TypeSyntax(text)
    type_, body = TypeSyntax(text, _without_leading_zeros(match[1])), match[2]
    if body is None:
        return type_
    if not is_known_name(type_.name):
        return type_._replace(parameters=(without_trivia(body),))
    return _with_body(type_, body.strip())


def _with_body(type_: TypeSyntax, body: str) -> TypeSyntax:
    name = type_.name
    if name in _SHAPED or name in _WRAPPERS:
        return _with_element(type_, body)
    if name in ("tuple", "!omp.affinity_entry_ty"):
        return type_._replace(inner_texts=_list(body))
    if name == "!llvm.struct" and body and (struct := _STRUCT.fullmatch(body)):
        identifier, opaque, packed, members = struct.groups("")
        return type_._replace(
            inner_texts=tuple(map(_qualified, _list(members))),
            parameters=tuple(filter(None, (opaque, packed))),
            identifier=unquoted(identifier) if identifier else None,
        )
    if name == "!fir.type" and (record := _RECORD.fullmatch(body)):
        identifier, lengths, packed, members = record.groups("")
        pairs = [member.partition(":") for member in _list(members)]
        return type_._replace(
            inner_texts=tuple(pair[2].strip() for pair in pairs),
            parameters=(*map(without_trivia, _list(lengths)), *["packed"] * bool(packed)),
            identifier=identifier,
            member_names=tuple(pair[0].strip() for pair in pairs),
        )
    if name == "!llvm.func" and body.endswith(")") and (start := _outermost(body, "(")):
        result, arguments = body[: start[-1]].strip(), _list(body[start[-1] + 1 : -1])
        return type_._replace(
            inner_texts=tuple(_qualified(argument) for argument in arguments if argument != "..."),
            parameters=("...",) if "..." in arguments else (),
            result_texts=() if _qualified(result) == "!llvm.void" else (_qualified(result),),
        )
    return type_._replace(parameters=_parameters(name, _list(body) or ("",)))


def _with_element(type_: TypeSyntax, body: str) -> TypeSyntax:
    name, dimensions, position = type_.name, [], 0
    while name in _SHAPED and (dimension := _SHAPED[name].match(body, position)):
        dimensions.append(_without_leading_zeros(without_trivia(dimension[1])))
        position = dimension.end()
    element, *rest = _list(body[position:]) or ("",)
    if name == "!hlfir.expr" and element.endswith("?"):  # it is polymorphic
        element, rest = element[:-1], ["?"]
    inner_texts = (_qualified(element) if name == "!llvm.array" else element,)
    return TypeSyntax(type_.text, name, inner_texts, tuple(dimensions), _parameters(name, tuple(rest)))


def _without_leading_zeros(text: str) -> str:
    zeros = _LEADING_ZEROS.match(text)
    return zeros[1] + text[zeros.end() :] if zeros else text


def _function(text: str) -> TypeSyntax:
    arrow = next(iter(_outermost(text, "->")), 0)
    arguments, results = text[:arrow].rstrip(), text[arrow + 2 :].strip()
    if not arguments.endswith(")") or not results or results.startswith("(") != results.endswith(")"):
        return TypeSyntax(text)
    listed = results[1:-1] if results.startswith("(") else results
    return TypeSyntax(text, FUNCTION, _list(arguments[1:-1]), result_texts=_list(listed))


def _parameters(name: str, items: tuple[str, ...]) -> tuple[str, ...]:
    found = tuple(map(_parameter, items))
    return found[:-1] if found and _DEFAULTS.get(name) == (len(found) - 1, found[-1]) else found


def _parameter(item: str) -> str:
    if _IS_INTEGER(item):
        return str(integer_value(item))
    return item if _IS_TWO_NUMBERS(item) else without_trivia(item)  # `1 2` must not become `12`


def _qualified(text: str) -> str:
    """Restores the `!llvm.` that a type may drop inside another type of that dialect."""
    return f"!llvm.{text}" if _BARE_LLVM_TYPE.match(text) else text


def _list(text: str) -> tuple[str, ...]:
    """Splits at the commas that no bracket encloses."""
    if "," not in text:
        return (text.strip(),) if text.strip() else ()
    commas = _outermost(text, ",")
    return tuple(text[start + 1 : end].strip() for start, end in zip([-1, *commas], [*commas, None], strict=True))


def _outermost(text: str, wanted: str) -> list[int]:
    """Returns the offsets at which the punctuation `wanted` appears outside all brackets and strings."""
    offsets, depth = [], 0
    for match in _PUNCTUATION.finditer(text):
        mark = match[0]
        if not depth and mark == wanted:
            offsets.append(match.start())
        depth += (mark in "<({[") - (mark in ">)}]")  # a string or a whole `<...>` is in neither
    return offsets
