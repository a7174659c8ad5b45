"""The quirks of LLVM's parsers and printers for omp and acc, which the syntax trees do not describe."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.printing.data import OpData
from omp_acc_lsp.syntax.attribute import Attribute
from omp_acc_lsp.syntax.types.comparison import Types

VAR_TYPE = "varType"

# The keywords before an acc operand that is a pointer, and before any other.
_KEYWORDS = {"var": ("varPtr", "var"), "accVar": ("accPtr", "accVar")}

# Each attribute lists the device types for which a clause has no operand, and maps to the clause's operand group.
_BARE_DEVICE_TYPES = {
    "asyncOnly": "asyncOperands",
    "worker": "workerNumOperands",
    "vector": "vectorOperands",
}
# After the list in `worker([device types])`, LLVM wants an operand. These clauses can do without.
_MAY_END_AFTER_LIST = {"acc.loop": ("gang",), "acc.routine": ("worker", "vector", "seq")}
_SETTING_ALL_LISTS = frozenset(["wait", "gang", "bind", "depend"])
# The parser of `depend` sets both of these, and a pass may leave out the empty one. They mean the same.
EMPTY_IF_ABSENT = ("depend_kinds", "depend_iterated_kinds")
# An op that is written without these has their default value, but not the attribute.
UNSET_BY_DEFAULT = ("hint", "collapse_num_loops")


def derived_var_type(op: OpData, types: Types) -> str | None:
    """Returns the `varType` of an acc data op that states none: a pointer's pointee, or else the variable's type."""
    variables = op.operands.get("var")
    if not variables or not (type_ := types.parse(variables[0].type)).is_known:
        return None
    return type_.pointee.text or None if type_.is_pointer else variables[0].type


def unsuitable_keywords(op: OpData, types: Types) -> Iterator[str]:
    """Yields the keywords not to print. LLVM parses `varPtr` and `var`, and prints the one that suits the type."""
    for group, (for_pointer, for_other) in _KEYWORDS.items():
        for value in op.operands.get(group, ()):
            type_ = types.parse(value.type)
            yield for_other if type_.is_pointer or not type_.is_known else for_pointer


def is_dropped_from_clause(name: str, value: Attribute) -> bool:
    """Returns whether LLVM's parser sets no attribute for this value, as for `collapse(1)`."""
    return name == "collapse_num_loops" and (value.integer or 0) <= 1


def forgets_device_types(op: OpData, in_clauses: Collection[str]) -> bool:
    """In `async([device types], %queue ...)` and its like, LLVM drops the list."""
    return any(name in in_clauses and op.operands.get(group) for name, group in _BARE_DEVICE_TYPES.items())


def filled_in(definition: Definition, in_clauses: Collection[str], tokens: Sequence[str]) -> dict[str, str]:
    """Returns the lists that LLVM sets to empty when it parses `tokens`, whose clauses hold `in_clauses`."""
    with_parentheses = {keyword for keyword, following in pairwise(tokens) if following == "("}
    keywords = {definition.attributes[name].clause for name in in_clauses} & with_parentheses & _SETTING_ALL_LISTS
    return {
        name: "[]" if slot.depth else f"array<{slot.detail}>"
        for name, slot in definition.attributes.items()
        if slot.clause in keywords and name not in in_clauses and (slot.depth or slot.kind == "dense")
    }


def readable(op: OpData, tokens: Sequence[str]) -> list[str] | None:
    """Adjusts `tokens` so that LLVM can parse them, or returns None. LLVM cannot parse all that it prints."""
    repaired: list[str] = []
    keyword = ""  # of the clause whose list of device types is open
    for index, token in enumerate(tokens):
        following = tuple(tokens[index + 1 : index + 3])
        repaired.append(token)
        if following == ("(", "["):
            keyword = token
        elif keyword and token == "]":
            if following[0] == ")" and keyword not in _MAY_END_AFTER_LIST.get(op.name, ()):
                return None
            keyword = ""
        elif token == "{" and following[0] in ("num", "dim", "static") and "{" in _clause_so_far(repaired[:-1]):
            repaired.append(",")  # each group of `gang` but the first must start with a comma
    return repaired


def _clause_so_far(tokens: list[str]) -> list[str]:
    return tokens[len(tokens) - tokens[::-1].index("(") :]
