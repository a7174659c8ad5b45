"""Declarations that nothing refers to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from omp_acc_lsp.model.fields import Context
from omp_acc_lsp.model.ir import Op
from omp_acc_lsp.model.module import Module
from omp_acc_lsp.model.symbols import KIND_DECLARED_BY, declared_name, declared_name_place
from omp_acc_lsp.model.unit import Unit
from omp_acc_lsp.rules.findings import Finding, Remedy, Severity
from omp_acc_lsp.rules.registry import op_rule
from omp_acc_lsp.rules.remedies import remove_op
from omp_acc_lsp.rules.scope import Scope
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, symbol_path, symbol_token
from omp_acc_lsp.text.phrases import quoted

# An `acc.routine` has its effect by naming a function, so it is not among these.
_DECLARATIONS = (
    *("omp.private", "omp.declare_reduction", "omp.declare_mapper", "omp.critical.declare"),
    *("acc.private.recipe", "acc.firstprivate.recipe", "acc.reduction.recipe"),
)
_SYMBOL = re.compile(SYMBOL_NAME)
_STRING_OR_COMMENT = re.compile(rf"({SYMBOL_NAME})|{QUOTED}|//.*")

# An edit leaves most units alone, so at a keystroke only their sets are joined.
_in_unit: WeakKeyDictionary[Unit, frozenset[str]] = WeakKeyDictionary()
_in_aliases: WeakKeyDictionary[Context, frozenset[str]] = WeakKeyDictionary()
_in_module: WeakKeyDictionary[Module, frozenset[str]] = WeakKeyDictionary()


@op_rule("unused-declaration", *_DECLARATIONS, severity=Severity.HINT)
def unused_declaration(op: Op, scope: Scope) -> Iterator[Finding]:
    """Nothing refers to a privatizer, reduction, mapper, recipe or critical section.

    ```diff
    -omp.critical.declare @lock
     func.func @f() {
       omp.critical {
         omp.terminator
       }
       return
     }
    ```
    """
    name = declared_name(op)
    if name is None or op.parent is not None or scope.ask(_is_mentioned, name):
        return
    symbol = quoted(symbol_token(name))
    # A guess, since a misspelt reference elsewhere may have been meant for it.
    remedy = Remedy.guess(f"Remove {symbol}", remove_op(op))
    message = f"the {KIND_DECLARED_BY[op.name].noun} {symbol} is never used"
    yield Finding(declared_name_place(op), message, remedies=[remedy])


def _is_mentioned(module: Module, name: str) -> bool:
    return name in _mentions_in_module(module) or _is_reached_from_outside(module, name)


def _is_reached_from_outside(module: Module, name: str) -> bool:
    """As `@module::@name`, which needs a module that has a name."""
    if module.parent is None or module.attribute("sym_name") is None:
        return False
    return _is_mentioned(module.parent, name)


def _mentions_in_module(module: Module) -> frozenset[str]:
    names = _in_module.get(module)
    if names is None:
        around = [_mentions(op.segment.text) for op in (module.op, module.end) if op]
        aliases = [_mentions_in_aliases(unit.context) for unit in module.units[:1]]
        names = _in_module[module] = frozenset().union(*around, *aliases, *map(_mentions_in_unit, module.units))
    return names


def _mentions_in_aliases(context: Context) -> frozenset[str]:
    if context not in _in_aliases:
        _in_aliases[context] = _mentions("\n".join(context.aliases.values()))
    return _in_aliases[context]


def _mentions_in_unit(unit: Unit) -> frozenset[str]:
    names = _in_unit.get(unit)
    if names is None:
        # A mapper that only refers to itself is unused.
        others = (_mentions(root.segment.text) - {declared_name(root)} for root in unit.roots)
        names = _in_unit[unit] = frozenset().union(*others)
    return names


def _mentions(text: str) -> frozenset[str]:
    """By the text, so that a symbol counts in an op that we cannot read as well."""
    spellings = (_STRING_OR_COMMENT if "//" in text else _SYMBOL).findall(text)
    return frozenset(name for spelling in set(spellings) if spelling for name in symbol_path(spelling))
