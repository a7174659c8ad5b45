"""Holds the tokens of one op or label while they are being scanned, and decides where they end."""

from __future__ import annotations

import re
import sys

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.parser import lines
from omp_acc_lsp.syntax.tree import ParseError, RegionNode
from omp_acc_lsp.text.spans import Span

# Asking the grammar where an op ends means parsing it, so that is done at most this often for one op.
_MAX_TRIAL_PARSES = 40
_MAX_RESULTS_AFTER_COMMA_LENGTH = 500
_BEFORE_SUCCESSOR = (",", "[", "to", "unwind")


class Statement:
    def __init__(self, shapes: Shapes, text: str, start: int, indent: int) -> None:
        self._shapes = shapes
        self._text = text
        self._trial_parses = 0
        self.start = start
        self.end = start
        self.indent = indent
        self.is_label = text[start] == "^"
        self.tokens: list[str] = []
        self.kinds: list[str] = []
        self.regions: list[RegionNode] = []
        self.open_brackets: list[tuple[str, int]] = []
        self.broken_token: ParseError | None = None  # it takes precedence over the op's other errors
        self.unmatched: ParseError | None = None

    def add(self, token: str, end: int, kind: str | None = None) -> None:
        self.tokens.append(token if kind in (t.REGION, t.EMPTY_BRACES) else sys.intern(token))
        self.kinds.append(kind or t.kind_after(self.kinds, token))
        self.end = end

    def open(self, bracket: str, position: int) -> None:
        self.open_brackets.append((bracket, position))

    def close(self, opener: str, position: int) -> None:
        if not self.is_inside(opener):
            closer = self._text[position]
            self.unmatched = self.unmatched or ParseError(
                Span(position, position + 1), f"this `{closer}` closes nothing"
            )
            return
        while self.open_brackets[-1][0] != opener:
            self._give_up_bracket()
        self.open_brackets.pop()

    def give_up_brackets(self) -> None:
        while self.open_brackets:
            self._give_up_bracket()

    def _give_up_bracket(self) -> None:
        bracket, position = self.open_brackets.pop()
        self.unmatched = self.unmatched or ParseError(Span(position, position + 1), f"this `{bracket}` is never closed")

    def is_inside(self, opener: str) -> bool:
        # Only the innermost few count, which keeps a long run of brackets linear.
        return any(bracket == opener for bracket, _ in self.open_brackets[-4:])

    @property
    def name_index(self) -> int | None:
        """The index of the op's name, or None if that has not been scanned yet."""
        if not self.kinds or self.kinds[0] != t.VALUE:
            return 0 if self.kinds else None
        head = self.kinds[:400]
        return head.index("=") + 1 if "=" in head[:-1] else None

    @property
    def is_generic(self) -> bool:
        index = self.name_index
        return index is not None and self.kinds[index] == t.STRING

    @property
    def name(self) -> str:
        index = self.name_index
        return "" if index is None else op_name(self.tokens[index])

    @property
    def definition(self) -> Definition | None:
        return self._shapes.table.ops.get(self.name)

    def is_lone_op(self, key: re.Match[str]) -> bool:
        """Returns whether the one name in `{ name }` is an op, and not a key."""
        if key["pair"] or self.kinds[-1:] == ["attributes"]:
            return False
        definition, name = self.definition, lines.op_name_at(self._text, key.start())
        may_have_region = self.open_brackets if self.is_generic else definition is None or definition.regions
        if not may_have_region:
            return False
        if name in self._shapes.table.ops:
            return True
        if definition is None:
            return not self.open_brackets and name.partition(".")[0] not in self._shapes.registry.complete_dialects
        return not self.is_generic and not self.regions and "." in name

    def ends_before(self, token: str, position: int, indent: int | None) -> bool:
        """Returns whether `token` starts something else. `indent` is None unless it is the first of its line."""
        if self.is_label and self.kinds[-2:] in ([t.BLOCK, ":"], [")", ":"]) and not self.open_brackets:
            return True
        if token == "}":
            if indent is not None and indent < self.indent and not self._closes_list(position):
                return True
            return not self.is_inside("{") and (indent is not None or not self._has_stray_brace(position))
        if token[0] == "^":
            return self._is_label(position, indent)
        if indent is None:
            return not self.open_brackets and self._second_op_on_line(token, position)
        if self.starts_something_else(position) and not (token[0] == "!" and self.kinds[-1] == ":"):
            awaited = {"=": token[0] not in "%#!{", ",": token[0] == "%"}
            return not (awaited.get(self.kinds[-1]) and self.kinds[0] == t.VALUE and self.name_index is None)
        if self.open_brackets or indent > self.indent:
            return False
        if self.definition is None and not self.is_generic and not self.is_label and self.kinds[-1] not in ",=":
            # Some ops let the ops inside them go without their dialect's name.
            is_bare = "." not in self.name and t.is_word(self.name)
            return (is_bare and t.is_word(token)) or lines.RESULTS_AND_WORD.match(self._text, position) is not None
        return (indent < self.indent and token == ")") or self._is_complete_without(token)

    def starts_something_else(self, position: int) -> bool:
        text = self._text
        if alias := lines.ALIAS_START.match(text, position):
            # A value follows in `llvm.intr.dbg.value #variable = %x`.
            value = t.skip_trivia(text, alias.end())
            return not text.startswith("%", value) or lines.OP_START.match(text, value) is not None
        # Each of many operands, one to a line, would otherwise be followed to the last in search of an `=`.
        end = position + _MAX_RESULTS_AFTER_COMMA_LENGTH if self.kinds[-1:] == [","] else len(text)
        return bool(lines.OP_START.match(text, position, end)) or text.startswith(lines.RESOURCES_START, position)

    def _closes_list(self, position: int) -> bool:
        """Returns whether the `}` at `position` ends a list of values, as in `num_gangs({...})`."""
        following = t.skip_trivia(self._text, position + 1)
        return self.is_inside("{") and self._text.startswith((")", ",", "["), following)

    def _has_stray_brace(self, position: int) -> bool:
        """Returns whether this `}` is inside parentheses that close later on the line, and so is a part of the op."""
        return bool(self.open_brackets) and ")" in self._text[position : position + 200].partition("\n")[0]

    def _is_label(self, position: int, indent: int | None) -> bool:
        label = lines.LABEL.match(self._text, position)
        if self.kinds[-1] in _BEFORE_SUCCESSOR:
            return label is not None and indent is not None and label["alone"] is not None
        if self.definition is None and not self.is_generic and not self.is_label:
            return label is not None or (indent is not None and not self._is_incomplete())
        if label and label["alone"] is not None and indent is not None:
            return True
        return not (self._is_incomplete() or self.open_brackets) if indent is None else not self._is_incomplete()

    def _second_op_on_line(self, token: str, position: int) -> bool:
        if token[0] == "%":
            match = self.kinds[-1] != "," and lines.OP_START.match(self._text, position)
            return bool(match and match["name"] and self.name_index is not None)
        if token[0] in "!#":
            is_alias = lines.ALIAS_START.match(self._text, position) is not None
            return is_alias and (self.kinds[0] == "}" or self._is_complete_without(token))
        if not lines.OP_START.match(self._text, position) or self.name_index is None:
            return False
        is_key = (
            "." in token and self._text.startswith("}", position + len(token)) and token not in self._shapes.table.ops
        )
        return token in self._shapes.table.ops or (not is_key and self._is_complete_without(token))

    def _is_incomplete(self) -> bool:
        failure = self._shapes.read_op(tuple(self.kinds)).failure
        return not self.open_brackets and failure is not None and failure.tokens.first == len(self.kinds)

    def _is_complete_without(self, token: str) -> bool:
        """Returns whether the op's syntax is satisfied by what came before `token`, and has no place for it."""
        self._trial_parses += 1
        if self._trial_parses > _MAX_TRIAL_PARSES or token in ("{", "loc") or self.is_label:
            return False
        if self._shapes.read_op(tuple(self.kinds)).is_opaque:
            return False
        longer = self._shapes.read_op((*self.kinds, t.kind_of(token)))
        if longer.failure:
            return longer.failure.tokens.first == len(self.kinds)
        return any(clause.tokens.first == len(self.kinds) for clause in longer.skipped_clauses)


def op_name(token: str) -> str:
    return sys.intern(t.unquoted(token)) if token[0] == '"' else lines.BARE_OPS.get(token, token)
