"""Tells a dump from a module. The name of a file says nothing, so this goes by the start of its text."""

from __future__ import annotations

import re

from omp_acc_lsp.dumps.headers import COLOUR, next_header
from omp_acc_lsp.dumps.layout import ALIAS_START, OP_START, layout_of
from omp_acc_lsp.text.lines import line_end

# A dump's first header is among this many characters.
HEAD_LENGTH = 4_000_000

_FIRST_CODE = re.compile(r"\ufeff?(?:\s++|//[^\r\n]*+)*+")
_IS_MLIR = re.compile(rf"{OP_START}|{ALIAS_START}|\{{-#").match
_IS_MODULE = re.compile(r'module\b|"builtin\.module"').match
# The start of the first op after a header, which has the op's name and usually its symbol.
_PRINTED_OP = re.compile(rf"(?:\r?\n{ALIAS_START}.*)*+\r?\n(?={OP_START})([^(\r\n]*+\(?)")
_IS_MESSAGE = re.compile(
    r"(?:[^\s\"%][^\n\"]*?:\d+:\d+: |loc\(.*\): |<unknown>:0: )(?:error|warning|remark): |(?:error|warning): loc\("
).match
# A message quotes the line that it is about, above a caret.
_LIT_COMMAND = re.compile(r"//[ \t]*RUN:.*+(?!\n[ \t]*\^)")
_LONGEST_MESSAGE = 2000
_LENGTH_OF_TEST = 100_000
_SECTIONS_SEARCHED = 10


def is_dump(text: str) -> bool:
    """Returns whether the text is the log of a tool: it has a pass's header, or starts with a tool's diagnostic.

    In a text with a `RUN` line, and in one that reads as a single module, a header is only a comment.
    """
    head = text[:HEAD_LENGTH]
    first = _code_from(head, 0)
    if _IS_MESSAGE(COLOUR.sub("", head[first : first + _LONGEST_MESSAGE])):
        return True
    header = next_header(head)
    if header < 0 or _LIT_COMMAND.search(head, 0, _LENGTH_OF_TEST):
        return False
    body = line_end(head, header)
    if header < first:
        return next_header(head, body) >= 0 or not _is_copied_module(head[body:], head[header:body])
    # The end of a longer dump, as `tail` cuts it, starts with an indented op.
    is_after_mlir = _IS_MLIR(head, first) and not head.endswith((" ", "\t"), 0, first)
    return not is_after_mlir or _prints_an_op_again(head, header)


def _code_from(text: str, position: int) -> int:
    match = _FIRST_CODE.match(text, position)
    return match.end() if match else position


def _is_copied_module(body: str, header: str) -> bool:
    """Returns whether the only section has all that its ops need, as when it was cut out of a dump to work on."""
    layout = layout_of(body)
    if layout.is_cut_off or "Failed" in header:
        return False
    rest = _code_from(body, layout.end)
    if rest < len(body):
        return bool(_IS_MLIR(body, rest)) and not _IS_MODULE(body, rest)
    return len(layout.ops) > 1 or bool(_IS_MODULE(body, layout.ops[0].start))


def _prints_an_op_again(text: str, header: int) -> bool:
    """Returns whether one of the first sections repeats an op, as in a log that shows the input before its dump."""
    for _ in range(_SECTIONS_SEARCHED):
        end = line_end(text, header)
        printed = _PRINTED_OP.match(text, end)
        if printed and text.find(printed[1], 0, header) >= 0 and ("@" in printed[1] or _IS_MODULE(printed[1])):
            return True
        if (header := next_header(text, end)) < 0:
            break
    return False
