"""The fast path for most of a compiler's output: a line that is one whole op, of a shape that was seen before."""

from __future__ import annotations

from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.limits import is_unknown_op
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.parser.line_tokens import LineTokenizer
from omp_acc_lsp.syntax.parser.statement import op_name
from omp_acc_lsp.syntax.tree import Node

# This holds an op's name, tokens, layout and length, and whether its line certainly starts a new op.
_WholeOp = tuple[str, tuple[str, ...], OpLayout, int, bool]

# A longer line rarely has a known shape, and if it has a syntax error, tokenizing all of it at once is slow.
MAX_PLAIN_LINE_LENGTH = 200_000
_MAX_KEPT = 4_000  # with more, the table outgrows the processor's cache and is slower


class WholeLines:
    """Caches the lines of one text, since compilers repeat many of them exactly."""

    def __init__(self, shapes: Shapes, text: str) -> None:
        self._plain_layout = shapes.plain_layout
        self._registry = shapes.registry
        self._text = text
        self._known: dict[str, _WholeOp] = {}
        self.tokenizer = LineTokenizer()

    def take(self, start: int, stop: int, base: int, least_indent: int) -> list[Node]:
        """Returns the op at `start` and those on the next lines, while they are indented enough and start before
        `stop`.
        """
        text, known = self._text, self._known.get
        find = text.find
        nodes: list[Node] = []
        line_end = find("\n", start)
        if line_end < 0 or text[line_end - 1] == "{":
            return nodes
        line = text[start:line_end]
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
                if line != "}" and not lines.starts_statement(text, base + start + length):
                    nodes.pop()
                break
        return nodes

    def _read(self, line: str) -> _WholeOp | None:
        code = line.rstrip()
        if not code or code[-1] == "{" or code[0] in "}^" or len(code) > MAX_PLAIN_LINE_LENGTH:
            return None
        tokens, shape = self.tokenizer.split(code)
        if (layout := self._plain_layout(shape)) is None or layout.failure:
            return None
        if len(self._known) >= _MAX_KEPT:
            self._known.clear()
        if layout.definition and len(layout.result_names) < 2 and "#" not in tokens[0]:
            whole = layout.definition.name, tokens, layout, len(code), True
        else:
            whole = op_name(tokens[layout.name_token]), tokens, layout, len(code), bool(lines.OP_START.match(code))
            if is_unknown_op(whole[0], self._registry):
                return None  # the scanner has to count it
        self._known[line] = whole
        return whole
