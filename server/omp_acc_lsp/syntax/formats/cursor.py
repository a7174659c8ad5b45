"""A position among the kinds of an op's tokens, with the small pieces of syntax that all ops share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from operator import itemgetter

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import Failure, Tokens, TypeSource

END = "the end of the op"
_MAX_NESTED_FUNCTION_TYPES = 50


class MismatchError(Exception):
    """The tokens do not follow the syntax."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Cursor:
    """Reads tokens from left to right.

    A method that returns false or None has consumed nothing. One that fails halfway raises `MismatchError`.
    """

    def __init__(self, kinds: Sequence[str], position: int = 0) -> None:
        self.kinds = (*kinds, END)
        self.position = position
        self._expected: list[str] = []  # every kind of token that was tried at this position
        self._depth = 0

    @property
    def next(self) -> str:
        return self.kinds[self.position]

    def advance(self) -> None:
        self.position += 1
        self._expected.clear()

    def take(self, kind: str) -> bool:
        return self.take_if(self.kinds[self.position] == kind, kind)

    def take_if(self, condition: bool, *wanted: str) -> bool:
        """Every token is tried through this method, so that the probe for completion can see what is expected."""
        if condition:
            self.advance()
        else:
            self._expected += wanted
        return condition

    def require(self, was_read: object) -> None:
        if not was_read:
            here = Tokens(self.position, self.position + 1)
            raise MismatchError(Failure(here, tuple(dict.fromkeys(self._expected))))

    def comma_list(self, read_item: Callable[[], object]) -> bool:
        if not read_item():
            return False
        while self.take(","):
            self.require(read_item())
        return True

    def type(self) -> TypeSource | None:
        first = self.position
        if self.next != "(":
            return itemgetter(first) if self.take_if(t.is_type(self.next), "a type") else None
        self.function_type()
        stop = self.position
        return lambda tokens: sys.intern(joined(tokens[first:stop]))

    def types(self) -> list[TypeSource]:
        found: list[TypeSource] = []

        def read_one() -> bool:
            source = self.type()
            found.extend([source] if source else [])
            return source is not None

        self.comma_list(read_one)
        return found

    def function_type(self) -> tuple[list[TypeSource], list[TypeSource]] | None:
        if self.next != "(":
            self._expected.append("(")
            return None
        self._depth += 1
        if self._depth > _MAX_NESTED_FUNCTION_TYPES:
            here = Tokens(self.position, self.position + 1)
            raise MismatchError(Failure(here, message="function types are nested too deeply here"))
        inputs = self._types_in_parentheses()
        self.require(self.take("->"))
        if self.next == "(":
            results = self._types_in_parentheses()
        else:
            self.require(result := self.type())
            results = [result] if result else []
        self._depth -= 1
        return inputs, results

    def _types_in_parentheses(self) -> list[TypeSource]:
        self.advance()
        found = self.types()
        self.require(self.take(")"))
        return found

    def skip_brackets(self, opener: str, closer: str) -> bool:
        """Skips a balanced run of tokens without parsing it."""
        if not self.take(opener):
            return False
        depth = 1
        while depth:
            kind = self.next
            self.require(self.take_if(kind not in (END, t.VALUE, t.REGION), closer))
            depth += (kind == opener) - (kind == closer)
        return True


def joined(tokens: Sequence[str]) -> str:
    """Joins tokens into one text, spaced as LLVM prints them."""
    spaced = {",": ", ", "->": " -> ", ":": " : "}
    pieces = []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        needs_gap = before not in spaced and before not in "([" and token not in spaced and token not in ")]"
        pieces.append(spaced.get(token) or f"{' ' * needs_gap}{token}")
    return "".join(pieces)
