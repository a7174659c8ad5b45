"""A rule's only view past its own unit. It notes each question, so that we know when to verify again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from omp_acc_lsp.model import symbols
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.module import Module
from omp_acc_lsp.model.symbols import Reference, SymbolKind
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.text.phrases import nearest

Answer = TypeVar("Answer")
Question = tuple[Callable[..., Any], tuple[Hashable, ...]]


class Answers(dict[Question, Any]):
    """What one version of a module answers. Each question is worked out once."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def __missing__(self, question: Question) -> Any:
        function, arguments = question
        answer = self[question] = function(self._module, *arguments)
        return answer


class Scope:
    def __init__(self, unit: Unit, answers: Answers) -> None:
        self.unit = unit
        self.types = unit.context.types
        self.release = unit.context.table.release
        self.asked: dict[Question, Any] = {}
        self._answers = answers
        self._references: dict[Op, list[Reference]] = {}

    def ask(self, function: Callable[..., Answer], *arguments: Hashable) -> Answer:
        """`function(module, *arguments)`. The unit is verified again when the answer changes."""
        answer: Answer = self._answers[function, arguments]
        self.asked[function, arguments] = answer
        return answer

    def references(self, op: Op) -> list[Reference]:
        if op not in self._references:
            self._references[op] = list(symbols.references_of(op))
        return self._references[op]

    def lookup(self, path: tuple[str, ...], op: Op) -> Op | None:
        """The declaration of a symbol that stands in `op`."""
        return symbols.resolve(path, op, lambda path: self.ask(_lookup, path))

    def declaration(self, reference: Reference) -> Op | None:
        """What `reference` names, if that is readable and of the right kind."""
        found = self.lookup(reference.path, reference.op)
        return found if found and found.name in reference.kind.declared_by and found.is_readable else None

    @property
    def is_compiler_output(self) -> bool:
        return self.ask(_names_its_compiler)

    def nearest_symbol(self, name: str, kind: SymbolKind) -> str | None:
        return self.ask(_nearest_symbol, name, kind)


def _names_its_compiler(module: Module) -> bool:
    return module.attribute("llvm.ident") is not None


def _lookup(module: Module, path: tuple[str, ...]) -> Op | None:
    return module.table.lookup(path)


def _nearest_symbol(module: Module, name: str, kind: SymbolKind) -> str | None:
    names = module.table.names_near(name, kind)
    # A module has few declarations of most kinds, so the only one is worth offering however it is spelt.
    is_only_choice = len(names) == 1 and kind.declared_by[0].startswith(("omp.", "acc."))
    return names[0] if is_only_choice else nearest(name, names, cutoff=0.5)
