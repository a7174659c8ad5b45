"""Turns a piece of output into a pattern, and keeps track of the variables that patterns have defined."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from itertools import count
from typing import NamedTuple

from omp_acc_lsp.lit.directives import DIRECTIVE
from omp_acc_lsp.text.spans import Span
from omp_acc_lsp.toolchain.update_checks.names import Names
from omp_acc_lsp.toolchain.update_checks.output import SIGILS, Mention, Output, Value
from omp_acc_lsp.toolchain.update_checks.selection import is_construct

# FileCheck, lit or `--verify-diagnostics` would act on these. A last `{` or `[` would join what follows the text.
_SPECIAL = re.compile(r"\{\{+|\[\[+|(?<=RUN):|(?<=XFAIL):|(?<=REQUIRES):|(?<=UNSUPPORTED):|(?<=DEFINE):|(?<=expected)-")
_OPEN_ENDED = re.compile(rf"{_SPECIAL.pattern}|[{{\[]$")
# Unlike `.*`, this cannot swallow a further clause.
_NAME = "[^ ]+"


class Variable(NamedTuple):
    name: str
    holds_sigil: bool = False


class Rendered(NamedTuple):
    pattern: str
    defined: dict[Value, Variable]


def _escaped(text: str, special: re.Pattern[str]) -> str:
    return special.sub(lambda found: "{{" + "".join(f"[{char}]" for char in found[0]) + "}}", text)


class Renderer:
    def __init__(self, output: Output, names: Names, volatile: Mapping[int, list[Span]], prefixes: set[str]) -> None:
        self._output, self._names, self._volatile, self._prefixes = output, names, volatile, prefixes
        self.inherited: Mapping[Value, tuple[str, bool]] = {}
        self.wanted: Collection[Mention] = ()  # those that get new checks
        self.reserved: Collection[str] = ()  # the names that the test's own directives need here
        self.texts: dict[str, str] = {}  # what each variable holds
        self._variables: dict[Value, Variable] = {}
        self._holders: dict[str, Value | None] = {}

    def define(self, variable: Variable, text: str, value: Value | None) -> None:
        self.texts[variable.name], self._holders[variable.name] = text, value
        if value:
            self._variables[value] = variable

    def accept(self, rendered: Rendered) -> None:
        for value, variable in rendered.defined.items():
            self.define(variable, value.token[not variable.holds_sigil :], value)

    def forget_locals(self) -> None:
        """Lets the names be used again, in the next function."""
        self._holders = {name: value for name, value in self._holders.items() if name.startswith("$")}

    def variable_of(self, value: Value) -> Variable | None:
        variable = self._variables.get(value)
        return variable if variable and self._holders.get(variable.name) is value else None

    def is_needed_later(self, mention: Mention) -> bool:
        return any(one.line > mention.line and one in self.wanted for one in mention.value.mentions)

    def whole_tokens(self, number: int, span: Span) -> Span:
        """Shrinks a span of a line until it cuts no word, name or volatile part."""
        line, text = self._output.lines[number], self._output.text
        words = (Span(*word.span()).shifted(line.span.start) for word in re.finditer(r"[%^#!@]?[\w$.]+", line.code))
        start, end = max(span.start, line.span.start), min(span.end, line.span.end)
        for token in (*self._volatile.get(number, ()), *(one.span for one in line.mentions), *words):
            start = token.end if token.start < start < token.end else start
            end = token.start if token.start < end < token.end else end
        piece = text[start:end]
        return Span(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))

    def render(self, number: int, span: Span, *, has_variables: bool = True) -> Rendered:
        """Changes nothing until the result is accepted."""
        line, text = self._output.lines[number], self._output.text
        holes: list[tuple[Span, Mention | None]] = [(one, None) for one in self._volatile.get(number, ())]
        holes += ((mention.span, mention) for mention in line.mentions)
        defined: dict[Value, Variable] = {}
        pieces, position = [], span.start
        for (start, end), mention in sorted(holes, key=lambda hole: (hole[0].start, -hole[0].end)):
            if start < position or end > span.end:
                continue
            variable = self._variable(mention, defined) if mention and has_variables else None
            start -= bool(variable and variable.holds_sigil and text[start - 1] in SIGILS)
            pieces.append(_escaped(text[position:start], _OPEN_ENDED))
            is_result = mention and mention.span.start == line.span.start + 1 and text.startswith((" =", ":"), end)
            if mention is None:
                pieces.append("{{[0-9]+}}" if text[start:end].isdecimal() else "{{.*}}")
            elif variable is None:
                pieces.append(f"{{{{{_NAME if is_construct(line, self._output) and not is_result else '.*'}}}}}")
            elif self.variable_of(mention.value):
                pieces.append(f"[[{variable.name}]]")
            elif mention.value in defined:
                pieces.append(f"{{{{{_NAME}}}}}")  # FileCheck can refer back to only nine groups of a line
            else:
                defined[mention.value] = variable
                sigil = re.escape(text[start : mention.span.start]).replace(r"\#", "#")
                pieces.append(f"[[{variable.name}:{sigil}{'.*' if is_result and line.code[0] != '^' else _NAME}]]")
            position = end
        return Rendered("".join([*pieces, _escaped(text[position : span.end], _SPECIAL)]), defined)

    def _variable(self, mention: Mention, defined: Mapping[Value, Variable]) -> Variable | None:
        value = mention.value
        if variable := self.variable_of(value) or defined.get(value):
            return variable
        if value in self.inherited:
            return Variable(*self.inherited[value])
        line = self._output.lines[mention.line]
        # The name of what a construct or a declaration defines tells the reader something, even if it is not used.
        is_worth_a_name = value.line == mention.line and line.op.startswith(("omp.", "acc.", "hlfir.declare"))
        if not (is_worth_a_name or self.is_needed_later(mention)):
            return None
        # A name with `$` outlives a label under `--enable-var-scope`.
        base = "$" * value.is_global + self._names.of(value)
        names = (f"{base}_{number}" if number > 1 else base for number in count(1))
        taken = {variable.name for variable in defined.values()}
        return Variable(next(name for name in names if name not in taken and self._is_free(name)))

    def _is_free(self, name: str) -> bool:
        # With its colon, the definition of `RUN` or `DEVICE` would be a directive of lit or of another run.
        is_directive = name.lstrip("$") in self._prefixes or DIRECTIVE.search(f"{name}:")
        return not (is_directive or name in self._holders or name in self.reserved)
