"""Decodes the names that flang makes unique, such as `_QMkernelsFsolveEx`.

Fortran's names are in lower case there, so each capital starts a new part.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import type_attribute

MAIN_PROGRAM = "_QQmain"

_NAME = r"[a-z_$][a-z0-9_$]*"
SCOPES = rf"(?:M{_NAME}(?:S{_NAME})*)?(?:F(?:{_NAME})?)*(?:B[0-9]+)?"
_UNIQUED = re.compile(rf"_Q({SCOPES})(EC|[EPTNC])({_NAME})?((?:KN?[0-9]+)*)([.X][\w.$-]*)?")
_SCOPE = re.compile(r"([MSFB])([^A-Z]*)")
_PRIVATIZER = re.compile(rf"(_Q{SCOPES}E{_NAME})_(?:first)?private_.+")
_DECLARE_HELPER = re.compile(r"(_Q.+)_acc_(ctor|dtor|declare_(?:pre|post)_(?:de)?alloc)")
_LITERAL = re.compile(r"_QQcl([24]?)[.X](\w*)")
_CONSTANT = re.compile(r"_QQro[.X]((?:[0-9]+x)*)(?:([irzl])([0-9]+)|.*?)[.X].+")
_MAX_LENGTH = 1000

_NOUNS = {
    "E": "variable",
    "EC": "constant",
    "P": "procedure",
    "T": "derived type",
    "N": "namelist group",
    "C": "common block",
}
_INTRINSIC_TYPES = {"i": "integer", "r": "real", "z": "complex", "l": "logical"}
# The tables that describe derived types to the runtime are variables named `.dt.point` and the like.
_RUNTIME_TABLES = {
    "b": "bounds of",
    "c": "component table of",
    "di": "default initializer of",
    "dt": "type descriptor of",
    "kp": "kind parameters of",
    "lpk": "length parameter kinds of",
    "n": "text of the name",
    "p": "procedure pointer table of",
    "s": "special bindings of",
    "v": "binding table of",
}
_DECLARE_HELPERS = {
    "ctor": "device constructor of",
    "dtor": "device destructor of",
    "declare_pre_alloc": "device action before allocating",
    "declare_post_alloc": "device action after allocating",
    "declare_pre_dealloc": "device action before deallocating",
    "declare_post_dealloc": "device action after deallocating",
}


class Scope(NamedTuple):
    kind: str  # module, submodule, procedure, program or block
    name: str  # a block has its number, and the main program none


class FlangName(NamedTuple):
    noun: str  # the kind of entity, worded so that the name can follow
    name: str = ""  # as in the source, with a type's kind parameters
    scopes: tuple[Scope, ...] = ()  # the outermost first
    is_generated: bool = False  # if true, `name` is that of the entity that it was generated for, or empty

    def in_words(self, quote: Callable[[str], str] = str) -> str:
        return " ".join(filter(None, (self.noun, self.name and quote(self.name), self.scopes_in_words(quote))))

    def scopes_in_words(self, quote: Callable[[str], str] = str) -> str:
        """Describes the scopes, as in `in solve of module kernels`."""
        words = []
        for kind, name in reversed(self.scopes):
            if kind in ("module", "submodule"):
                words.append(f"of {kind} {quote(name)}")
            else:
                place = {"program": "the main program", "block": f"block {name}"}.get(kind) or quote(name)
                words.append(f"{'of' if words else 'in'} {place}")
        return " ".join(words)


def decode(name: str) -> FlangName | None:
    if not name.startswith("_Q") or len(name) > _MAX_LENGTH:
        return None
    if name.startswith("_QQ"):
        return _generated(name)
    if (helper := _DECLARE_HELPER.fullmatch(name)) and (variable := decode(helper[1])):
        return variable._replace(noun=_DECLARE_HELPERS[helper[2]], is_generated=True)
    match = _UNIQUED.fullmatch(name)
    if match is None:
        return None
    prefix, tag, own, kinds, suffix = match.groups("")
    scopes, parts = _scopes(prefix), [part for part in re.split("[.X]", suffix) if part]
    if not own:
        if tag == "E" and len(parts) > 1 and parts[0] in _RUNTIME_TABLES:
            subject = "%".join(part for part in parts[1:] if not part.lstrip("-").isdigit())
            return FlangName(_RUNTIME_TABLES[parts[0]], subject, scopes, is_generated=True)
        return FlangName("blank common block") if name == "_QC" else None
    if kinds:
        own += f"({', '.join(kinds.replace('N', '-').split('K')[1:])})"
    if suffix:
        return FlangName(f"generated for {_NOUNS[tag]}", own, scopes, is_generated=True)
    is_internal = tag == "P" and bool(scopes) and scopes[-1].kind in ("procedure", "program")
    return FlangName("internal procedure" if is_internal else _NOUNS[tag], own, scopes)


def variable_name(name: str) -> str:
    """Returns the name in the source, if `name` is the uniqued name of a variable or a named constant."""
    decoded = decode(name)
    return decoded.name if decoded and decoded.noun in (_NOUNS["E"], _NOUNS["EC"]) else ""


def privatized_variable(symbol: str) -> FlangName | None:
    """Returns the variable that a privatizer such as `_QFsolveEx_private_f32` is named after."""
    match = _PRIVATIZER.fullmatch(symbol[:_MAX_LENGTH])
    return decode(match[1]) if match else None


def declared_by(declaration: Op) -> FlangName | None:
    """Decodes the symbol that an op declares. Some names can be decoded only if the kind of op is known."""
    name = symbols.declared_name(declaration) or ""
    if declaration.name == "omp.private":
        variable = privatized_variable(name)
        return variable and variable._replace(noun="privatizer of")
    if declaration.name == "omp.declare_mapper":
        return _mapper(name, declaration)
    if declaration.name in symbols.GLOBAL.declared_by and name.endswith("_") and _has_common_linkage(declaration):
        return FlangName("blank common block") if name == "__BLNK__" else FlangName("common block", f"/{name[:-1]}/")
    return decode(name)


def record_name(declaration: Op) -> str:
    """Returns the uniqued name of the derived type that a declaration is for, or an empty string."""
    return declaration.context.types.parse(type_attribute(declaration, "type")).identifier or ""


def _scopes(prefix: str) -> tuple[Scope, ...]:
    kinds = {"M": "module", "S": "submodule", "F": "procedure", "B": "block"}
    return tuple(Scope(kinds[tag] if name else "program", name) for tag, name in _SCOPE.findall(prefix))


def _generated(name: str) -> FlangName:
    if name == MAIN_PROGRAM:
        return FlangName("main program")
    if literal := _LITERAL.fullmatch(name):
        # A long literal is named by its hash, which is in lower case.
        is_spelled = not literal[1] and re.fullmatch("(?:[0-9A-F]{2})+", literal[2])
        text = f'"{bytes.fromhex(literal[2]).rstrip(bytes(1)).decode(errors="replace")}"' if is_spelled else ""
        return FlangName("character literal", text, is_generated=True)
    if constant := _CONSTANT.fullmatch(name):
        extents, letter, kind = constant.groups("")
        type_ = letter and f"{_INTRINSIC_TYPES[letter]}({kind})"
        shape = extents and f"dimension({extents[:-1].replace('x', ', ')})"
        noun = "array literal" if extents else "structure literal"
        return FlangName(noun, ", ".join(filter(None, (type_, shape))), is_generated=True)
    return FlangName("generated by flang", is_generated=True)


def _mapper(name: str, declaration: Op) -> FlangName | None:
    """Decodes a mapper's name. It follows its scope without a separator, so the scope must be that of its type."""
    record = record_name(declaration)
    mapped = decode(record)
    if mapped and re.search("[_.]omp[_.]default[_.]mapper$", name):
        return mapped._replace(noun="default mapper of")
    prefix = f"_QQ{record[2:].partition('T')[0]}"
    if mapped and name.startswith(prefix) and re.fullmatch(_NAME, name[len(prefix) :]):
        return FlangName("mapper", name[len(prefix) :], mapped.scopes)
    return None


def _has_common_linkage(declaration: Op) -> bool:
    stated = (declaration.attributes.get(key) for key in ("linkName", "linkage"))
    return "common" in declaration.node.tokens[:3] or any(found and "common" in found.text for found in stated)
