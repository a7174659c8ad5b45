"""Explains a FIR or HLFIR type in Fortran's terms. It says only what the type proves."""

from __future__ import annotations

from omp_acc_lsp.dialects.host.flang_names import decode
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.syntax.types.model import Type
from omp_acc_lsp.syntax.types.parser import FUNCTION

_REAL_KINDS = {"f16": 2, "bf16": 3, "f32": 4, "f64": 8, "f80": 10, "f128": 16}
_BUILTIN = {
    **{f"i{8 * kind}": f"integer({kind})" for kind in (1, 2, 4, 8, 16)},
    **{f"ui{8 * kind}": f"unsigned({kind})" for kind in (1, 2, 4, 8, 16)},
    **{name: f"real({kind})" for name, kind in _REAL_KINDS.items()},
}
# The parameter of each of these is a kind.
_WITH_KIND = {
    "!fir.int": "integer",
    "!fir.unsigned": "unsigned",
    "!fir.logical": "logical",
    "!fir.real": "real",
    "!fir.complex": "complex",
}
_ADDRESSES = {
    "!fir.ref": "the address of {}",
    "!fir.llvm_ptr": "the address of {}",
    "!fir.heap": "the address of {} on the heap",
    "!fir.ptr": "the address of {}, as a pointer holds it",
}
_ATTRIBUTES = {"!fir.heap": "allocatable", "!fir.ptr": "pointer"}
# These are no Fortran data. The type's parameter, if it has one, is put in the braces.
_OTHERS = {
    "!fir.shape": "the extents of a rank-{} array",
    "!fir.shapeshift": "the lower bounds and extents of a rank-{} array",
    "!fir.shift": "the lower bounds of a rank-{} array",
    "!fir.slice": "a section of a rank-{} array, as a `lower:upper:stride` for each dimension",
    "!fir.boxchar": "the address and the length of a `character(kind={})` string",
    "!fir.dscope": "one invocation of a procedure, which its dummy arguments belong to",
    "!fir.field": "the choice of a component of a derived type",
    "!fir.len": "the choice of a length parameter of a derived type",
}
_ASSUMED_SIZE = ". Its last extent is computed at run time, or it is assumed-size"
_MAX_RANK = 15
_MAX_ADDRESSES = 4
_MAX_COMPONENTS = 20


def in_fortran(type_: Type) -> str:
    """Returns a sentence about a FIR or HLFIR type. It is empty for any other, and for one with no Fortran meaning."""
    phrase = _phrase(type_) if type_.dialect in ("fir", "hlfir") else ""
    return phrase and f"In Fortran: {phrase}."


def derived_type(type_: Type) -> str:
    """Says where the derived type inside `type_` is defined, and lists its components."""
    record = (type_.element if type_.name == "!hlfir.expr" else type_).layers[-1]
    if record.name != "!fir.type" or record.identifier is None:
        return ""
    name = decode(record.identifier)
    rows = [
        (md.code(component), _phrase(member, is_component=True) or md.code(member.text))
        for component, member in zip(record.member_names[:_MAX_COMPONENTS], record.members, strict=False)
    ]
    rows += [("…", "")] * (len(record.member_names) > _MAX_COMPONENTS)
    return md.paragraphs(
        f"It is the {name.in_words(md.code)}." if name and name.scopes else "",
        md.table(("Component", "Is"), rows) if rows else "",
    )


def _phrase(type_: Type, depth: int = 0, *, is_component: bool = False) -> str:
    name, element = type_.name, type_.element
    volatile = ["volatile"] * type_.is_volatile
    if name in _OTHERS:
        number = "".join(type_.parameters)
        return _OTHERS[name].format(number) if number.isdecimal() == ("{}" in _OTHERS[name]) else ""
    if name == "!fir.boxproc":
        return "a procedure pointer" if is_component else _procedure(element)
    if name == "!fir.tdesc":
        return (spec := _type_spec(element)) and f"the runtime's description of {md.code(spec)}"
    if name == "!hlfir.expr":
        value = _data(element, type_.dimensions, [], is_polymorphic="?" in type_.parameters)
        return value and f"the value of an expression, which is {value}"
    if type_.is_box:
        return _described(type_, volatile, is_component=is_component)
    if type_.is_fir_pointer:
        if element.name == "!fir.boxproc":
            return "the address of a procedure pointer"
        if element.name == "none":
            return "an address with no type, as for a `type(*)` argument or `null()`"
        inner = _stored(element, volatile) or (_phrase(element, depth + 1) if depth < _MAX_ADDRESSES else "")
        may_be_assumed_size = name == "!fir.ref" and element.dimensions[-1:] == ("?",)
        return inner and _ADDRESSES[name].format(inner) + _ASSUMED_SIZE * may_be_assumed_size
    return _stored(type_, [])


