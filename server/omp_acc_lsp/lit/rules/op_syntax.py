"""Finds a pattern that spells an op in the syntax of another release, with words that this release has too."""

from __future__ import annotations

import re

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.releases import releases_where
from omp_acc_lsp.lit.filecheck.mentions import Mention
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Regex, Text
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.probe import probe

# No table has these, since they are from before the first release that has one.
_BEFORE_TABLES = re.compile(
    r"omp\.(?:wsloop|simd|taskloop)\b[^{]* for *\("
    r"|omp\.[^{]* if\(%v+ : i1\)"
    r"|omp\.[^{]*[ _]reduction\((?:byref )?@[\w.]+ -> %"
)


def releases_of_syntax(
    op: Mention, pattern: str, registry: Registry, *, is_literal: bool
) -> dict[int, Registry] | None:
    """Returns the releases that read the op as it is spelt, or None unless that shows it to be of another release.

    A pattern that no release reads is not wrong, since `{{.*}}` may stand for more than one value.
    """
    text = _as_ir(pattern, is_literal=is_literal)[op.span.start :]
    if _BEFORE_TABLES.match(text):
        return {}
    kinds = t.kinds_of(filter(None, t.TOKEN.findall(text, len(op.text))))
    # The last token may be only the start of one.
    kinds = kinds if text.endswith((" ", ")")) else kinds[:-1]
    if not kinds or _reads(op.text, kinds, registry):
        return None
    return releases_where(lambda other: _reads(op.text, kinds, other)) or None


def _as_ir(pattern: str, *, is_literal: bool) -> str:
    """Puts a name of the same length in the place of each variable, and ends where anything may follow."""
    text = ""
    for piece in parse_pattern(pattern, is_literal=is_literal).pieces:
        length = piece.span.end - piece.span.start
        if isinstance(piece, Text):
            text += piece.text
        elif text.endswith(("%", "@")) or not re.search(r"(?:omp|acc)\.", text):
            text += "v" * length
        elif isinstance(piece, Regex) or not text.endswith(("(", " ")):
            break
        else:
            text += "%".ljust(length, "v")
    return text


def _reads(op: str, kinds: tuple[str, ...], registry: Registry) -> bool:
    definition = registry.table.ops.get(op)
    return bool(definition and definition.syntax and probe(registry.table, definition, kinds).reach >= len(kinds))
