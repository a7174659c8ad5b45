"""Reads a tool's output line by line, as FileCheck does, whether it is MLIR in either form, LLVM IR or messages.

Printers put one op on a line, so the lines and their braces are enough, also for dialects that no table has.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.matching import canonical
from omp_acc_lsp.syntax.parser.op_scanner import MODULES
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span

SIGILS = "%^#!@"

_IS_LLVM_IR = re.compile(r"^(?:; ModuleID = |define .*\{$)", re.MULTILINE)
_MLIR_CODE = re.compile(rf'(?:{QUOTED}|(?!//)[^"])*+(?:".*)?')
_LLVM_CODE = re.compile(rf'(?:{QUOTED}|[^";])*+(?:".*)?')
_MLIR_TOKEN = re.compile(rf"{QUOTED}|([%^][\w$.-]++|(?<![\w>])[#!][\w$.]++)")
_LLVM_TOKEN = re.compile(rf"{QUOTED}|(%[\w$.-]++|[!#][0-9]++|@(?:[0-9]++|\.offload_\w+\.[0-9]++)(?![\w.]))")
_LLVM_LABEL = re.compile(r"([\w$.-]+):$")
_GLOBAL = re.compile(r"^([#!@%][\w$.-]++) = (type )?", re.MULTILINE)
_OP = re.compile(r'(?P<results>[%@#!][^=(]*= )?(?:(?:tail|musttail) )?"?(?P<name>[A-Za-z_][\w.$]*+)?')
_SYMBOL = re.compile(rf'\bsym_name = "([^"]*)"|@([\w$.-]+|{QUOTED})')
_ENTRY_BLOCK = "^bb0"
_MODULES = ("module", *MODULES)
_MESSAGE = re.compile(r"(?:\S.*?: )?(?:error|warning|remark|note): ")


@dataclass(eq=False)
class Value:
    """Something that the printer numbers: a value, a block, an alias or a node of metadata."""

    token: str  # with its sigil
    line: int  # the line that defines it
    is_global: bool = False
    mentions: list[Mention] = field(default_factory=list, repr=False)


class Mention(NamedTuple):
    span: Span  # without the sigil
    line: int
    value: Value


@dataclass(eq=False)
class Section:
    """An op directly in a module, or a function or a global of LLVM IR."""

    name: str  # empty if it is no symbol
    head: int
    name_end: int = 0
    is_function: bool = False
    lines: list[int] = field(default_factory=list)


@dataclass(eq=False)
class Line:
    span: Span  # without its indentation and its comment
    code: str
    section: Section
    op: str = ""  # on a line that closes a region, the op that has it
    parent: int | None = None  # the line of the op around it, unless that is a module
    closes: int | None = None  # the line of the op whose region it closes
    depth: int = 0  # within its section
    is_message: bool = False
    is_module: bool = False
    mentions: list[Mention] = field(default_factory=list)


class Output:
    def __init__(self, printed: str, switches: frozenset[str] = frozenset()) -> None:
        self.text = canonical(printed, switches).replace("\r", " ")
        self.buffer = Buffer(self.text)
        self.is_llvm_ir = bool(_IS_LLVM_IR.search(self.text))
        self.lines: list[Line] = []
        self.sections: list[Section] = []
        defined = list(_GLOBAL.finditer(self.text))
        self._types = {found[1] for found in defined if found[2]}
        self._global_names = {found[1] for found in defined if found[1][0] != "%"}
        self._globals: dict[str, Value] = {}
        self._scopes: list[dict[str, Value]] = [{}]
        self._open: list[int] = []  # the lines of the ops whose regions are open
        rows = self.text.split("\n")
        starts = accumulate((len(row) + 1 for row in rows), initial=0)
        for row, start, following in zip(rows, starts, [*rows[1:], ""], strict=False):
            # A message quotes a line of the source, and marks a place in it on the next.
            is_quoted = any("^" in one and not one.strip(" \t~^") for one in (row, following))
            if row.startswith(("// -----", "; ModuleID")):
                self._globals, self._scopes, self._open = {}, [{}], []
            self._read("" if is_quoted else row, start)

    def line_at(self, offset: int) -> int:
        return self.buffer.line_of(offset)

    def mention_at(self, span: Span) -> Mention | None:
        """Returns the name that `span` is, with or without its sigil."""
        mentions = self.lines[self.line_at(span.start)].mentions
        return next(
            (one for one in mentions if one.span.end == span.end and 0 <= one.span.start - span.start <= 1), None
        )

    def _read(self, row: str, start: int) -> None:
        number, is_message = len(self.lines), bool(not self._open and _MESSAGE.match(row))
        kept = row if is_message else next((_LLVM_CODE if self.is_llvm_ir else _MLIR_CODE).finditer(row))[0]
        code, start = kept.strip(), start + len(kept) - len(kept.lstrip())
        closes = self._open.pop() if code.startswith("}") and self._open else None
        if closes is not None:
            self._scopes.pop()
        parent = next((one for one in self._open[-1:] if not self.lines[one].is_module), None)
        head = next(_OP.finditer(code))
        op = (head["name"] or "") if closes is None else self.lines[closes].op
        owner = parent if closes is None else closes
        section = self._new_section(code, start, op) if owner is None else self.lines[owner].section
        depth = 0 if parent is None else self.lines[parent].depth + 1
        line = Line(
            Span(start, start + len(code)), code, section, op, parent, closes, depth, is_message, op in _MODULES
        )
        self.lines.append(line)
        section.lines.append(number)
        if is_message:
            return
        if opens := code.endswith("{"):
            self._open.append(number if closes is None else closes)
            self._scopes.append({})
        self._read_mentions(line, number, head.end("results"), opens)

    def _new_section(self, code: str, start: int, op: str) -> Section:
        section = Section("", len(self.lines), is_function=op.endswith(".func") or op == "define")
        is_symbol = (
            section.is_function if self.is_llvm_ir else "." in op and op not in _MODULES and code[0] not in "%#!"
        )
        symbols = list(_SYMBOL.finditer(code)) if is_symbol and not _MESSAGE.match(code) else []
        if symbol := next((one for one in symbols if bool(one[1]) == code.startswith('"')), None):
            section.name, section.name_end = (symbol[1] or symbol[2]).strip('"'), start + symbol.end()
        self.sections.append(section)
        return section

    def _read_mentions(self, line: Line, number: int, results_end: int, opens: bool) -> None:
        if label := self.is_llvm_ir and _LLVM_LABEL.match(line.code):
            found = [(f"%{label[1]}", Span(*label.span(1)), True)]
        else:
            tokens = (one for one in (_LLVM_TOKEN if self.is_llvm_ir else _MLIR_TOKEN).finditer(line.code) if one[1])
            is_block = line.code.startswith("^")
            found = [
                (one[1], Span(one.start() + 1, one.end()), is_block or one.start() < results_end) for one in tokens
            ]
        for token, span, is_definition in found:
            is_global = token[0] not in "%^"
            if (
                token in self._types
                or token == _ENTRY_BLOCK
                or (is_global and not self.is_llvm_ir and token not in self._global_names)
            ):
                continue
            # The results of an op outlive its regions. Any other new name on its line is an argument of one.
            home = self._globals if is_global else self._scopes[-2 if opens and is_definition else -1]
            scopes = [home] if is_global or token[0] == "^" else reversed(self._scopes)
            value = next((scope[token] for scope in scopes if token in scope), None)
            value = value or home.setdefault(token, Value(token, number, is_global))
            if is_definition:
                value.line = number
            mention = Mention(span.shifted(line.span.start), number, value)
            value.mentions.append(mention)
            line.mentions.append(mention)
