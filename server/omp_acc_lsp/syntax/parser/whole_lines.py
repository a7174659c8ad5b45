"""The fast path for most of a compiler's output: a line that is one whole op, of a shape that was seen before."""

from __future__ import annotations

from sys import intern

from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.formats.shapes import Shape, Shapes
from omp_acc_lsp.syntax.limits import is_unknown_op
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.parser.statement import op_name
from omp_acc_lsp.syntax.tokens import TOKEN, kinds_of, known_kind, token_at
from omp_acc_lsp.syntax.tree import Node

# This holds an op's name, tokens, layout and length, and whether its line certainly starts a new op.
_WholeOp = tuple[str, tuple[str, ...], OpLayout, int, bool]

# A longer line rarely has a known shape, and if it has a syntax error, tokenizing all of it at once is slow.
MAX_PLAIN_LINE_LENGTH = 200_000
_MAX_KEPT = 4_000  # with more, the table outgrows the processor's cache and is slower
_LONG = 400  # characters
_PREFIX = 100
_tokens_in = TOKEN.findall


class WholeLines:
    """Caches the lines of one text.

    Compilers repeat many lines exactly, and the types at their ends more often still.
    """

    def __init__(self, shapes: Shapes, text: str) -> None:
        self._plain_layout = shapes.plain_layout
        self._registry = shapes.registry
        self._text = text
        self._known: dict[str, _WholeOp] = {}
        self._endings: dict[str, tuple[tuple[str, ...], Shape]] = {}
        self._long_types: dict[str, str] = {}  # by their first characters

    def take(self, start: int, stop: int, base: int, least_indent: int) -> list[Node]:
        """Returns the op at `start` and those on the next lines, while they are indented enough and start before
        `stop`.
        """
        text, known = self._text, self._known.get
        find, nodes = text.find, []
        line_end = find("\n", start)
        line = text[start:line_end] if line_end >= 0 else ""
        whole = known(line) or self._read(line)
        while whole:
            name, tokens, layout, length, _ = whole
            start = line_end - len(line) - base
            nodes.append(Node(name, start, start + length, tokens, layout))
            line_start = line_end + 1
            line_end = find("\n", line_start, stop)
            line = text[line_start:line_end].lstrip() if line_end >= 0 else ""
            whole = known(line) or self._read(line)
            if not (whole and whole[4]) or line_end - len(line) - line_start < least_indent:
                # The next line may continue the op.
                if not lines.starts_statement(text, base + start + length):
                    nodes.pop()
                break
        return nodes

    def _read(self, line: str) -> _WholeOp | None:
        code = line.rstrip()
        if not code or code[-1] == "{" or code[0] in "}^" or len(code) > MAX_PLAIN_LINE_LENGTH:
            return None
        # Where a cut divides a token, the first half has a bracket or a quote open, which no plain shape has.
        head, _, ending = code.rpartition(" : ")
        last, last_kinds = self._endings.get(ending) or self._ending(ending) if head else ((), ())
        first = self._tokens(head or code)
        layout = self._plain_layout((*map(known_kind, first), *last_kinds))
        if layout is None and (head or len(code) > _LONG):
            first, last = _tokens_in(code), ()
            layout = self._plain_layout(kinds_of(first))
        if layout is None or layout.failure:
            return None
        if len(self._known) >= _MAX_KEPT:
            self._known.clear()
            self._endings.clear()
            self._long_types.clear()
        tokens = (*map(intern, first), *last)
        if layout.definition and len(layout.result_names) < 2 and "#" not in tokens[0]:
            whole = layout.definition.name, tokens, layout, len(code), True
        else:
            whole = op_name(tokens[layout.name_token]), tokens, layout, len(code), bool(lines.OP_START.match(code))
            if is_unknown_op(whole[0], self._registry):
                return None  # the scanner has to count it
        self._known[line] = whole
        return whole

    def _ending(self, types: str) -> tuple[tuple[str, ...], Shape]:
        tokens = (":", *map(intern, self._tokens(types)))
        found = self._endings[types] = tokens, kinds_of(tokens)
        return found

    def _tokens(self, text: str) -> list[str]:
        """Splits a text. A long type that was seen before is compared with it, which is far quicker than a scan."""
        tokens: list[str] = []
        position = 0
        while len(text) - position > _LONG and (start := text.find("!", position)) >= 0:
            type_ = self._long_types.get(prefix := text[start : start + _PREFIX])
            if not (type_ and text.startswith(type_, start)):
                type_ = token_at(text, start)
                if len(type_) > _LONG and type_[-1] == ">":
                    self._long_types[prefix] = type_ = intern(type_)
            tokens += *_tokens_in(text, position, start), type_
            position = start + len(type_)
        return tokens + _tokens_in(text, position) if tokens else _tokens_in(text)
