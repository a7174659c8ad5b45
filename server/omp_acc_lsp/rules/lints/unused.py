"""Declarations that nothing refers to."""

from __future__ import annotations

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from omp_acc_lsp.dialects.acc.data_ops import RECIPES
from omp_acc_lsp.dialects.omp.constructs import DECLARATIONS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.symbols import KIND_DECLARED_BY, declared_name, declared_name_place, symbols_in
from omp_acc_lsp.rewrite.editing import remove_op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.syntax.tokens import symbol_token
from omp_acc_lsp.text.phrases import quoted

# An `acc.routine` has its effect by naming a function, so it is not among these.
_DECLARATIONS = (*DECLARATIONS, *RECIPES)

_in_aliases: WeakKeyDictionary[ChunkContext, set[str]] = WeakKeyDictionary()
_outside_units: WeakKeyDictionary[Module, set[str]] = WeakKeyDictionary()


@op_rule("unused-declaration", *_DECLARATIONS, severity=Severity.HINT)
def unused_declaration(op: Op, context: CheckContext) -> Iterator[Finding]:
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
    if name is None or op.parent is not None or context.query_symbol(_is_mentioned, name):
        return
    if context.query(_is_reached_from_outside, name):
        return
    symbol = quoted(symbol_token(name))
    # This is a guess, since a reference with a typo may have been meant for this symbol.
    fix = Fix.guess(f"Remove {symbol}", remove_op(op))
    message = f"the {KIND_DECLARED_BY[op.name].noun} {symbol} is never used"
    yield Finding(declared_name_place(op), message, fixes=[fix])


def _is_mentioned(module: Module, name: str) -> bool:
    if module.mentions.get(name):
        return True
    if (names := _outside_units.get(module)) is None:
        around = [symbols_in(op.segment.text) for op in (module.op, module.end) if op]
        aliases = [_mentions_in_aliases(unit.context) for unit in module.units[:1]]
        names = _outside_units[module] = set().union(*around, *aliases)
    return name in names


def _is_reached_from_outside(module: Module, name: str) -> bool:
    """Returns whether an outer module may mention the symbol as `@module::@name`."""
    parent = module.parent
    if parent is None or module.attribute("sym_name") is None:
        return False
    return _is_mentioned(parent, name) or _is_reached_from_outside(parent, name)


def _mentions_in_aliases(context: ChunkContext) -> set[str]:
    if context not in _in_aliases:
        _in_aliases[context] = symbols_in("\n".join(context.aliases.values()))
    return _in_aliases[context]
