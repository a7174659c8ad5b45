"""Tells the bare words of an op apart: keywords, enum cases, types and keys."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from omp_acc_lsp.ide.semantic_tokens.roles import Role
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.tokens import is_type, is_word
from omp_acc_lsp.syntax.tree import Node

_CONSTANTS = ("true", "false", "unit")

# Words are part of an op's shape, so ops that share a layout have the same ones.
_known: WeakKeyDictionary[OpLayout, dict[int, int]] = WeakKeyDictionary()


def word_roles(node: Node, *, is_directive: bool) -> dict[int, int]:
    """Returns the roles by token index. A word that is left out is classified lexically."""
    found = _known.get(node.layout)
    if found is None:
        found = _known[node.layout] = _word_roles(node, Role.CLAUSE if is_directive else Role.HOST_KEYWORD)
    return found


def _word_roles(node: Node, keyword: Role) -> dict[int, int]:
    layout, tokens = node.layout, node.tokens
    spellings = {
        index: part.spelling for parts in layout.attributes.values() for part in parts for index in range(*part.tokens)
    }
    clauses = {clause.tokens.first for clause in layout.clauses}
    roles: dict[int, int] = {}
    brackets: list[str] = []
    for index, token in enumerate(tokens):
        if token in ("(", "[", "{", "<"):
            brackets.append(token)
        elif token in (")", "]", "}", ">"):
            del brackets[-1:]
        elif not is_word(token) or (is_type(token) and token not in ("none", "token")):
            continue
        elif index in clauses:
            roles[index] = keyword
        elif tokens[index + 1 : index + 2] == ("=",) and brackets[-1:] == ["{"]:
            roles[index] = Role.KEY
        elif spellings.get(index) == "case" or token in _CONSTANTS or (brackets and spellings.get(index) == "implied"):
            roles[index] = Role.CASE
        elif spellings.get(index, "implied") == "implied" and not is_type(token):
            roles[index] = keyword
    return roles
