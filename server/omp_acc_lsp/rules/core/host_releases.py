"""Decides which errors in host ops hold where the table may not be that of the file's release.

Every error in a host op passes through here, so no rule needs a guard of its own.
"""

from __future__ import annotations

import re

from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.elements import Literal, walk
from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import RELEASES, dialect_of
from omp_acc_lsp.dialects.releases import Release
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.findings import Diagnostic, Severity
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.shapes import shape_of, shapes_of
from omp_acc_lsp.syntax.formats.typos import has_typo, has_typo_in_type, is_typo
from omp_acc_lsp.syntax.parser.lines import BARE_OPS

UNSTATED_RELEASE = "the file does not state its release, and in another this may be right)"
# These rules ask for the same in every release.
IN_EVERY_RELEASE = (
    *("mistyped-value", "missing-terminator", "misplaced-terminator", "entry-block"),
    *("returned-values", "branch-arguments", "region-results", "region-arguments", "invalid-constant"),
)
# These follow from an op's row in the table.
_FROM_THE_ROW = ("operand-type", "operand-count", "result-count", "attribute-kind", "missing-attribute", "region-shape")
_ABOUT_A_NAME = ("unknown-op", "malformed-type", "malformed-attribute")
# The messages of those rules quote the name of the op, type or attribute first.
_QUOTED_NAME = re.compile(r"`[!#]?([^`]*)`")


def host_dialect_of(error: Diagnostic, op: Op | None) -> str:
    """Returns the host dialect whose table an error rests on, if there is one."""
    if op is None:
        return ""
    dialect = dialect_of(_name_in(error)) if error.code in _ABOUT_A_NAME else op.dialect
    if error.code == "malformed-type" and "." not in _name_in(error) and op.dialect not in OMP_AND_ACC:
        # The types inside a type of the llvm dialect go without its name.
        dialect = "llvm" if any("!llvm." in token for token in op.node.tokens) else ""
    return dialect if dialect in op.context.table.dialects and dialect not in OMP_AND_ACC else ""


def adjusted_host_error(error: Diagnostic, op: Op, release: Release) -> Diagnostic | None:
    """Keeps the error unless it could be a difference between releases.

    In that case it is an info if the file may still be for the table's release. It is dropped if the file is not, or if
    we know the release that accepts the op.
    """
    if op.node.tokens[op.node.layout.name_token] in BARE_OPS and op.parent and op.parent.definition is None:
        return None  # a bare `return` may be of the dialect of the op around it
    dialect = host_dialect_of(error, op)
    is_possible = dialect in release.registry.exact_dialects and not release.unsupported_release
    if (is_possible and release.is_certain) or is_wrong_in_any_release(error, op):
        return error
    if not release.unsupported_release and _is_wrong_in_all_bundled(error, op, dialect):
        return error
    if error.code in ("unknown-op", "syntax-error") and _is_of_another_release(op):
        return None
    if is_possible and error.code == "syntax-error" and _starts_like_another_op(op):
        return error
    note = f" (for {release.registry.name}; {UNSTATED_RELEASE}"
    return error._replace(severity=Severity.INFO, message=error.message + note) if is_possible else None


def is_wrong_in_any_release(error: Diagnostic, op: Op) -> bool:
    if error.code == "syntax-error":
        # Any other syntax error is in what all ops share, such as brackets and dictionaries.
        if op.node.layout.failure is None or op.is_generic:
            return True
        return not _is_read_by_a_release(op) and has_typo(shapes_of(op.context.registry), shape_of(op.node))
    if error.code == "malformed-type" and "not well formed" in error.message:
        return any(has_typo_in_type(token) for token in op.node.tokens if t.is_type(t.kind_of(token)))
    if error.code in _ABOUT_A_NAME:
        return _is_misspelt(error)
    return error.code in IN_EVERY_RELEASE


def _name_in(error: Diagnostic) -> str:
    found = _QUOTED_NAME.search(error.message)
    return found[1] if found else ""


def _is_misspelt(error: Diagnostic) -> bool:
    """Returns whether the unknown name is one letter from its suggestion, and no release has it."""
    *_, name, suggestion = "", "", *_QUOTED_NAME.findall(error.message)
    if "did you mean" not in error.message or not is_typo(name, [suggestion]):
        return False
    # These come in families whose names differ by a letter, such as `sin` and `sinh`.
    if name.startswith(("llvm.intr.", "math.")) and not set(name) <= set(suggestion):
        return False
    tables = [bundled(release).table for release in RELEASES]
    return not any(name in rows for table in tables for rows in (table.ops, table.types, table.attributes))


def _is_of_another_release(op: Op) -> bool:
    if op.definition is None:
        return any(op.name in bundled(release).table.ops for release in RELEASES)
    return _is_read_by_a_release(op)


def _starts_like_another_op(op: Op) -> bool:
    """Returns whether the op fails right after its name, at a token that no new keyword or attribute starts with."""
    layout = op.node.layout
    if layout.failure is None or layout.failure.tokens.first != layout.name_token + 1:
        return False
    found = (*shape_of(op.node), "")[layout.name_token + 1]
    return found in (t.VALUE, "(", ":") or t.is_number(found) or t.is_type(found)


def _is_read_by_a_release(op: Op) -> bool:
    shape = shape_of(op.node)
    return any(not shapes_of(bundled(release)).read_op(shape).is_opaque for release in RELEASES)


def _is_wrong_in_all_bundled(error: Diagnostic, op: Op, dialect: str) -> bool:
    """Returns whether several releases have a table of the dialect, and agree on what the error is about."""
    if sum(dialect in bundled(release).exact_dialects for release in RELEASES) < 2:
        return False
    if error.code in _ABOUT_A_NAME:
        return False
    if failure := op.node.layout.failure:
        # What a release adds to an op's syntax starts with a keyword or with `<`.
        found = (*shape_of(op.node), "")[failure.tokens.first]
        is_own = op.definition is not None and Literal(found) in walk(op.definition.syntax or ())
        is_addition = (t.is_word(found) and not t.is_type(found) and not is_own) or found == t.ANGLES
        return not (is_addition or _is_read_by_a_release(op))
    rows = [bundled(release).table.ops.get(op.name) for release in RELEASES]
    fields = [row and (row.operands, row.results, row.attributes, row.regions) for row in rows]
    return error.code not in _FROM_THE_ROW or all(one == fields[0] for one in fields)
