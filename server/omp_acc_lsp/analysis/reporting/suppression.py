"""The comments that silence rules: `// omp-acc-lsp: ignore CODE, ...` and `ignore-file`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.lines import has_code, line_of_op_at
from omp_acc_lsp.rules.catalog import all_rules
from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted, quoted_list
from omp_acc_lsp.text.spans import Edit, Span

MARK = "omp-acc-lsp:"

_INVALID = "invalid-ignore"
_IGNORE, _IGNORE_FILE = _VERBS = "ignore", "ignore-file"
_CODE = re.compile(rf'(?:[^"/]++|{QUOTED}|/(?!/))*+')  # a line up to its comment
_REQUEST = re.compile(rf"//[ \t]*+({MARK})(.*?)(?: --|//|$)")
_WORD = re.compile(r"[^\s,]+")


class Word(NamedTuple):
    span: Span
    text: str


class Request(NamedTuple):
    verb: Word
    codes: Sequence[Word]
    line: int  # that it is about


def requests_in(buffer: Buffer) -> Iterator[Request]:
    target = 0
    for line in buffer.lines_with(MARK):
        text, start = buffer.line(line), buffer.line_span(line).start
        code = _CODE.match(text)
        if not (code and text.startswith("//", code.end()) and (match := _REQUEST.search(text, code.end()))):
            continue
        words = [Word(Span(*word.span()).shifted(start), word[0]) for word in _WORD.finditer(text, *match.span(2))]
        verb, *codes = words or [Word(Span(*match.span(1)).shifted(start), "")]
        target = max(target, line)
        while target < buffer.line_count and not has_code(buffer.line(target)):
            target += 1
        yield Request(verb, codes, target)


def unsilenced(diagnostics: Sequence[Diagnostic], requests: Sequence[Request], analysis: Analysis) -> list[Diagnostic]:
    everywhere = {code.text for verb, codes, _ in requests if verb.text == _IGNORE_FILE for code in codes}
    lines: dict[str, set[int]] = {}
    for verb, codes, line in requests:
        for code in codes if verb.text == _IGNORE else ():
            lines.setdefault(code.text, set()).add(line)

    def is_silenced(code: str, offset: int) -> bool:
        return code in everywhere or (
            code in lines
            and not lines[code].isdisjoint((analysis.buffer.line_of(offset), line_of_op_at(offset, analysis)))
        )

    return [diagnostic for diagnostic in diagnostics if not is_silenced(diagnostic.code, diagnostic.span.start)]


@text_rule(_INVALID, Severity.WARNING)
def invalid_ignore(requests: Sequence[Request]) -> Iterator[Diagnostic]:
    """A comment that should silence a rule is misspelt, or names no rule that exists.

    `docs/settings.md` describes these comments.

    ```diff
    -// omp-acc-lsp: ignore-file unresolved-symbols
    +// omp-acc-lsp: ignore-file unresolved-symbol
     func.func private @f()
    ```
    """
    known = {rule.code for rule in all_rules()}
    for verb, codes, _ in requests:
        if verb.text not in _VERBS:
            yield _misspelt(verb, f"expected {quoted_list(_VERBS)} after {quoted(MARK)}", nearest(verb.text, _VERBS))
        elif not codes:
            yield _misspelt(verb, f"{quoted(verb.text)} needs the code of a rule", None)
        else:
            for code in (code for code in codes if code.text not in known):
                yield _misspelt(code, f"there is no rule named {quoted(code.text)}", nearest(code.text, sorted(known)))


def _misspelt(word: Word, message: str, meant: str | None) -> Diagnostic:
    fixes = (QuickFix(f"Change to {quoted(meant)}", (Edit(word.span, meant),)),) if meant else ()
    return Diagnostic(word.span, Severity.WARNING, _INVALID, message + did_you_mean(meant), fixes=fixes)
