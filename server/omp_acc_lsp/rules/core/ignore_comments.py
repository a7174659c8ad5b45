"""The comments that silence rules: `// omp-acc-lsp: ignore CODE, ...` and `ignore-file`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.rules.findings import Diagnostic, QuickFix, Severity
from omp_acc_lsp.rules.rule import text_rule
from omp_acc_lsp.syntax.tokens import QUOTED, has_code
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted, quoted_list
from omp_acc_lsp.text.spans import Edit, Span

MARK = "omp-acc-lsp:"

_INVALID = "invalid-ignore"
IGNORE, IGNORE_FILE = _VERBS = "ignore", "ignore-file"
_CODE = re.compile(rf'(?:[^"/]++|{QUOTED}|/(?!/))*+')  # matches a line up to its comment
_INDENTATION = re.compile(r"\s*")
_COMMENT = re.compile(rf"(?://|!)[ \t]*+({MARK})(.*?)(?: --|//|$)")
_WORD = re.compile(r"[^\s,]+")


class Word(NamedTuple):
    span: Span
    text: str


class IgnoreComment(NamedTuple):
    verb: Word
    codes: Sequence[Word]
    line: int  # the line of code that the comment applies to
    next_line: int  # for a rule about `RUN` lines or FileCheck's directives, it applies to this line instead


def ignore_comments(buffer: Buffer, *, is_fortran: bool = False) -> Iterator[IgnoreComment]:
    target = next_line = 0
    for line in buffer.lines_with(MARK):
        text, start = buffer.line(line), buffer.line_span(line).start
        code, mark = (_INDENTATION.match(text), "!") if is_fortran else (_CODE.match(text), "//")
        if not (code and text.startswith(mark, code.end()) and (match := _COMMENT.search(text, code.end()))):
            continue
        words = [Word(Span(*word.span()).shifted(start), word[0]) for word in _WORD.finditer(text, *match.span(2))]
        verb, *codes = words or [Word(Span(*match.span(1)).shifted(start), "")]
        target = max(target, line)
        while target < buffer.line_count and not has_code(buffer.line(target)):
            target += 1
        next_line = max(next_line, line + 1)
        while next_line < buffer.line_count and MARK in buffer.line(next_line):
            next_line += 1
        yield IgnoreComment(verb, codes, target, next_line if is_fortran or target > line else line)


@text_rule(_INVALID, Severity.WARNING)
def invalid_ignore(comments: Sequence[IgnoreComment], known: Sequence[str]) -> Iterator[Diagnostic]:
    """A comment that should silence a rule has a typo, or names a rule that does not exist.

    `docs/settings.md` describes these comments.

    ```diff
    -// omp-acc-lsp: ignore-file unresolved-symbols
    +// omp-acc-lsp: ignore-file unresolved-symbol
     func.func private @f()
    ```
    """
    for verb, codes, *_ in comments:
        if verb.text not in _VERBS:
            yield _typo(verb, f"expected {quoted_list(_VERBS)} after {quoted(MARK)}", nearest(verb.text, _VERBS))
        elif not codes:
            yield _typo(verb, f"{quoted(verb.text)} needs the code of a rule", None)
        else:
            for code in (code for code in codes if code.text not in known):
                yield _typo(code, f"there is no rule named {quoted(code.text)}", nearest(code.text, known))


def _typo(word: Word, message: str, meant: str | None) -> Diagnostic:
    fixes = (QuickFix(f"Change to {quoted(meant)}", (Edit(word.span, meant),)),) if meant else ()
    return Diagnostic(word.span, Severity.WARNING, _INVALID, message + did_you_mean(meant), fixes=fixes)
