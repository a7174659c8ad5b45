"""Tells a dump from a module. The name of a file says nothing, so this goes by the start of its text."""

from __future__ import annotations

import re

from omp_acc_lsp.dumps.headers import COLOUR, next_header
from omp_acc_lsp.dumps.layout import ALIAS_START, OP_START

# A dump's first header is among this many characters.
HEAD_LENGTH = 4_000_000

_FIRST_CODE = re.compile(r"\ufeff?(?:\s++|//[^\r\n]*+)*+")
_IS_MLIR = re.compile(rf"{OP_START}|{ALIAS_START}|\{{-#").match
_IS_MESSAGE = re.compile(
    r"(?:[^\s\"%][^\n\"]*?:\d+:\d+: |loc\(.*\): |<unknown>:0: )(?:error|warning|remark): |(?:error|warning): loc\("
).match
# A message quotes the line that it is about, above a caret.
_LIT_COMMAND = re.compile(r"//[ \t]*RUN:.*+(?!\n[ \t]*\^)")
_LONGEST_MESSAGE = 2000
_LENGTH_OF_TEST = 100_000


def is_dump(text: str) -> bool:
    """Returns whether the text is the log of a tool: it has a pass's header, or starts with a tool's diagnostic.

    A text that starts with MLIR is a module, and one with a `RUN` line is a test, whatever their comments say.
    """
    head = text[:HEAD_LENGTH]
    code = _FIRST_CODE.match(head)
    first = code.end() if code else 0
    if _IS_MESSAGE(COLOUR.sub("", head[first : first + _LONGEST_MESSAGE])):
        return True
    # The end of a longer dump, as `tail` cuts it, starts with an indented op.
    starts_with_mlir = _IS_MLIR(head, first) and not head.endswith((" ", "\t"), 0, first)
    header = next_header(head[:first] if starts_with_mlir else head)
    if header < 0 or _LIT_COMMAND.search(head, 0, _LENGTH_OF_TEST):
        return False
    return header < first or not head.startswith(("func.func", "llvm.func", "module"), first)
