"""What a rule may read, and how its dependencies are tracked.

A *check* is one rule applied to one op. After an edit, only the checks that the edit can have changed are run again.
For that to be right, a rule gets its information in one of three ways.

First, it reads the IR near its op directly: the op, the ops inside and around it, the ops that its operands are
computed from, and the other users of a value that an omp or acc op produces. `analysis/affected_ops.py` follows the
same links from an edit back to the checks.

Second, it makes a *query* for a fact about the module, such as the declaration of a symbol. The query and its result
are recorded as a *dependency*, and the check runs again when the result is different.

Third, it calls `mark_untracked` before it reads anything else in its unit, and then runs again after every edit there.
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

Result = TypeVar("Result")
# A check is a rule and the op that it runs on. The op is None for a rule about the whole unit.
Check = tuple[Op | None, "Rule | None"]
# A query is a symbol, a function of the module, and its arguments. If the symbol is not None, the result can change
# only when an op that declares or mentions that symbol does.
Query = tuple[str | None, Callable[..., Any], tuple[Hashable, ...]]


class Dependency(NamedTuple):
    """The result that a query had, and the checks that used it."""

    result: Any
    checks: list[Check]


class QueryCache(dict[Query, Any]):
    """The results of the queries on one version of a module. Each is computed once."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def __missing__(self, query: Query) -> Any:
        _, function, arguments = query
        result = self[query] = function(self.module, *arguments)
        return result


class CheckContext:
    """What the rules are given while one unit is checked. `op` and `rule` are those of the running check."""

    def __init__(self, unit: Unit, cache: QueryCache) -> None:
        self.unit = unit
        self.types = unit.context.types
        self.registry = unit.context.registry
        self.op: Op | None = None
        self.rule: Rule | None = None
        self.dependencies: dict[Query, Dependency] = {}
        self.untracked_checks: set[Check] = set()
        self.fixes_built = 0
        self._cache = cache
        self._derived: dict[Callable[[Unit], Any], Any] = {}
        self._references: dict[Op, list[Reference]] = {}

    def query(self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """Returns `function(module, *arguments)`, and runs this check again whenever that result changes.

        The function is evaluated again after each edit, so it should be cheap. Its results are compared with `==`.
        """
        result: Result = self._run_query((None, function, arguments))
        return result

    def query_symbol(self, function: Callable[[Module, str], Result], name: str) -> Result:
        """Works like `query`, for a result that depends only on the declarations and the mentions of one symbol."""
        result: Result = self._run_query((name, function, (name,)))
        return result

    def _run_query(self, query: Query) -> Any:
        dependency = self.dependencies.get(query)
        if dependency is None:
            dependency = self.dependencies[query] = Dependency(self._cache[query], [])
        dependency.checks.append((self.op, self.rule))
        return dependency.result

    def mark_untracked(self) -> None:
        """Makes this check run again after any change to its unit, or to a declaration that the unit looks up."""
        self.untracked_checks.add((self.op, self.rule))

    def derived(self, function: Callable[[Unit], Result]) -> Result:
        """Returns `function(unit)`, which is computed once for all the checks."""
        if function not in self._derived:
            self._derived[function] = function(self.unit)
        result: Result = self._derived[function]
        return result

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
            return self.query(_nested_declaration, path)[0]
        self._run_query((path[0], _outline, path))
        return self._cache.module.table.symbols.get(path[0])

    def declaration(self, reference: Reference) -> Op | None:
        """Returns the op that `reference` names, if it is readable and of the right kind."""
        found = self.lookup(reference.path, reference.op)
        return found if found and found.name in reference.kind.declared_by and found.is_readable else None

    @property
    def is_compiler_output(self) -> bool:
        return self.query(_names_its_compiler)

    def nearest_symbol(self, name: str, kind: SymbolKind) -> str | None:
        return self.query(_nearest_symbol, name, kind)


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
