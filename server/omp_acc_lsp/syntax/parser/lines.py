"""Recognizes what a line starts with. Nothing marks the end of an op, so these tests find where it ends.

None of them looks past the line on which `HEAD` ends. Reusing a segment after an edit relies on that.
"""

from __future__ import annotations

import re

from omp_acc_lsp.syntax.tokens import INTEGER, NAME, QUOTED, SUFFIX, TRIVIA

# These ops may be written without their dialect.
BARE_OPS = {
    "module": "builtin.module",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    "return": "func.return",
    "call": "func.call",
    "call_indirect": "func.call_indirect",
    "constant": "func.constant",
}

_GAP = r"[^\S\n]*+"
_RESULT = rf"%{SUFFIX}{TRIVIA}(?::{TRIVIA}{INTEGER}{TRIVIA})?"
_RESULTS = rf"(?>(?:{_RESULT}(?:,{TRIVIA}(?=%)|(?==)))+)="
_CUSTOM_NAME = rf"(?:[A-Za-z_][A-Za-z0-9_$]*+\.[A-Za-z0-9_$.]*+|(?:{'|'.join(BARE_OPS)})\b(?![$.]))"
_GENERIC_NAME = rf"{QUOTED}{TRIVIA}\("
# An op may be typed only up to its `=`. In `scf.for %i = %a`, though, a bound follows.
_NAME_IS_MISSING = rf"{_GAP}(?=//|$)(?!{TRIVIA}(?:[0-9(]|%(?!{SUFFIX}(?::[0-9]++)?{_GAP}=)))"
_WITH_RESULTS = rf"{_RESULTS}(?:{TRIVIA}(?P<name>{_CUSTOM_NAME}|{_GENERIC_NAME})|{_NAME_IS_MISSING})"
# A dotted name before `=` or `,` is a key in a dictionary.
_OP_START = rf"{_WITH_RESULTS}|{_CUSTOM_NAME}(?!{TRIVIA}[=,])|{_GENERIC_NAME}"
# This is how compilers start an op. The fast paths look only for this, which is quicker to compile and to match.
_USUAL_OP_START = (
    rf"%{SUFFIX}(?::[0-9]++|(?:, %{SUFFIX})++)? = (?:{_CUSTOM_NAME}|{QUOTED}\()"
    rf"|{_CUSTOM_NAME}(?!{TRIVIA}[=,])|{QUOTED}\("
)

# This matches all that may come before a statement's second word, and so decide whether it is a statement.
HEAD = re.compile(
    rf"{TRIVIA}(?:[!#]{SUFFIX}{TRIVIA})?(?>(?:(?:%{SUFFIX}|[:,=]|{INTEGER}){TRIVIA})*)(?:(?:{NAME}|{QUOTED}){TRIVIA})?"
)
RESULTS_AND_WORD = re.compile(rf"{_RESULTS}{_GAP}[A-Za-z_]")
OP_START = re.compile(_OP_START, re.MULTILINE)
ALIAS_START = re.compile(rf"([!#]{SUFFIX}){TRIVIA}=")
LABEL = re.compile(rf"\^{SUFFIX}{_GAP}(?:\(.*?\){_GAP})?:(?P<alone>{_GAP}(?://|$))?", re.MULTILINE)
EMPTY_BRACES = re.compile(rf"\{{{TRIVIA}\}}")
RESOURCES_START = "{-#"

# This skips to the next token. Group 1 matches if that token is certainly not a part of the op before it.
NEXT_STATEMENT = re.compile(rf"{TRIVIA}((?={_USUAL_OP_START}|\}}|\Z))?", re.MULTILINE)

# An op's first line or region is nearly always followed by a region, which is group 1, or by the next op.
USUAL_CONTINUATION = re.compile(rf" (\{{){_GAP}\n\s*+(?:[%^]|{NAME} [(a-z%{{])|{_GAP}\n\s*+(?:\}}|{_USUAL_OP_START})")

_KEY = re.compile(rf"(?:{NAME}|{QUOTED})(?:{TRIVIA}(?P<pair>[=,])|(?!{TRIVIA}\(){_GAP}(?=\}}|//|$))", re.MULTILINE)
_OP_NAME = re.compile(rf'"?({NAME})')


def starts_statement(text: str, position: int) -> bool:
    """Returns whether the next token from `position` on is certainly not a part of the op before it."""
    ahead = NEXT_STATEMENT.match(text, position)
    return ahead is not None and ahead.lastindex is not None


def key_at(text: str, position: int) -> re.Match[str] | None:
    """Matches what may be a dictionary's key. It certainly is one if the group `pair` matched."""
    return _KEY.match(text, position)


def op_name_at(text: str, position: int) -> str:
    """Returns the full name of the op without results that starts here, in either form."""
    match = _OP_NAME.match(text, position)
    return BARE_OPS.get(match[1], match[1]) if match else ""


def indentation(text: str, previous_end: int, position: int) -> int | None:
    """Returns how far the token at `position` is indented, if it is the first of its line."""
    line_break = text.rfind("\n", previous_end, position)
    return None if line_break < 0 else position - line_break - 1