def _described(box: Type, adjectives: list[str], *, is_component: bool) -> str:
    """Describes a `!fir.box` or a `!fir.class`."""
    attribute = _ATTRIBUTES.get(box.element.name, "")
    data = box.element.element if box.element.is_fir_pointer else box.element
    is_polymorphic = box.name == "!fir.class"
    if data.name == "none" and not (is_polymorphic or attribute):
        return "a descriptor whose type and rank are not stated, as for a `type(*)` argument or a call of the runtime"
    entity = _stored(data, [*adjectives, attribute], is_polymorphic=is_polymorphic)
    if not entity or is_component:
        return entity
    is_open = not attribute and set(data.dimensions) == {"?"}
    return f"the descriptor of {entity}" + ", such as an assumed-shape argument or a section" * is_open


def _stored(type_: Type, adjectives: list[str], *, is_polymorphic: bool = False) -> str:
    element, extents = (type_.element, type_.dimensions) if type_.name == "!fir.array" else (type_, ())
    return _data(element, extents, adjectives, is_polymorphic=is_polymorphic)


def _data(element: Type, extents: tuple[str, ...], adjectives: list[str], *, is_polymorphic: bool) -> str:
    """Describes a scalar or an array, as in `an allocatable rank-1 real(4) array`."""
    spec = _type_spec(element, is_polymorphic=is_polymorphic)
    if not spec or len(extents) > _MAX_RANK:
        return ""
    rank = "assumed-rank" if "*" in extents else f"rank-{len(extents)}" if extents else ""
    words = ["polymorphic" * is_polymorphic, *adjectives, rank, md.code(spec), "array" if extents else "scalar"]
    text = " ".join(filter(None, words))
    if any(map(str.isdecimal, extents)):
        text += f" of shape {md.code(f'[{_listed(extents)}]')}"
    if element.name == "!fir.char" and "?" in element.parameters:
        text += " whose length is known at run time"
    return f"{'an' if text.lstrip('`')[0] in 'aeiou' else 'a'} {text}"


def _listed(items: tuple[str, ...]) -> str:
    return ", ".join(items)


def _type_spec(type_: Type, *, is_polymorphic: bool = False) -> str:
    """Returns a type as a declaration spells it, such as `real(8)` or `class(shape)`."""
    name, parameters, keyword = type_.name, type_.parameters, "class" if is_polymorphic else "type"
    if name == "none":
        return f"{keyword}(*)"
    if name == "!fir.type" and type_.identifier:
        decoded = decode(type_.identifier)
        return f"{keyword}({decoded.name if decoded and decoded.name else type_.identifier})"
    if name == "complex" and type_.element.name in _REAL_KINDS:
        return f"complex({_REAL_KINDS[type_.element.name]})"
    if name in _WITH_KIND and len(parameters) == 1:
        return f"{_WITH_KIND[name]}({parameters[0]})"
    if name == "!fir.char" and parameters:
        kind, length = (*parameters, "1")[:2]
        stated = (*[f"len={length}"] * (length != "?"), *[f"kind={kind}"] * (kind != "1"))
        return f"character({_listed(stated)})" if stated else "character"
    return _BUILTIN.get(name, "")


def _procedure(signature: Type) -> str:
    # Flang writes `() -> ()` for any dummy procedure, so the lack of a result does not prove a subroutine.
    results = signature.results if signature.name == FUNCTION else ()
    result = _stored(results[0], []) if len(results) == 1 else ""
    return f"a function that returns {result}" if result else "a procedure"
