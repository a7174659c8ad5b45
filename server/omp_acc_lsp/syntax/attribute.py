"""The value of an attribute."""

from __future__ import annotations

import re
from typing import NamedTuple

from omp_acc_lsp.syntax.tokens import integer_value
from omp_acc_lsp.text.spans import Span


class Attribute(NamedTuple):
    # The kind is one of unit, bool, integer, float, string, symbol, type, array, dense, dictionary, other, alias and
    # dialect. A dialect attribute becomes an enum or a struct once its body has been parsed.
    kind: str
    # The text is a number, symbol, type or alias as written, a string's content, a dialect attribute's body, or an
    # enum's cases with `|` between them.
    text: str = ""
    type: str = ""  # the type after the `:`, the item type of a dense array, or a dialect attribute's name
    items: tuple[Attribute, ...] = ()
    key: str = ""  # set on the items of a dictionary or a struct
    span: Span = Span(0, 0)  # within the parsed text; it includes the key, if there is one

    @property
    def integer(self) -> int | None:
        return integer_value(self.text) if self.kind == "integer" and len(self.text) <= 100 else None

    @property
    def cases(self) -> frozenset[str]:
        return frozenset(self.text.split("|") if self.kind == "enum" else ())

    def get(self, key: str) -> Attribute | None:
        return next((item for item in self.items if item.key == key), None)


class MalformedAttributeError(Exception):
    """An attribute cannot be parsed.

    `replacement` is a suggested new text for all of `span`. If the span is not known yet, `correction` holds a wrong
    word and the suggested one.
    """

    def __init__(
        self, message: str, span: Span, replacement: str | None = None, correction: tuple[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.replacement = replacement
        self.correction = correction

    def corrected(self, written: str) -> str | None:
        if self.correction is None:
            return self.replacement
        wrong, right = self.correction
        return re.sub(rf"\b{re.escape(wrong)}\b", right, written, count=1)
