"""The roles that semantic tokens can have."""

from __future__ import annotations

from enum import IntEnum, auto

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op


class Role(IntEnum):
    COMMENT = auto()
    DIRECTIVE = auto()  # in a comment: `RUN:`, `CHECK:`, `expected-error`
    STRING = auto()
    NUMBER = auto()
    TYPE = auto()
    ATTRIBUTE = auto()  # an attribute's name, such as `#omp.declaretarget`, `dense` or `loc`
    KEY = auto()
    CASE = auto()
    ALIAS = auto()
    OP = auto()  # an omp or acc op
    HOST_OP = auto()
    CLAUSE = auto()
    HOST_KEYWORD = auto()
    VALUE = auto()
    PARAMETER = auto()
    CLAUSE_ARGUMENT = auto()
    BLOCK = auto()
    FUNCTION = auto()
    GLOBAL = auto()
    MODULE = auto()
    RECIPE = auto()  # also a privatizer, a mapper or a reduction
    ROUTINE = auto()
    SYMBOL = auto()  # a symbol of another kind, or one that is not declared


# This is added to a role where the name is defined.
DECLARED = 32

_ROLE_OF_KIND = {
    None: Role.SYMBOL,
    symbols.CRITICAL: Role.SYMBOL,
    symbols.FUNCTION: Role.FUNCTION,
    symbols.GLOBAL: Role.GLOBAL,
    symbols.MODULE: Role.MODULE,
    symbols.ROUTINE: Role.ROUTINE,
}


def symbol_role(declaration: Op | None) -> Role:
    if declaration is None:
        return Role.SYMBOL
    return _ROLE_OF_KIND.get(symbols.KIND_DECLARED_BY.get(declaration.name), Role.RECIPE)
