"""Drops the diagnostics that `// omp-acc-lsp: ignore` comments name."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.lines import line_of_op_at
from omp_acc_lsp.lit.rules.catalog import lit_rules
from omp_acc_lsp.rules.core.ignore_comments import IGNORE, IGNORE_FILE, IgnoreComment
from omp_acc_lsp.rules.findings import Diagnostic


def unsuppressed(
    diagnostics: Sequence[Diagnostic], comments: Sequence[IgnoreComment], analysis: Analysis
) -> list[Diagnostic]:
    is_suppressed = suppression_test(comments, analysis)
    return [diagnostic for diagnostic in diagnostics if not is_suppressed(diagnostic.code, diagnostic.span.start)]


def suppression_test(comments: Sequence[IgnoreComment], analysis: Analysis) -> Callable[[str, int], bool]:
    """Returns a function that tells whether the comments silence a rule at an offset."""
    everywhere = {code.text for verb, codes, *_ in comments if verb.text == IGNORE_FILE for code in codes}
    lines: dict[str, set[int]] = {}
    about_comments = {rule.code for rule in lit_rules()} if comments else ()
    for verb, codes, line, next_line in comments:
        for code in codes if verb.text == IGNORE else ():
            lines.setdefault(code.text, set()).add(next_line if code.text in about_comments else line)

    def is_suppressed(code: str, offset: int) -> bool:
        return code in everywhere or (
            code in lines
            and not lines[code].isdisjoint((analysis.buffer.line_of(offset), line_of_op_at(offset, analysis)))
        )

    return is_suppressed
