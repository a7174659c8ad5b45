"""Declares rules.

A rule's docstring is its documentation: a summary, an explanation, and an example as a fenced diff from the wrong
version to the right one.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Diagnostic, Finding, Severity
from omp_acc_lsp.syntax.formats.layout import OpLayout

Selector = str | Callable[[Definition], object]
Condition = Callable[[OpLayout], object]

OpCheck = TypeVar("OpCheck", bound=Callable[[Op, CheckContext], Iterable[Finding]])
UnitCheck = TypeVar("UnitCheck", bound=Callable[[CheckContext], Iterable[Finding]])
TextCheck = TypeVar("TextCheck", bound=Callable[..., Iterable[Diagnostic]])
ChunkCheck = TypeVar("ChunkCheck", bound=Callable[[Chunk], Iterable[Finding]])


def _always(_: OpLayout) -> bool:
    return True


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    code: str  # it must not change, since users' settings and scripts name it
    severity: Severity
    subject: str  # `op`, `unit`, `parse_errors`, `chunk` or `text`
    check: Callable[..., Iterable[Finding]]
    op_names: frozenset[str] = frozenset()
    op_tests: tuple[Callable[[Definition], object], ...] = ()
    only_if: Condition = _always
    is_local: bool = False

    def applies_to(self, definition: Definition) -> bool:
        for test in self.op_tests:
            if test(definition):
                return True
        return definition.name in self.op_names

    @property
    def is_hand_written(self) -> bool:
        """Whether it repeats what LLVM does in C++. The other rules follow the tables, or are about MLIR itself."""
        package, _, module = self.check.__module__.rpartition(".")
        return not package.endswith(".core") or module == "symbols"  # ODS does not say what a symbol must name

    @property
    def documentation(self) -> str:
        return inspect.getdoc(self.check) or ""


# A code may have several checks. The first has the documentation.
RULES: list[Rule] = []


def _declare(
    code: str,
    severity: Severity,
    subject: str,
    selectors: tuple[Selector, ...] = (),
    only_if: Condition = _always,
    *,
    is_local: bool = False,
) -> Callable[[Any], Any]:
    def declare(check: Any) -> Any:
        names = frozenset(selector for selector in selectors if isinstance(selector, str))
        RULES.append(Rule(code, severity, subject, check, names, tuple(filter(callable, selectors)), only_if, is_local))
        return check

    return declare


def op_rule(
    code: str, *on: Selector, severity: Severity = Severity.ERROR, only_if: Condition = _always, is_local: bool = False
) -> Callable[[OpCheck], OpCheck]:
    """Checks each readable op that is named in `on`, or whose definition a function in `on` accepts.

    `only_if` saves time: it rules out, once for each shape, the ops in which the check can find nothing.

    So does `is_local`. It promises that whether the check finds something depends only on the op's `Variant`, on the
    types of its operands and on the registry. Once one op has passed, the check is not run on others like it. In the
    dialects that have a `Family`, it may ask whether two extents are equal, but not how large one is.
    """
    return _declare(code, severity, "op", on, only_if, is_local=is_local)


def unit_rule(code: str) -> Callable[[UnitCheck], UnitCheck]:
    """Checks `context.unit` as a whole."""
    return _declare(code, Severity.ERROR, "unit")


def parse_error_rule(code: str) -> Callable[[UnitCheck], UnitCheck]:
    """Checks a unit only if it has `link_errors`, `unreadable_ops` or `unknown_ops`."""
    return _declare(code, Severity.ERROR, "parse_errors")


def chunk_rule(code: str, severity: Severity = Severity.ERROR) -> Callable[[ChunkCheck], ChunkCheck]:
    """Checks a whole chunk. It runs at every keystroke, so it may look inside ops only by `Module.tally`."""
    return _declare(code, severity, "chunk")


def text_rule(code: str, severity: Severity) -> Callable[[TextCheck], TextCheck]:
    """Checks what the verifier never sees, such as comments. The analysis calls such a rule directly."""
    return _declare(code, severity, "text")


def is_any_op(_: Definition) -> bool:
    """Selects every op that has a definition."""
    return True


def is_host_op(definition: Definition) -> bool:
    return not definition.is_omp_or_acc


def having(*fields: str) -> Selector:
    """Selects the omp and acc ops that have one of these operand groups or attributes."""
    return lambda op: op.is_omp_or_acc and any(name in op.operands or name in op.attributes for name in fields)


def is_generic(layout: OpLayout) -> bool:
    return layout.is_generic


def has_regions(layout: OpLayout) -> bool:
    return bool(layout.regions)


def written(*fields: str) -> Condition:
    """Selects the layouts that may have one of these operand groups or attributes."""
    return lambda layout: (
        layout.is_generic
        or layout.dictionaries
        or any(layout.groups.get(name) or name in layout.attributes for name in fields)
    )
