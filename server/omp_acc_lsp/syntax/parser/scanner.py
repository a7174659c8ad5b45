"""Finds the ops, blocks and regions inside one op of a module, in one pass over its text."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.limits import MAX_SYNTAX_ERRORS, is_unknown_op
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.parser.braces import BraceRepair, MissingBracesError
from omp_acc_lsp.syntax.parser.op_scanner import OpScanner
from omp_acc_lsp.syntax.parser.statement import Statement
from omp_acc_lsp.syntax.parser.whole_lines import WholeLines
from omp_acc_lsp.syntax.tree import BlockNode, Node, ParseError, RegionNode
from omp_acc_lsp.text.lines import line_start
from omp_acc_lsp.text.spans import Related, Span


class Scanner(OpScanner):
    def __init__(self, shapes: Shapes, text: str, base: int, repair: BraceRepair, whole_lines: WholeLines) -> None:
        super().__init__(shapes, text, base, repair, whole_lines.tokenizer)
        self._whole_lines = whole_lines
        self._outermost_indent = 0

    @property
    def repair(self) -> BraceRepair:
        return self._repair

    def outermost_op(self, start: int, indent: int) -> Node:
        """Scans one top-level op. A module is scanned only up to its opening brace."""
        self._outermost_indent = indent
        is_first_on_line = lines.indentation(self._text, self._base, start) is not None
        return self._statement(Statement(self._shapes, self._text, start, indent), is_first_on_line=is_first_on_line)

    def ops_between(self, span: Span, brace: int, indents: Sequence[int]) -> list[Node] | None:
        """Scans the ops in `span`, or returns None if it holds anything else.

        They are in the region that `brace` opens, and `indents` has the indentation of each enclosing op.
        """
        self._outermost_indent, self._depth, self.position = indents[0], len(indents), span.start
        blocks, is_closed = self._blocks(brace, indents[-1], span.end)
        if is_closed is not None or self.position != span.end or any(block.label for block in blocks):
            return None
        return blocks[0].ops if blocks else []

    def would_stop_at(self, end: int, indent: int) -> bool:
        """Returns whether a top-level op that still has open regions at `end` would be taken to end there."""
        self._outermost_indent, position = indent, t.skip_trivia(self._text, end)
        if position == len(self._text):
            return True
        line_indent = lines.indentation(self._text, end, position)
        return line_indent is not None and self._is_outside(position, line_indent) and self._repair.balance() > 0

    def _node(self, statement: Statement) -> Node:
        node = super()._node(statement)
        if not (node.layout.definition or node.layout.failure) and is_unknown_op(node.name, self._shapes.registry):
            # LLVM's parser refuses it, so it counts towards the limit of syntax errors. A rule writes the message.
            self._report(ParseError(Span(statement.start, statement.start + 1), "", code="unknown-op"))
        return node

    def _region(self, start: int, indent: int, *, is_whole: bool = True) -> RegionNode:
        self._depth += 1
        blocks, is_closed = self._blocks(start, indent, len(self._text) + 1)
        self._depth -= 1
        return RegionNode(Span(start - self._base, self.position - self._base), blocks, is_whole and bool(is_closed))

    def _blocks(self, start: int, indent: int, stop: int) -> tuple[list[BlockNode], bool | None]:
        """Returns a region's blocks and whether it is closed. The latter is None if the scan reached `stop` first."""
        text, repair = self._text, self._repair
        blocks: list[BlockNode] = []
        while self.position < stop and len(self._errors) + len(self._unreadable) < MAX_SYNTAX_ERRORS:
            position = t.skip_trivia(text, self.position)
            line_indent = lines.indentation(text, self.position, position)
            if line_indent is None or line_indent <= indent + 1 or text[position : position + 1] in ("}", ""):
                if self._lacks_closer(position, line_indent, indent):
                    self._report_unclosed(start)
                    return blocks, False
                if text[position] == "}":
                    is_stray = self._is_stray_closer(start, position, line_indent, indent)
                    self.position = position + 1
                    if not is_stray:
                        return blocks, True
                    continue
                if text[position] == "{" and repair.spend_closer():
                    self._report(ParseError(Span(position, position + 1), "this `{` opens nothing", replacement=""))
                    self.position = position + 1
                    continue
            may_take_lines = line_indent is not None and not repair.has_surplus
            if may_take_lines and (nodes := self._whole_lines.take(position, stop, self._base, indent + 2)):
                self.position = self._base + nodes[-1].end
            else:
                statement = Statement(self._shapes, text, position, indent + 1 if line_indent is None else line_indent)
                nodes = [self._statement(statement, is_first_on_line=line_indent is not None)]
                if statement.is_label:
                    blocks.append(BlockNode(nodes[0], []))
                    continue
            if not blocks:
                blocks.append(BlockNode(None, []))
            blocks[-1].ops.extend(nodes)
        return blocks, None

    def _lacks_closer(self, position: int, line_indent: int | None, indent: int) -> bool:
        """Returns whether the region should have been closed before `position`."""
        text, repair = self._text, self._repair
        at_end = position == len(text)
        if at_end or (line_indent is not None and self._is_outside(position, line_indent) and repair.balance() > 0):
            if not repair.is_repairing:
                raise MissingBracesError(self._depth)
            return True
        if line_indent is None or text[position] == "^" or (text[position] == "}" and line_indent >= indent):
            return False
        start = line_start(text, self.position)
        previous_indent = t.skip_trivia(text, start) - start
        # Without its brace, `} else {` is indented by one more.
        is_dedented = (
            line_indent < indent if text[position] == "}" else line_indent <= indent + (previous_indent > line_indent)
        )
        uses_indentation = indent > self._outermost_indent or previous_indent > indent
        return is_dedented and uses_indentation and repair.spend_closer()

    def _is_outside(self, position: int, line_indent: int) -> bool:
        """Returns whether this line looks like a part of the module, and not of the op being scanned."""
        if self._text[position] == "}":
            return line_indent < self._outermost_indent
        if line_indent > self._outermost_indent:
            return False
        definition = self._shapes.table.ops.get(lines.op_name_at(self._text, position))
        return definition is not None and "sym_name" in definition.attributes

    def _is_stray_closer(self, start: int, position: int, line_indent: int | None, indent: int) -> bool:
        is_odd = self._text.find("\n", start, position) >= 0 if line_indent is None else line_indent > indent
        self._repair.saw_odd_closer |= is_odd
        if is_odd and self._repair.spend_surplus():
            self._report(ParseError(Span(position, position + 1), "this `}` closes nothing", replacement=""))
            return True
        return False

    def _report_unclosed(self, start: int) -> None:
        opener = Span(start, start + 1)
        if self.position <= opener.end:
            self._report(
                ParseError(Span(self.position - 1, self.position), "this region is never closed; expected `}`")
            )
        else:
            last = Span(self.position - 1, self.position)
            self._report(ParseError(last, "expected `}` after this", (Related(opener, "to close this region"),)))
