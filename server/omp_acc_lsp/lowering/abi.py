"""Reads what a module's target triple and data layout mean for calls of the runtime."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.ir.module import Module


class Extensions(NamedTuple):
    """The attributes that widen a 32-bit integer to a register. Each is empty if the target needs none."""

    signed_parameter: str = ""
    unsigned_parameter: str = ""
    signed_result: str = ""


_SIGN, _ZERO = "llvm.signext", "llvm.zeroext"
# Each pattern matches the architecture, which is the first part of a triple.
_EXTENSIONS = {
    r"(?:powerpc|ppc)64(?:le)?|ppu|s390x|systemz|sparcv9|sparc64": Extensions(_SIGN, _ZERO, _SIGN),
    r"riscv64(?:be)?|loongarch64": Extensions(_SIGN, _SIGN, _SIGN),
    r"mips\w*": Extensions(_SIGN, _SIGN),
}
_NARROW_ARCHITECTURE = re.compile(
    r"i[3-9]86|(?:arm|thumb|xscale)(?:eb)?(?:v[\w.]+)?|(?:powerpc|ppc)(?:le|spe)?|mips(?:allegrex|r6)?(?:e[bl])?"
    r"|sparc(?:el)?|\w+32(?:be|le|el|r6|r6el)?|arc|avr|csky|hexagon|lanai|m68k|msp430|nvptx|r600|xcore|xtensa"
)
# These run a 64-bit architecture with 32-bit pointers.
_NARROW_ENVIRONMENT = re.compile(r"-(?:(?:gnu|musl)(?:x32|abin32)|gnu_ilp32|lv2)")
_LAYOUT_POINTER = re.compile(r"(?:^|-)p0?:([0-9]+)")
_DLTI_POINTER = re.compile(r"!llvm\.ptr(?:<0>)?[=,]dense<\[?([0-9]+)")
_ALIAS = re.compile(r"[!#][\w$.-]+")


def extensions_for(module: Module) -> Extensions:
    architecture = _stated(module, "llvm.target_triple").partition("-")[0]
    return next((found for pattern, found in _EXTENSIONS.items() if re.fullmatch(pattern, architecture)), Extensions())


def narrow_pointer_attribute(module: Module) -> str | None:
    """Returns the name of an attribute that says that the module's pointers are not 64 bits wide, if there is one."""
    triple = _stated(module, "llvm.target_triple")
    if _NARROW_ARCHITECTURE.fullmatch(triple.partition("-")[0]) or _NARROW_ENVIRONMENT.search(triple):
        return "llvm.target_triple"
    for name, pattern in (("llvm.data_layout", _LAYOUT_POINTER), ("dlti.dl_spec", _DLTI_POINTER)):
        if any(width != "64" for width in pattern.findall(_stated(module, name))):
            return name
    return None


def _stated(module: Module, name: str) -> str:
    """Returns the attribute of the nearest module that has it, without whitespace and with its aliases expanded."""
    if module.op is None or (attribute := module.attribute(name)) is None:
        return _stated(module.parent, name) if module.parent else ""
    text, aliases = attribute.text, module.op.context.aliases
    for _ in range(2):  # an entry may be an alias, and so may its key and its value
        text = _ALIAS.sub(lambda found: aliases.get(found[0], found[0]), text)
    return "".join(text.split())
