"""Ranks the values that an operand may take by how well their types fit it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from omp_acc_grammar.definitions import Group
from omp_acc_lsp.dialects.type_constraints import TYPE_FAMILIES
from omp_acc_lsp.ide.completion.sample_types import is_number
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ir.op_queries import text_of
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.types.model import Type

_Family = Callable[[Type], bool]


def _is_number(type_: Type) -> bool:
    return type_.is_integer_or_index and type_.width != 1


def _is_float(type_: Type) -> bool:
    return type_.is_float


_is_variable = TYPE_FAMILIES["acc_variable"].has
# Many operands of host ops take more types than are usual there. A pattern matches an op's name and a group's, with a
# space between them.
_HOST_OPERANDS = [
    (re.compile(r".* (?:memref|addr|ref|base|box)|hlfir\.assign lhs"), _is_variable),
    (re.compile(r"(?:arith\.\w+f|llvm\.f(?:add|sub|mul|div|rem|cmp)) [lr]hs"), _is_float),
    (re.compile(r"(?:arith\.(?:add|sub|mul|(?:div|rem|min|max)[su]|cmp)i|llvm\.(?:add|sub|mul)) [lr]hs"), _is_number),
    (re.compile(r".* (?:indices|extents|typeparams)"), _is_number),
]


def type_ranker(site: Site, group: Group | None, expected: str | None) -> Callable[[str | None], int]:
    """Returns the rank of a type: 0 if it is the one wanted, 1 if it is of the usual family, and otherwise 2."""
    types, declared, family = site.chunk.context.types, _declared_type(site), _usual_family(site, group)
    expected = expected or (group.type if group else None)

    @cache
    def rank(type_: str | None) -> int:
        is_usual = family is not None and family(types.parse(type_))
        if declared:
            # A declaration states the type of the variable, or that of its address.
            is_wanted = is_usual and (types.same(type_, declared) or types.same(types.pointee(type_), declared))
        else:
            is_wanted = types.same(type_, expected)
        return 0 if is_wanted else 1 if is_usual else 2

    return rank


def _declared_type(site: Site) -> str | None:
    """Returns the type of the privatizer, reduction or recipe that is named just before the operand."""
    name = next((token.text for token in reversed(site.before[-2:]) if token.kind == t.SYMBOL), None)
    declaration = site.snapshot.resolve(name, site.op) if name and site.op and site.kinds[-1] != "(" else None
    return text_of(declaration, "type") or None if declaration else None


def _usual_family(site: Site, group: Group | None) -> _Family | None:
    if group is None or site.op is None or site.op.definition is None:
        return None
    if site.op.definition.is_omp_or_acc:
        return _is_number if is_number(group) else _is_variable
    return next((family for place, family in _HOST_OPERANDS if place.fullmatch(f"{site.op.name} {group.name}")), None)
