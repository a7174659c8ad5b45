"""How a rule looks beyond its own op. Each query is recorded, so that the check can run again if its result changes.

Without a query, a rule may read its op, the ops inside and around it, the ops that define their operands, and the other
users of a result of an omp or acc op. Before it reads anything else, it must call `mark_untracked`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import Reference, SymbolKind
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.text.phrases import nearest

if TYPE_CHECKING:
    from omp_acc_lsp.rules.rule import Rule

Answer = TypeVar("Answer")
# A check is a rule and the op that it runs on. The op is None for a rule about the whole unit.
Check = tuple[Op | None, "Rule | None"]
# A query is a symbol, a function of the module, and its arguments. If the symbol is not None, the result can change
# only when an op that declares or mentions that symbol does.
Question = tuple[str | None, Callable[..., Any], tuple[Hashable, ...]]


class Asked(NamedTuple):
    answer: Any
    by: list[Check]


class Answers(dict[Question, Any]):
    """The results of the queries on one version of a module. Each is computed once."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def __missing__(self, question: Question) -> Any:
        _, function, arguments = question
        answer = self[question] = function(self.module, *arguments)
        return answer


class CheckContext:
    def __init__(self, unit: Unit, answers: Answers) -> None:
        self.unit = unit
        self.types = unit.context.types
        self.registry = unit.context.registry
        self.op: Op | None = None
        self.rule: Rule | None = None
        self.asked: dict[Question, Asked] = {}
        self.untracked_checks: set[Check] = set()
        self.fixes_built = 0
        self._answers = answers
        self._derived: dict[Callable[[Unit], Any], Any] = {}
        self._references: dict[Op, list[Reference]] = {}

    def ask(self, function: Callable[..., Answer], *arguments: Hashable) -> Answer:
        """Returns `function(module, *arguments)`. The check runs again when that result changes."""
        answer: Answer = self._answer((None, function, arguments))
        return answer

    def ask_of_symbol(self, function: Callable[[Module, str], Answer], name: str) -> Answer:
        """Works like `query`, for a result that depends only on the declarations and the mentions of one symbol."""
        answer: Answer = self._answer((name, function, (name,)))
        return answer

    def _answer(self, question: Question) -> Any:
        asked = self.asked.get(question)
        if asked is None:
            asked = self.asked[question] = Asked(self._answers[question], [])
        asked.by.append((self.op, self.rule))
        return asked.answer

    def mark_untracked(self) -> None:
        """Makes this check run again after any change to its unit, or to a declaration that the unit looks up."""
        self.untracked_checks.add((self.op, self.rule))

    def derived(self, function: Callable[[Unit], Answer]) -> Answer:
        """Returns `function(unit)`, which is computed once for all the checks."""
        if function not in self._derived:
            self._derived[function] = function(self.unit)
        answer: Answer = self._derived[function]
        return answer

    def references(self, op: Op) -> list[Reference]:
        if (found := self._references.get(op)) is None:
            found = self._references[op] = symbols.references_of(op)
        return found

    def lookup(self, path: tuple[str, ...], op: Op) -> Op | None:
        """Returns the declaration of a symbol that `op` mentions. To read inside it, call `mark_untracked`."""
        if op.block.is_in_inner_table:
            self.mark_untracked()
            return symbols.resolve(path, op, self._lookup_in_module)
        return self._lookup_in_module(path)

    def _lookup_in_module(self, path: tuple[str, ...]) -> Op | None:
        if len(path) != 1:
            return self.ask(_nested_declaration, path)[0]
        self._answer((path[0], _outline, path))
        return self._answers.module.table.symbols.get(path[0])

    def declaration(self, reference: Reference) -> Op | None:
        """Returns the op that `reference` names, if it is readable and of the right kind."""
        found = self.lookup(reference.path, reference.op)
        return found if found and found.name in reference.kind.declared_by and found.is_readable else None

    @property
    def is_compiler_output(self) -> bool:
        return self.ask(_names_its_compiler)

    def nearest_symbol(self, name: str, kind: SymbolKind) -> str | None:
        return self.ask(_nearest_symbol, name, kind)


def _names_its_compiler(module: Module) -> bool:
    return module.attribute("llvm.ident") is not None


def _outline(module: Module, name: str) -> object:
    """Returns a declaration without the ops inside it, so that editing those does not recheck its users."""
    op = module.table.symbols.get(name)
    if op is None:
        return None
    regions = [(one.is_whole, [label and label.tokens for label, _ in one.blocks[:1]]) for one in op.node.regions]
    return op.node.tokens, regions


def _nested_declaration(module: Module, path: tuple[str, ...]) -> tuple[Op | None, object]:
    found = module.table.lookup(path)
    return found, found and found.segment


def _nearest_symbol(module: Module, name: str, kind: SymbolKind) -> str | None:
    names = module.table.names_near(name, kind)
    # A module has few declarations of most kinds, so the only one is worth suggesting whatever its name.
    is_only_choice = len(names) == 1 and kind.declared_by[0].startswith(("omp.", "acc."))
    return names[0] if is_only_choice else nearest(name, names, cutoff=0.5)
