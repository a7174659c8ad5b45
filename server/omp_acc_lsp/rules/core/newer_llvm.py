"""Decides which errors still hold in an LLVM that is newer than the table.

New releases add ops, clauses, modifiers, enum cases and operand groups. An error that such an addition could explain
may be right there. Any other error holds: LLVM seldom drops a rule, and never prints text like `%a %b` or `(: i32)`.
"""

from __future__ import annotations

import re
from itertools import pairwise

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import SEGMENT_SIZES
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.rules.findings import Diagnostic
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import Failure
from omp_acc_lsp.syntax.formats.typos import is_typo
from omp_acc_lsp.syntax.tree import REGION_TOKEN

# These rules conclude something from what an op lacks, which a clause or a property that we do not know may supply.
_ABOUT_WHAT_IS_ABSENT = (
    *("missing-clause", "missing-attribute", "missing-recipe", "missing-block-arguments", "clause-lengths"),
    *("loop-mode", "data-clause", "data-op-types", "device-type-lists", "acc-loop-control", "map-type"),
    *("composite-marker", "combined-marker", "kernel-type", "host-eval-use", "loop-handle", "ordered-construct"),
    "entry-block",
)
_SEPARATORS = (",", ":", "=", "->")
# No op has a token of the first class directly before one of the second.
_NEVER_ADJACENT = {
    "value": ("value", "type", "symbol"),
    "type": ("value", "type", "symbol", "("),
    "symbol": ("symbol", "type"),
    "(": (*_SEPARATORS, "region", "end"),
    "{": (*_SEPARATORS, "}"),
    **dict.fromkeys(_SEPARATORS, (*_SEPARATORS, ")", "]", "end")),
}
_DICTIONARIES = (t.DICTIONARY, t.ANGLES)
_OWN_NAME = re.compile(r"[#!](?:omp|acc)\b")


def may_be_right_later(error: Diagnostic, op: Op, snapshot: Snapshot) -> bool:
    """Returns whether an addition to LLVM could explain an error in `op`."""
    if error.code == "unknown-op":
        return op.dialect in OMP_AND_ACC and not is_typo(op.name, op.context.table.omp_acc_ops)
    if error.code in ("syntax-error", "malformed-type"):
        return _may_be_new_syntax(error, op, snapshot)
    if error.code == "operand-count":
        return _has_other_groups(op) or _has_unknown_part(op)
    if error.code in ("attribute-kind", "region-shape", "result-count") and _has_unknown_part(op):
        return True
    inner_ops = (inner for region in op.regions for inner in region.ops)
    return error.code in _ABOUT_WHAT_IS_ABSENT and any(map(_has_unknown_part, (op, *op.ancestors(), *inner_ops)))


def _may_be_new_syntax(error: Diagnostic, op: Op, snapshot: Snapshot) -> bool:
    layout, text = op.node.layout, snapshot.text[slice(*error.span)]
    if any(is_typo(text, [edit.text for edit in fix.edits]) for fix in error.fixes):
        return False
    if op.definition is None or not op.definition.is_omp_or_acc or (op.is_generic and layout.failure):
        return error.code == "malformed-type" or _OWN_NAME.search(text) is not None
    if layout.failure:
        return not _is_malformed(op, layout.failure, error)
    if any(clause.keyword == text for clause in layout.skipped_clauses):
        return True
    # The syntax of a dictionary is MLIR's own, but that of a clause's attribute is the dialect's.
    is_in_clause = any(t.kind_of(op.node.tokens[one.tokens.first]) not in _DICTIONARIES for one in op.fields.malformed)
    return error.code == "malformed-type" or is_in_clause or _OWN_NAME.search(error.message) is not None


def _is_malformed(op: Op, failure: Failure, error: Diagnostic) -> bool:
    """Returns whether the op's text is wrong in any syntax that it may come to have."""
    layout, tokens = op.node.layout, op.node.tokens
    if failure.message or error.message.endswith("is never closed"):
        return True
    classes = [*map(_class_of, tokens[layout.name_token + 1 :]), "end"]
    if any(after in _NEVER_ADJACENT.get(before, ()) for before, after in pairwise(classes)):
        return True
    if any(classes.count(opener) != classes.count(closer) for opener, closer in ("()", "[]", "{}")):
        return True
    found = tokens[failure.tokens.first] if failure.tokens.first < len(tokens) else ""
    if failure.expected == ("a type",) and not t.is_word(found):
        return True
    is_in_clause = any(failure.tokens.first in range(*clause.tokens) for clause in layout.clauses)
    # A new clause starts with a word, so it does not explain an op that stops early or goes on with one of these.
    if not (is_in_clause or layout.newer_clauses) and found in ("", "=", "->", ">", "%"):
        return True
    before = [clause.keyword for clause in layout.clauses if clause.tokens.first < failure.tokens.first]
    is_repeated = found in before and any(clause.tokens.first == failure.tokens.first for clause in layout.clauses)
    return is_repeated or found == tokens[failure.tokens.first - 1]


def _class_of(token: str) -> str:
    if token is REGION_TOKEN:
        return "region"
    kind = t.kind_of(token)
    return "type" if t.is_type(kind) else {t.VALUE: "value", t.SYMBOL: "symbol"}.get(kind, kind)


def _has_other_groups(op: Op) -> bool:
    """Returns whether the generic form divides the operands consistently, but into more groups than we know."""
    sizes = [item.integer or 0 for item in op.items(SEGMENT_SIZES)]
    has_more = op.definition is not None and len(sizes) > len(op.definition.operands)
    is_new = bool(sizes) and not op.has_trait("AttrSizedOperandSegments")
    return (has_more or is_new) and sum(sizes) == len(op.operands)


def _has_unknown_part(op: Op) -> bool:
    layout, definition = op.node.layout, op.definition
    if definition is None:
        return op.dialect in OMP_AND_ACC
    properties = (name for name, token in op.fields.dictionary_of.items() if token not in layout.dictionaries)
    return definition.is_omp_or_acc and (
        bool(layout.skipped_clauses) or any(name not in (*definition.attributes, SEGMENT_SIZES) for name in properties)
    )
