"""Scans the tokens of one op, label or alias, and records its syntax errors."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from omp_acc_grammar.table import dialect_of
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.error_messages import parse_error_of
from omp_acc_lsp.syntax.formats.shapes import Shape, Shapes
from omp_acc_lsp.syntax.formats.typos import has_typo
from omp_acc_lsp.syntax.limits import MAX_NESTED_REGIONS, past_limit
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.parser.braces import BraceRepair, opens_unbraced_body
from omp_acc_lsp.syntax.parser.brackets import CLOSERS, any_braces_end, body_end, group_end, opener_after
from omp_acc_lsp.syntax.parser.characters import with_bad_characters
from omp_acc_lsp.syntax.parser.line_tokens import LineTokenizer
from omp_acc_lsp.syntax.parser.plain_shapes import CONTEXT_DEPENDENT
from omp_acc_lsp.syntax.parser.statement import Statement, op_name
from omp_acc_lsp.syntax.parser.whole_lines import MAX_PLAIN_LINE_LENGTH
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node, ParseError, RegionNode
from omp_acc_lsp.text.lines import line_before, line_end
from omp_acc_lsp.text.spans import Span

# Each op inside one of these is a segment of its own.
MODULES = ("builtin.module", "gpu.module")

_OPENERS = {closer: opener for opener, closer in CLOSERS.items() if opener != "<"}
# The last token of a line may continue on the next, as in `%a #1` and `@a :: @b`.
_MAY_EXTEND_TOKEN = re.compile(rf"{t.TRIVIA}(?:#[0-9]|:{t.TRIVIA}[:@])").match


class OpScanner(ABC):
    """Scans from `base` on. It works in offsets of `text`, and stores offsets from `base`."""

    def __init__(self, shapes: Shapes, text: str, base: int, repair: BraceRepair, tokenizer: LineTokenizer) -> None:
        self._tokenizer = tokenizer
        self._shapes = shapes
        self._text = text
        self._base = base
        self._repair = repair
        self._depth = 0
        self._errors: list[ParseError] = []
        self._unreadable: list[Node] = []
        self.position = base
        self.opened_module = False
        self.gave_up_on_bracket = False

    @abstractmethod
    def _region(self, start: int, indent: int, *, is_whole: bool = True) -> RegionNode:
        """Scans from `self.position`, after the brace at `start`, of an op that is indented by `indent`."""

    def alias_value(self, start: int, indent: int) -> int:
        """Skips the type or attribute after the `=` that ends at `start`, and returns its end."""
        text = self._text
        statement = Statement(self._shapes, text, start - 1, indent)
        statement.add("=", start)
        while (position := t.skip_trivia(text, statement.end)) < len(text):
            token = t.token_at(text, position)
            wants_more = statement.open_brackets or statement.kinds[-1] in ("=", ":", "->", "distinct")
            if statement.starts_something_else(position) or not (
                wants_more or token in (":", "->", "[") or (token[0] == "<")
            ):
                break
            if token == "{":
                statement.add(text[position : (end := self._group_end(statement, position) or position + 1)], end)
            else:
                self._add_token(statement, token, position)
        statement.give_up_brackets()
        if len(statement.kinds) == 1:
            self._report(ParseError(Span(start - 1, start), "expected a type or an attribute after this"))
        elif parse_error := statement.broken_token or statement.unmatched:
            self._report(parse_error)
        return statement.end

    def parse_errors(self, segment_text: str, scanned: Span) -> list[ParseError]:
        """Returns the errors in the part of the segment that was scanned."""
        failures = [parse_error_of(n.layout.failure, n, segment_text) for n in self._unreadable if n.layout.failure]
        return with_bad_characters(self._errors + failures, segment_text, scanned)

    def _report(self, parse_error: ParseError) -> None:
        related = tuple(one.shifted(-self._base) for one in parse_error.related)
        self._errors.append(parse_error._replace(span=parse_error.span.shifted(-self._base), related=related))

    def _statement(self, statement: Statement, *, is_first_on_line: bool) -> Node:
        text = self._text
        line_shape = self._take_plain_line(statement) if is_first_on_line else None
        is_over = bool(statement.tokens) and self._take_usual_continuations(statement)
        while not is_over and (position := t.skip_trivia(text, statement.end)) < len(text):
            token = t.token_at(text, position)
            line_indent = lines.indentation(text, statement.end, position) if statement.tokens else None
            if line_shape and (line_indent is not None or len(statement.kinds) == len(line_shape)):
                self._note_if_plain(statement, line_shape)
                line_shape = None
            if line_indent is not None and self._lacks_opener(statement, position):
                self._add_region(statement, None)
            elif token == "}" and line_indent is None and self._is_stray_inside(statement, position):
                statement.broken_token = ParseError(
                    Span(position, position + 1), "this `}` closes nothing", replacement=""
                )
                statement.add(token, position + 1, t.JUNK)
            elif statement.tokens and statement.ends_before(token, position, line_indent):
                break
            else:
                self._add_token(statement, token, position)
                if self.opened_module:
                    break
        self.position = statement.end
        return self._node(statement)

    def _take_usual_continuations(self, statement: Statement) -> bool:
        """Takes the fast path after a plain line, and returns whether the statement is known to have ended."""
        if statement.kinds[-1] in ("=", ",") or self._repair.has_surplus:
            return False
        while continuation := lines.USUAL_CONTINUATION.match(self._text, statement.end):
            if not continuation[1]:
                return True
            if statement.is_label:
                break
            self._add_region(statement, continuation.start(1))
            if self.opened_module:
                return True
        return False

    def _is_stray_inside(self, statement: Statement, position: int) -> bool:
        """Returns whether a `}` in the middle of an op is one too many."""
        if not self._repair.has_surplus or not statement.tokens or statement.is_inside("{"):
            return False
        return "{" not in line_before(self._text, statement.start) and self._repair.spend_surplus()

    def _take_plain_line(self, statement: Statement) -> Shape | None:
        """Consumes the first line at once if its shape is known to be plain. Otherwise it returns that shape."""
        end = self._text.find("\n", statement.start)
        if end - statement.start > MAX_PLAIN_LINE_LENGTH:
            return None
        line = self._text[statement.start : max(end, 0)].rstrip().removesuffix("{").rstrip().removesuffix("(").rstrip()
        tokens, shape = self._tokenizer.split(line)
        if not self._shapes.is_plain(shape):
            return shape
        end = statement.start + len(line)
        if self._text[end : end + 2] == " {" or not _MAY_EXTEND_TOKEN(self._text, end - line.endswith(":")):
            statement.tokens, statement.kinds, statement.end = list(tokens), list(shape), end
        return None

    def _note_if_plain(self, statement: Statement, shape: Shape) -> None:
        is_valid = not (statement.open_brackets or statement.unmatched or statement.broken_token)
        if is_valid and tuple(statement.kinds) == shape and CONTEXT_DEPENDENT.isdisjoint(shape):
            self._shapes.note_plain_line(shape)

    def _add_token(self, statement: Statement, token: str, position: int) -> None:
        text, end = self._text, position + len(token)
        if token == "{":
            return self._add_brace(statement, position)
        if token == '"':
            return self._add_unclosed_string(statement, position)
        if token == "<" and statement.is_generic:
            end = self._group_end(statement, position) or end
        elif token == "<" and (statement.definition or statement.kinds[-1:] == ["]"]):
            end = (closed := group_end(text, position)) or end
            self.gave_up_on_bracket |= closed is None
        elif (opener := opener_after(text, token, end)) is not None:
            end = self._group_end(statement, opener, is_body=token[0] in "!#") or end
        elif token in ("(", "["):
            statement.open(token, position)
        elif token in _OPENERS and statement.tokens:
            statement.close(_OPENERS[token], position)
        statement.add(text[position:end], end)
        return None

    def _group_end(self, statement: Statement, opener: int, *, is_body: bool = False) -> int | None:
        if statement.broken_token:
            return None
        end = (body_end if is_body else group_end)(self._text, opener)
        if end is None:
            self.gave_up_on_bracket = True
            statement.broken_token = ParseError(
                Span(opener, opener + 1), f"this `{self._text[opener]}` is never closed"
            )
            end = line_end(self._text, opener)
            return end if end - opener > MAX_PLAIN_LINE_LENGTH else None
        return end

    def _add_unclosed_string(self, statement: Statement, position: int) -> None:
        # A brace at the end of the line most likely opens the op's region.
        junk = self._text[position : line_end(self._text, position)].rstrip().removesuffix("{").rstrip()
        statement.add(junk, position + len(junk), t.JUNK)
        statement.broken_token = ParseError(Span(position, statement.end), "this string is not closed on its line")
        statement.open_brackets.clear()

    def _add_brace(self, statement: Statement, position: int) -> None:
        """Handles a brace, which opens a region, a dictionary, or a list of values as in `num_gangs({...})`."""
        text = self._text
        inside = t.skip_trivia(text, position + 1)
        key = lines.key_at(text, inside)
        is_plain_bracket = bool(statement.open_brackets) and not statement.is_generic
        if key and not statement.is_lone_op(key):
            if not is_plain_bracket and not statement.broken_token and (end := group_end(text, position)):
                return statement.add(text[position:end], end)
            self.gave_up_on_bracket |= not is_plain_bracket
            is_op_with_syntax_error = lines.op_name_at(text, inside) in self._shapes.table.ops and key["pair"] == ","
            is_plain_bracket |= inside == position + 1 or (bool(key["pair"]) and not is_op_with_syntax_error)
        elif text.startswith("^", inside) or lines.OP_START.match(text, inside):
            is_plain_bracket = False
        elif inside == position + 1 and not text.startswith("}", inside):
            # Nobody writes a region's first op directly after the brace. A lone second brace is a typo, though.
            is_plain_bracket |= t.token_at(text, inside) != "{" if inside < len(text) else False
        if not is_plain_bracket:
            return self._add_region(statement, position)
        statement.open("{", position)
        return statement.add("{", position + 1)

    def _lacks_opener(self, statement: Statement, position: int) -> bool:
        """Returns whether a region starts here without its `{`.

        An unclosed `{` earlier in the op may be meant for it.
        """
        has_spare = any(bracket == "{" for bracket, _ in statement.open_brackets[:4])
        if statement.is_label or not (has_spare or self._repair.has_surplus):
            return False
        self.gave_up_on_bracket |= has_spare and statement.starts_something_else(position)
        return opens_unbraced_body(self._text, position, statement.indent) and (
            has_spare or self._repair.spend_surplus()
        )

    def _add_region(self, statement: Statement, brace: int | None) -> None:
        if statement.open_brackets and not statement.is_generic:
            statement.give_up_brackets()
        if brace is None:
            statement.broken_token = ParseError(Span(statement.end - 1, statement.end), "expected `{` after this")
        start, self.position = (statement.end, statement.end) if brace is None else (brace, brace + 1)
        span = Span(start - self._base, self.position - self._base)
        if self._depth == 0 and statement.name in MODULES and not self._is_empty_dictionary(statement, start):
            self.opened_module = True
            region = RegionNode(span, [])
        elif self._depth >= MAX_NESTED_REGIONS:
            message = f"regions nest more than {MAX_NESTED_REGIONS} deep here; the inner ones are not read"
            self._report(past_limit(Span(start, start + 1), message))
            self.position = max(any_braces_end(self._text, start), self.position)
            region = RegionNode(span._replace(end=self.position - self._base), [], is_whole=False)
        else:
            region = self._region(start, statement.indent, is_whole=brace is not None)
        statement.regions.append(region)
        is_empty = region.is_whole and not region.blocks and not self.opened_module
        statement.add(REGION_TOKEN, self.position, t.EMPTY_BRACES if is_empty else t.REGION)

    def _is_empty_dictionary(self, statement: Statement, brace: int) -> bool:
        return statement.kinds[-1:] == ["attributes"] and lines.EMPTY_BRACES.match(self._text, brace) is not None

    def _node(self, statement: Statement) -> Node:
        shape, tokens = tuple(statement.kinds), tuple(statement.tokens)
        layout = self._shapes.read_label(shape) if statement.is_label else self._shapes.read_op(shape)
        start, end = statement.start - self._base, statement.end - self._base
        node = Node(op_name(tokens[layout.name_token]), start, end, tokens, layout, tuple(statement.regions))
        if not self.opened_module:
            statement.give_up_brackets()
        if not (statement.broken_token or layout.failure or statement.unmatched):
            return node
        # A whole file in the syntax of another release must not run into the limit on syntax errors.
        is_exact = layout.definition is None or dialect_of(node.name) in self._shapes.registry.exact_dialects
        is_cut_short = self.opened_module or not all(region.is_whole for region in statement.regions)
        if statement.broken_token:
            self._report(statement.broken_token)
        elif layout.failure and not is_cut_short and shape[0] != "}" and (is_exact or has_typo(self._shapes, shape)):
            self._unreadable.append(node)
        elif statement.unmatched and not is_cut_short and shape[0] != "}":
            self._report(statement.unmatched)
        return node
